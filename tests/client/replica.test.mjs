// Replicas reach the daemon's hash whatever happens to their link, and never hold part of a commit.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Client } from "../../web-viewer/client/dist/index.js";
import { Pace } from "../../web-viewer/client/dist/pace.js";
import { boxQuery } from "../support/api.mjs";
import { assertSameIds, boxAt, ID, LIMIT } from "../support/model.mjs";
import { startProxy } from "../support/proxy.mjs";
import { Random } from "../support/random.mjs";
import { randomOp } from "../support/random-ops.mjs";
import { daemonSuite, eventually, prune } from "../support/suite.mjs";

const BOX = boxAt([LIMIT - 60, -10, -25], [40, 20, 40]);
const speckled = (count, shift) => new Uint16Array(count).map((_, index) => 1 + ((index + shift) % 5));

await daemonSuite("a replica", ({ api, daemon }) => {
  /** A replica behind a proxy of its own, which notes its loads and commits. */
  async function replicate(context, world, options = {}) {
    const proxy = await startProxy(daemon);
    const seen = { loads: [], commits: [], errors: [] };
    context.after(() => proxy.close());
    const replica = await new Client(proxy.url).world(world.info.name).replica({
      ...BOX,
      onLoad: ({ revision }) => seen.loads.push(revision),
      onCommit: (commit) => seen.commits.push(commit),
      onError: (error) => seen.errors.push(error.code),
      ...options,
    });
    context.after(() => replica.close());
    return { replica, proxy, ...seen };
  }

  /** Looks at replicas whenever other code could, and gives a function that checks each look against the daemon. */
  function spyOn(context, world, replicas) {
    const looks = new Map();
    const look = () => {
      for (const { replica } of replicas) {
        const ids = Buffer.from(replica.region.ids.buffer);
        const earlier = looks.get(replica.revision) ?? [];
        if (!earlier.some((other) => other.equals(ids))) looks.set(replica.revision, [...earlier, Buffer.from(ids)]);
      }
    };
    const timer = setInterval(look, 1);
    context.after(() => clearInterval(timer));
    return async () => {
      clearInterval(timer);
      look();
      for (const [revision, states] of looks) {
        const expected = await world.get(`/region?${boxQuery(replicas[0].replica.region)}&rev=${revision}`);
        assert.ok(
          states.every((state) => state.equals(expected)),
          `a replica differed at revision ${revision}`,
        );
      }
    };
  }

  async function assertCurrent(world, replica) {
    const revision = await world.revision();
    await replica.reached(revision);
    assertSameIds(replica.region.ids, await world.ids(replica.region, revision));
    assert.equal(await replica.verify(), true);
    const { items } = await world.get(`/data?${boxQuery(replica.region)}&rev=${revision}`);
    assert.deepEqual([items.map(({ pos }) => replica.dataAt(pos)), replica.data.size], [items, items.length]);
  }

  it("keeps up when it joins during edits, is cut off, stalls, or loses the daemon", async (context) => {
    const random = new Random(1);
    const world = await api.createWorld({ generator: "layers" });
    const joined = [await replicate(context, world), await replicate(context, world, { encoding: "json" })];
    const checkLooks = spyOn(context, world, joined);
    const joining = [];
    const around = boxAt([LIMIT - 80, -12, -30], [65, 24, 50]);
    for (let step = 1; step <= 80; step++) {
      await Promise.all([1, 2].map(() => world.edit([randomOp(random, around), randomOp(random, around)])));
      if (step % 25 === 0) joining.push(replicate(context, world).then((late) => joined.push(late)));
      if (step % 15 === 0) joined[0].proxy.cut();
      if (step === 10) joined[1].proxy.stall();
      if (step === 40) joined[1].proxy.resume();
      if (step === 60) await daemon.kill().then(() => daemon.restart());
    }
    await Promise.all(joining);
    for (const { replica } of joined) await assertCurrent(world, replica);
    await checkLooks();

    const { commits } = await world.get(`/edits?${boxQuery(BOX)}&limit=1000`);
    for (const { loads, commits: heard } of joined) {
      assert.equal(loads.length, 1);
      assert.deepEqual(
        heard.map(({ revision }) => revision),
        commits.map(({ revision }) => revision).filter((revision) => revision > loads[0]),
      );
    }
  });

  it("applies a truncated commit whole, and those behind it in order", async (context) => {
    const box = boxAt([-40, 0, 0], [96, 64, 64]);
    const world = await api.createWorld();
    const follower = await replicate(context, world, box);
    const checkLooks = spyOn(context, world, [follower]);
    for (const shift of [0, 1]) {
      await world.ok("PUT", `/region?${boxQuery(boxAt([-48, 0, 0], [96, 64, 64]))}`, speckled(96 * 64 * 64, shift));
      await world.set([shift, 0, 0], "glass");
    }
    await assertCurrent(world, follower.replica);
    await checkLooks();
    assert.deepEqual(
      follower.commits.map(({ truncated }) => truncated),
      [true, undefined, true, undefined],
    );
  });

  it("holds data through diffs, a truncated commit, a seek and a pruned gap", async (context) => {
    const world = await api.createWorld();
    const at = (step) => [BOX.min[0] + step, 0, 0];
    const put = (step, data) => ({ op: "set", pos: at(step), block: "planks", data });
    await world.edit([put(-1, "outside"), put(0, "first"), put(5, "doomed"), put(39, "untouched")]);
    const { replica, proxy, commits, loads } = await replicate(context, world);
    await world.edit([put(1, false), put(2, { a: [0] }), { op: "set", pos: at(0), block: "air" }]);
    await assertCurrent(world, replica);
    const large = Array.from({ length: 20 }, (_, step) => put(10 + step, "x".repeat(60_000)));
    await world.edit([put(5, null), put(2, "replaced"), ...large]);
    await assertCurrent(world, replica);
    assert.deepEqual([commits.at(-1).truncated, replica.data.size], [true, 23]);

    await replica.seek({ revision: 1 });
    assert.deepEqual([...replica.data].map(({ data }) => data).sort(), ["doomed", "first", "untouched"]);
    proxy.refusing = true;
    await world.edit([put(1, null), put(3, "late")]);
    await prune(world, 1);
    proxy.refusing = false;
    replica.follow();
    await assertCurrent(world, replica);
    assert.deepEqual(loads, [1, 1, 4]);
  });

  it("sees who is in its box while it follows, and is seen again after a cut", async (context) => {
    const world = await api.createWorld();
    const elsewhere = boxAt([0, 0, 0], [8, 8, 8]);
    const shower = await replicate(context, world, elsewhere);
    const told = new Set();
    const onPresence = ({ present, left }) => {
      for (const id of left) told.delete(id);
      for (const { id } of present) told.add(id);
    };
    const { replica, proxy } = await replicate(context, world, { presence: true, onPresence });
    const seen = () => [...replica.present.values()].map(({ key, state }) => `${key} ${state}`).join();
    const sees = async (expected) => {
      await eventually(() => seen() === expected);
      assert.deepEqual([...told], [...replica.present.keys()]);
    };
    const show = (state) =>
      shower.replica.show([
        { key: "near", pos: BOX.min, state },
        { key: "far", pos: [1.5, 1, 1], state },
      ]);
    show(1);
    await sees("near 1");
    shower.proxy.refusing = true;
    shower.proxy.cut();
    await sees("");
    shower.proxy.refusing = false;
    await sees("near 1");
    proxy.cut();
    show(2);
    await sees("near 2");
    await replica.move(elsewhere);
    await sees("far 2");
    replica.pause();
    assert.equal(seen(), "");
    replica.follow();
    await sees("far 2");
    shower.replica.close();
    await sees("");
  });

  it("misses no commit after a stall that is too long for the daemon", async (context) => {
    const box = boxAt([0, 0, 0], [32, 32, 32]);
    const world = await api.createWorld();
    let heard = 0;
    const { replica, proxy } = await replicate(context, world, { ...box, encoding: "json", onCommit: () => heard++ });
    await replica.reached((await world.set([0, 0, 0], "glass")).revision);
    proxy.stall();
    for (let shift = 0; shift < 120; shift++) await world.ok("PUT", `/region?${boxQuery(box)}`, speckled(32768, shift));
    proxy.resume();
    await assertCurrent(world, replica);
    assert.equal(heard, 121);
  });

  it("loads again when what it missed is pruned, or its name is another world's", async (context) => {
    const world = await api.createWorld();
    const { replica, proxy, loads } = await replicate(context, world);
    const whileCutOff = async (work) => {
      proxy.refusing = true;
      proxy.cut();
      const result = await work();
      proxy.refusing = false;
      return result;
    };
    await whileCutOff(async () => {
      for (const block of ["stone", "sand", "wood"]) await world.set(BOX.min, block);
      await prune(world, 1);
    });
    await assertCurrent(world, replica);

    const { info } = await whileCutOff(() =>
      world.ok("DELETE", "").then(() => api.createWorld({ name: world.info.name, generator: "layers" })),
    );
    await eventually(() => replica.worldId === info.id);
    await world.set(BOX.max, "glass");
    await assertCurrent(world, replica);
    assert.deepEqual(loads, [0, 3, 0]);
  });

  it("knows a block type by the time it shows", async (context) => {
    const world = await api.createWorld();
    const names = [];
    const { replica } = await replicate(context, world, {
      onCommit: (_, self) => names.push(self.blockAt(BOX.min).name),
    });
    for (const name of ["brick", "tile"]) {
      await world.post("/blocks", { name });
      await replica.reached((await world.set(BOX.min, name)).revision);
    }
    assert.deepEqual(names, ["brick", "tile"]);
  });

  it("finds its own damage, and repairs it", async (context) => {
    const world = await api.createWorld({ generator: "layers" });
    const { replica, loads } = await replicate(context, world, { verifyEveryMs: 20 });
    replica.region.set(BOX.max, ID.sand);
    assert.equal(await replica.verify(), false);
    await eventually(() => loads.length === 2);
    await assertCurrent(world, replica);
  });

  it("moves to another box during edits, and goes on following", async (context) => {
    const random = new Random(2);
    const world = await api.createWorld({ generator: "layers" });
    const { replica } = await replicate(context, world);
    for (let step = 1; step <= 6; step++) {
      const box = boxAt([LIMIT - 60 - 5 * step, -10, -25], [40, 20, 40]);
      const edits = [1, 2, 3].map(() => world.edit([randomOp(random, box, "box")]));
      assert.equal(await replica.move(box), true);
      await Promise.all(edits);
      assert.deepEqual([replica.mode, replica.region.min], ["following", box.min]);
      await assertCurrent(world, replica);
    }
  });

  it("seeks by revision, tick and time, and plays on with each commit's meta", async (context) => {
    const world = await api.createWorld();
    for (let step = 1; step <= 6; step++) {
      await world.set(BOX.min, step, { tick: 10 * step, meta: { step } });
      const committedBy = Date.now();
      await eventually(() => Date.now() > committedBy);
    }
    const log = (await world.get("/edits")).commits;
    const { replica, commits } = await replicate(context, world, { at: { tick: 25 } });
    const state = () => [replica.mode, replica.revision, replica.get(BOX.min)];
    assert.deepEqual(state(), ["paused", 2, 2]);
    await replica.seek({ time: log[3].time });
    assert.deepEqual(state(), ["paused", 4, 4]);
    assert.deepEqual(await Promise.all([replica.seek({ revision: 5 }), replica.seek({ revision: 1 })]), [false, true]);
    await assert.rejects(replica.seek({ revision: 7 }), { code: "revision_not_found" });

    assert.equal(await replica.play({ speed: 4, until: { tick: 40 } }), true);
    assert.deepEqual(state(), ["paused", 4, 4]);
    assert.deepEqual(
      commits.map(({ meta }) => meta),
      [{ step: 2 }, { step: 3 }, { step: 4 }],
    );

    // At this pace the first commit comes at once, and the second not for hours.
    const { mock } = context.mock.method(Pace.prototype, "waitMs");
    const crawl = replica.play({ ticksPerSecond: 0.001 });
    await replica.reached(5);
    await eventually(() => mock.calls.some(({ result }) => result > 3_600_000));
    await setImmediate();
    assert.deepEqual(state(), ["playing", 5, 5]);
    replica.follow();
    assert.equal(await crawl, false);
    await world.set(BOX.min, "wood");
    await assertCurrent(world, replica);
    assert.deepEqual(
      commits.map(({ revision }) => revision),
      [2, 3, 4, 5, 6, 7],
    );
  });

  it("plays a long recording through, and says when its start is pruned", async (context) => {
    const world = await api.createWorld();
    const socket = await world.socket();
    const ticks = Array.from({ length: 1100 }, (_, tick) => tick);
    for (let start = 0; start < ticks.length; start += 50) {
      const group = ticks.slice(start, start + 50);
      for (const tick of group)
        socket.send({ type: "edit", tick, ops: [{ op: "set", pos: BOX.max, block: 1 + (tick % 9) }] });
      for (const _ of group) await socket.expect("receipt");
    }
    const { replica, commits } = await replicate(context, world, { at: { revision: 0 } });
    await replica.play({ speed: Number.POSITIVE_INFINITY });
    assert.deepEqual(
      commits.map(({ tick }) => tick),
      ticks,
    );

    await replica.seek({ revision: 3 });
    await prune(world, 10);
    await assert.rejects(replica.play(), { code: "pruned" });
    assert.deepEqual([replica.mode, replica.revision], ["paused", 3]);
  });

  it("closes, and says why, when its world is deleted", async (context) => {
    const world = await api.createWorld();
    const { replica, errors } = await replicate(context, world);
    const waiting = assert.rejects(replica.reached(1), { code: "world_not_found" });
    await world.ok("DELETE", "");
    await waiting;
    assert.deepEqual([replica.mode, errors], ["closed", ["world_not_found"]]);
  });
});
