// Many sockets on several threads: who is told what, far changes, and edits sent without waiting.
import assert from "node:assert/strict";
import { once } from "node:events";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { boxAt, contains } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite, eventually } from "../support/suite.mjs";

const NEAR = boxAt([0, 0, 0], [64, 64, 64]);
const setOp = (pos, block = "stone") => ({ op: "set", pos, block });
const boxOf = (numbers) => ({ min: numbers.slice(0, 3), max: numbers.slice(3) });

/** Each commit and `progress` up to a revision, as `{previous, revision, far, isCommit}`. */
async function noticesUntil(socket, last) {
  const notices = [];
  while (socket.revision < last) {
    const [previous, message] = [socket.revision, await socket.take()];
    if (message.type === "subscribed") assert.equal(message.revision, previous, "a move skipped revisions");
    if (message.type === "progress") notices.push({ previous, ...message });
    notices.push(...socket.track(message).map((commit) => ({ ...commit, isCommit: true })));
  }
  return notices;
}

/** `places[revision]` is the voxel that it changed. */
function assertCovers(notices, places, isExact) {
  for (const { previous, revision, far } of notices) {
    const outside = places.slice(previous + 1, revision + 1).filter((pos) => !contains(NEAR, pos));
    const boxes = far.map(boxOf);
    const untold = outside.filter((pos) => !boxes.some((box) => contains(box, pos)));
    assert.deepEqual(untold, [], `after ${previous}, up to ${revision}`);
    if (isExact) assert.equal(boxes.length, outside.length);
  }
}

await daemonSuite(
  "a crowd of sockets",
  ({ api }) => {
    it("tells each of just the commits in its own box and world", async () => {
      const random = new Random(1);
      const worlds = [await api.createWorld(), await api.createWorld()];
      const listeners = [];
      for (let number = 0; number < 24; number++) {
        const [world, box] = [number % 2, boxAt([random.int(0, 200), 0, 0], [random.int(1, 60), 9, 9])];
        const socket = await worlds[world].socket();
        await socket.subscribe({ ...box, lods: [] });
        listeners.push({ world, box, socket });
      }
      const places = worlds.map(() => []);
      for (let round = 0; round < 20; round++) {
        // Those who leave give their seats to others.
        if (round % 4 === 0) listeners.splice(random.int(0, 9), 1)[0].socket.close();
        const edits = [0, 1, 0, 1, 0].map(async (world, index) => {
          const pos = [random.int(0, 255), index, round % 9];
          const { revision, changed } = await worlds[world].set(pos, round < 9 ? "stone" : "dirt");
          if (changed) places[world][revision] = pos;
        });
        await Promise.all(edits);
      }
      for (const { world, box, socket } of listeners) {
        const commits = await socket.commitsUntil(places[world].length - 1);
        assert.deepEqual(
          commits.map(({ revision }) => revision),
          places[world].flatMap((pos, revision) => (contains(box, pos) ? [revision] : [])),
        );
      }
    });

    it("merges far changes, and sends near ones whole with all that came before", async () => {
      const world = await api.createWorld();
      const [socket, plain] = [await world.socket(), await world.socket()];
      await socket.subscribe({ ...NEAR, far: true });
      await plain.subscribe(NEAR);
      const [start, places] = [performance.now(), [undefined]];
      for (let number = 1; number <= 60; number++) {
        places.push(number % 25 === 0 ? [number, 1, 1] : [-100 * number, 5, 2 ** 35 + number]);
        await world.set(places.at(-1), "stone");
        if (number === 40) socket.send({ type: "subscribe", ...NEAR, far: true });
        await sleep(5);
      }
      const notices = await noticesUntil(socket, 60);
      assertCovers(notices, places, true);
      const commits = notices.filter(({ isCommit }) => isCommit);
      assert.deepEqual(
        commits.map(({ revision }) => revision),
        [25, 50],
      );
      // One for each second, one for the first change, and one before the move.
      assert.ok(notices.length - commits.length <= (performance.now() - start) / 1000 + 2);
      assert.ok((await noticesUntil(plain, 60)).every((notice) => !("far" in notice)));
    });

    it("keeps the list of far changes short, however many there are", async () => {
      const [world, random] = [await api.createWorld(), new Random(2)];
      const socket = await world.socket();
      await socket.subscribe({ ...NEAR, far: true });
      const scattered = Array.from({ length: 900 }, () => [random.int(-9000, 9000), 200, random.int(-9000, 9000)]);
      await world.post("/edits/batch", { edits: scattered.map((pos) => ({ ops: [setOp(pos)] })) });
      const places = [undefined, ...scattered, [1, 1, 1]];
      await world.set(places.at(-1), "stone");
      const notices = await noticesUntil(socket, 901);
      assertCovers(notices, places, false);
      assert.ok(notices.flatMap(({ far }) => far).every(([minX, , , maxX]) => maxX - minX < 4096));
      assert.ok(notices.every(({ far }) => far.length <= 512));
    });

    it("says so when it does not know the far changes, and refuses a `far` that is no boolean", async () => {
      const world = await api.createWorld();
      await world.set([900, 0, 0], "stone");
      const socket = await world.socket();
      socket.raw.send(JSON.stringify({ type: "subscribe", far: 1000 }));
      assert.match((await socket.expect("error")).detail, /far/);
      await socket.subscribe({ ...NEAR, far: true, since: 0 });
      assert.deepEqual(await socket.take(), { type: "progress", revision: 1, far: null });
    });

    it("answers thousands of edits on one socket in order, each in a message of its own", async () => {
      const [world, count] = [await api.createWorld(), 9000];
      const { raw } = await world.socket();
      const answers = [];
      raw.removeAllListeners("message").on("message", (text) => answers.push(JSON.parse(text)));
      // Unread answers fill the socket, so that writes are cut short and input is paused.
      raw.pause();
      const idOf = (number) => String(number).padEnd(250, ".");
      for (let number = 1; number <= count; number++) {
        raw.send(JSON.stringify({ type: "edit", id: idOf(number), ops: [setOp([number & 31, number >> 5, 0])] }));
        if (number % 1000 === 0) raw.ping();
      }
      await eventually(async () => (await world.revision()) >= 1000);
      raw.resume();
      await eventually(() => answers.length >= count);
      assert.deepEqual(
        answers.map(({ type, id, revision }) => `${type} ${id} ${revision}`),
        answers.map((_, index) => `receipt ${idOf(index + 1)} ${index + 1}`),
      );
      raw.close(1000);
      assert.equal((await once(raw, "close"))[0], 1000);
    });
  },
  { args: ["--threads", "6"] },
);
