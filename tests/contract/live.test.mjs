// The socket's promise: every commit in the box, whole, once and in order.
import assert from "node:assert/strict";
import { it } from "node:test";
import { boxQuery } from "../support/api.mjs";
import { assertSameIds, boxAt, contains, ID, Model, voxelsIn, voxelsOfRuns } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { randomOp } from "../support/random-ops.mjs";
import { daemonSuite, prune } from "../support/suite.mjs";

const BOX = boxAt([0, 0, 0], [10, 10, 10]);
const revisionsOf = (commits) => commits.map(({ revision }) => revision);
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Ids in which no voxel equals the next, so that each is a run of its own. */
const speckled = (count, shift) => new Uint16Array(count).map((_, index) => 1 + ((index + shift) % 5));

await daemonSuite("the live socket", ({ api, daemon }) => {
  it("sends the same commits in JSON and in binary, live and replayed", async () => {
    const world = await api.createWorld();
    const [json, binary, replay] = await Promise.all([1, 2, 3].map(() => world.socket()));
    await json.subscribe({ lods: [0, 2] });
    await binary.subscribe({ lods: [0, 2], encoding: "binary" });
    const fields = { actor: "rig-1", tick: 7, label: "cut", meta: { boom_deg: 12.5 } };
    await world.edit([{ op: "sphere", center: [0, 0, 0], radius: 40, block: "stone" }], fields);
    await world.edit([], { meta: "only this" });
    await replay.subscribe({ lods: [0, 2], since: 0 });

    const commits = await json.commitsUntil(2);
    assert.deepEqual(await binary.commitsUntil(2), commits);
    assert.deepEqual(await replay.commitsUntil(2), commits);
    assert.deepEqual([json.wasBinary, binary.wasBinary], [false, true]);
    const { actor, tick, label, meta, time } = commits[0];
    assert.deepEqual({ actor, tick, label, meta }, fields);
    assert.equal(time, (await world.get("/edits")).commits[0].time);
    assert.deepEqual(new Set(commits[0].stale.map(([lod]) => lod)), new Set([0, 2]));
  });

  it("clips to the box, and passes on commits that only record meta", async () => {
    const world = await api.createWorld();
    const [socket, bare] = await Promise.all([world.socket(), world.socket()]);
    await socket.subscribe(BOX);
    await bare.subscribe({ ...BOX, runs: false, lods: [] });
    await world.fill(boxAt([8, 9, -40], [50, 50, 42]), "sand");
    await world.set([500, 0, 0], "sand");
    await world.edit([], { meta: 1 });
    await world.set([500, 0, 0], "dirt");

    const commits = await socket.commitsUntil(4);
    assert.deepEqual(revisionsOf(commits), [1, 3]);
    assert.deepEqual(
      [...voxelsOfRuns(commits[0].chunks)],
      [...voxelsIn(boxAt([8, 9, 0], [2, 1, 2]))].map((pos) => [pos, ID.sand]),
    );
    const [{ chunks, stale }] = await bare.commitsUntil(4);
    assert.deepEqual([chunks, stale], [[{ chunk: [0, 0, 0] }], []]);
  });

  it("leaves out the runs of a commit whose voxels, in the box or not, are more than runs_up_to", async () => {
    const world = await api.createWorld();
    const [few, all] = await Promise.all([world.socket(), world.socket()]);
    await few.subscribe({ ...BOX, runs_up_to: 3 });
    await all.subscribe(BOX);
    await world.fill(boxAt([0, 0, 0], [1, 1, 3]), "sand");
    await world.fill(boxAt([0, 0, -3], [1, 1, 4]), "dirt");
    const runsHeardBy = async (socket) => (await socket.commitsUntil(2)).map(({ chunks }) => chunks[0].runs);
    assert.deepEqual(await runsHeardBy(few), [[[0, 3, ID.sand]], undefined]);
    assert.deepEqual(await runsHeardBy(all), [[[0, 3, ID.sand]], [[0, 1, ID.dirt]]]);
  });

  it("applies a socket's edits in the order sent", async () => {
    const world = await api.createWorld();
    const socket = await world.socket();
    for (const id of range(1, 200))
      socket.send({ type: "edit", id, ops: [{ op: "set", pos: [0, 0, 0], block: 1 + (id % 2) }] });
    for (const _ of range(1, 200)) {
      const { id, revision } = await socket.expect("receipt");
      assert.equal(revision, id);
    }
  });

  it("resumes after a restart, and from a fork's inherited history", async () => {
    const world = await api.createWorld();
    for (const x of range(0, 5)) await world.set([x, 0, 0], "stone");
    const fork = await world.fork(4);
    await daemon.restart();
    for (const [target, last] of [
      [world, 7],
      [fork, 5],
    ]) {
      const socket = await target.socket();
      assert.equal((await socket.subscribe({ world: target.info.id, since: 2 })).revision, 2);
      await target.set([9, 9, 9], "wood");
      assert.deepEqual(revisionsOf(await socket.commitsUntil(last)), range(3, last));
    }
  });

  it("ends at until, whether that is past, quiet or still to come", async () => {
    const world = await api.createWorld();
    for (const x of [1, 2, 500, 3]) await world.set([x, 0, 0], "stone");
    const socket = await world.socket();
    const assertEnded = async () => {
      socket.send({ type: "ping" });
      assert.equal((await socket.take()).type, "pong");
    };
    await socket.subscribe({ ...BOX, since: 1, until: 3 });
    assert.deepEqual(revisionsOf(await socket.commitsUntil(3)), [2]);
    assert.equal(socket.revision, 3);
    await assertEnded();

    await socket.subscribe({ ...BOX, since: 3, until: 6 });
    for (const x of [4, 5, 6]) await world.set([x, 0, 0], "stone");
    assert.deepEqual(revisionsOf(await socket.commitsUntil(6)), [4, 5, 6]);
    await assertEnded();
  });

  it("serves a subscription that has until up to the one that replaces it", async () => {
    const world = await api.createWorld();
    for (const x of range(1, 5)) await world.set([x, 0, 0], "stone");
    const socket = await world.socket();
    socket.send({ type: "subscribe", since: 0, until: 1000 });
    socket.send({ type: "subscribe" });
    socket.revision = (await socket.expect("subscribed")).revision;
    assert.deepEqual(revisionsOf(await socket.commitsUntil(5)), range(1, 5));
    assert.equal((await socket.expect("subscribed")).revision, 5);
  });

  it("says resync for a pruned revision, a future one and another world", async () => {
    const [world, other] = await Promise.all([api.createWorld(), api.createWorld()]);
    for (const x of range(0, 3)) await world.set([x, 0, 0], "stone");
    await prune(world, 2);
    const socket = await world.socket();
    for (const fields of [{ since: 2 }, { since: 5 }, { since: 3, world: other.info.id }]) {
      socket.send({ type: "subscribe", ...fields });
      const resync = await socket.expect("resync");
      assert.deepEqual([resync.revision, resync.world], [4, world.info.id]);
    }
    await socket.subscribe({ since: 3 });
    assert.deepEqual(revisionsOf(await socket.commitsUntil(4)), [4]);
  });

  it("sends a new block type before the diff that uses it, also in a replay", async () => {
    const [world, source] = await Promise.all([api.createWorld(), api.createWorld({ blocks: [{ name: "brick" }] })]);
    await source.set([0, 0, 0], "brick");
    const [live, replay] = await Promise.all([world.socket(), world.socket()]);
    await live.subscribe();
    await world.edit([{ op: "copy", ...BOX, to: [0, 0, 0], source: { world: source.info.name } }]);
    await replay.subscribe({ since: 0 });
    for (const socket of [live, replay]) {
      assert.equal((await socket.take()).blocks?.at(-1).name, "brick");
      assert.equal((await socket.take()).type, "diff");
    }
  });

  it("names the box of a commit too large to send", async () => {
    const world = await api.createWorld();
    const [socket, narrow] = await Promise.all([world.socket(), world.socket()]);
    await socket.subscribe();
    await narrow.subscribe(boxAt([500, 0, 0], [9, 9, 9]));
    const box = boxAt([-32, 0, 0], [96, 64, 64]);
    await world.ok("PUT", `/region?${boxQuery(box)}`, speckled(96 * 64 * 64, 0));
    const [{ truncated, min, max }] = await socket.commitsUntil(1);
    assert.deepEqual({ truncated, min, max }, { truncated: true, ...box });
    assert.deepEqual(await narrow.commitsUntil(1), []);
  });

  it("loses nothing while the box moves during edits", async () => {
    const random = new Random(5);
    const bounds = boxAt([-30, 0, -10], [60, 8, 20]);
    const world = await api.createWorld({ bounds });
    const socket = await world.socket();
    let moving = true;
    const edit = async (source) => {
      while (moving) await world.edit([randomOp(source, bounds, "box")]);
    };

    const move = async () => {
      let held = null;
      for (let heard = 0, moves = 0; moves < 40 || heard < 100; moves++) {
        const box = boxAt([random.int(-30, 0), 0, -10], [30, 8, 20]);
        socket.send({ type: "subscribe", ...box });
        let message = await socket.take();
        for (; message.type !== "subscribed"; message = await socket.take()) {
          for (const { chunks } of socket.track(message)) {
            heard++;
            for (const [pos, id] of voxelsOfRuns(chunks)) {
              assert.ok(contains(held.bounds, pos), `${pos} is outside the box`);
              held.set(pos, id);
            }
          }
        }
        socket.revision = message.revision;
        if (held)
          assertSameIds(held.ids, await world.ids(held.bounds, message.revision), `the old box at ${message.revision}`);
        held = new Model(box, await world.ids(box, message.revision));
      }
    };
    await Promise.all([
      edit(new Random(6)),
      edit(new Random(7)),
      move().finally(() => {
        moving = false;
      }),
    ]);
  });

  it("tells a stalled subscriber to resync, and keeps nobody waiting for it", async () => {
    const world = await api.createWorld();
    const [stalled, healthy] = await Promise.all([world.socket(), world.socket()]);
    await stalled.subscribe();
    await healthy.subscribe({ runs: false });
    stalled.raw.pause();
    // About 400 KB of JSON each, and far more in all than a socket and the daemon will hold.
    const commits = 160;
    for (const revision of range(1, commits)) {
      await world.ok("PUT", "/region?min=0,0,0&max=31,31,31", speckled(32768, revision));
      await healthy.commitsUntil(revision);
    }
    stalled.raw.resume();
    let message = await stalled.take();
    for (; message.type !== "resync"; message = await stalled.take()) {
      stalled.track(message);
      assert.ok(stalled.revision < commits, "the daemon kept everything for a subscriber that did not read");
    }
    assert.equal((await stalled.subscribe()).revision, commits);
  });

  it("tells subscribers that their world is deleted", async () => {
    const world = await api.createWorld();
    const socket = await world.socket();
    await socket.subscribe();
    await world.ok("DELETE", "");
    assert.equal((await socket.expect("error")).code, "world_not_found");
    assert.equal(await socket.closed, 1001);
  });
});
