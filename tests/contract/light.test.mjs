// Light at every revision, against a model; and the notices that keep a client's light fresh.
import assert from "node:assert/strict";
import { it } from "node:test";
import { readMetrics } from "../operations/support/metrics.mjs";
import { modelLight } from "../support/light-model.mjs";
import { daemonSuite } from "../support/suite.mjs";

const BLOCKS = [
  { name: "lamp", light: 15 },
  { name: "ember", light: 7, boxes: [[0, 0, 0, 1, 0.25, 1]] },
  { name: "fog", type: "gas", light_filter: "dim" },
  { name: "slab", shape: "slab" },
  { name: "stairs", shape: "stairs" },
];
const PLACED = [
  ...["air", "air", "stone", "stone", "water", "glass", "fog", "slab", "slab[type=top]"],
  ...["stairs[facing=east]", "stairs[facing=west,half=top]"],
];
const FAR = 2 ** 36;

let seed = 17;
function below(end) {
  seed = (seed * 48271) % 2147483647;
  return seed % end;
}

/** Slabs of anything, and a lamp, from `least` to 80 voxels further on. */
function randomOps(least, count) {
  const spot = () => least.map((at) => at + below(80));
  const boxes = Array.from({ length: count }, () => {
    const min = spot();
    const max = min.map((at, axis) => Math.min(at + below(axis === 1 ? 3 : 50), least[axis] + 79));
    return { op: "box", min, max, block: PLACED[below(PLACED.length)] };
  });
  return [...boxes, { op: "set", pos: spot(), block: below(2) ? "lamp" : "ember" }];
}

const rawLight = (world, chunk, rev) => world.get(`/light/${chunk.join("/")}?format=raw&rev=${rev}`);
const lightAt = async (world, pos, rev) =>
  (await world.get(`/voxels/${pos.join("/")}?light=true${rev === undefined ? "" : `&rev=${rev}`}`)).light;

async function assertLikeModel(world, chunk, rev, top) {
  const [actual, expected] = [await rawLight(world, chunk, rev), await modelLight(world, chunk, rev, top)];
  const wrong = expected.findIndex((value, index) => value !== actual[index]);
  assert.equal(wrong, -1, `chunk ${chunk} at revision ${rev}: ${actual[wrong]}, not ${expected[wrong]}`);
  return new Set(actual).size;
}

await daemonSuite("light", ({ api }) => {
  for (const [place, least] of [
    ["round the origin", [-40, -40, -40]],
    ["at the top corner of the range", [FAR - 80, FAR - 80, FAR - 80]],
    ["at the bottom corner of the range", [-FAR, -FAR, -FAR]],
  ])
    it(`equals the model ${place}, at old revisions and in a fork`, async () => {
      const world = await api.createWorld({ blocks: BLOCKS });
      for (let round = 0; round < 4; round++) await world.edit(randomOps(least, 25));
      const fork = await world.fork(2);
      await fork.edit(randomOps(least, 25));
      const corner = least.map((at) => Math.floor((at + (at < -40 ? 0 : at < 0 ? 20 : 79)) / 32));
      let values = 0;
      for (const [from, rev] of [
        [world, 4],
        [world, 3],
        [fork, 3],
        [world, 1],
      ])
        values += await assertLikeModel(from, corner, rev, least[1] + 81);
      values += await assertLikeModel(
        world,
        least.map((at) => Math.floor((at + 40) / 32)),
        4,
        least[1] + 81,
      );
      assert.ok(values > 40, "the worlds have light and shade");
    });

  it("equals the model on terrain, under trees and in caves", async () => {
    const world = await api.createWorld({ generator: "terrain", seed: 7, blocks: BLOCKS });
    const ground = Math.floor(world.info.spawn[1] / 32);
    await world.set([3, 32 * ground - 40, 3], "lamp");
    for (const y of [ground + 3, ground, ground - 1, ground - 2])
      await assertLikeModel(world, [0, y, 0], 1, 32 * ground + 200);
  });

  it("is shaded by a roof 70,000 voxels up, from the revision that built it", async () => {
    const world = await api.createWorld({ generator: "layers", blocks: BLOCKS });
    await world.fill({ min: [-20, 70_000, -20], max: [20, 70_000, 20] }, "slab[type=top]");
    const skies = (rev) => Promise.all([0, 15, 21].map(async (x) => (await lightAt(world, [x, 0, 0], rev)).sky));
    assert.deepEqual(await skies(1), [0, 9, 15]);
    assert.deepEqual(await skies(0), [15, 15, 15]);
  });

  it("falls through land of any depth, and past land that is narrower than a chunk", async () => {
    const layers = [
      { block: "stone", below: -(2 ** 35) },
      { block: "glass", below: 0 },
    ];
    const glass = await api.createWorld({ generator: "layers", params: { layers } });
    await glass.fill({ min: [-20, -(2 ** 30), -20], max: [20, -(2 ** 30), 20] }, "stone");
    const skies = [
      [0, 1 - 2 ** 30, 0],
      [0, -(2 ** 35), 0],
      [30, -(2 ** 35), 0],
      [30, -(2 ** 35) - 1, 0],
    ];
    assert.deepEqual(await Promise.all(skies.map(async (pos) => (await lightAt(glass, pos)).sky)), [15, 0, 15, 0]);
    const bounds = { min: [0, -(2 ** 35), 0], max: [3, 9, 3] };
    const narrow = await api.createWorld({ generator: "layers", bounds });
    assert.equal((await lightAt(narrow, [4, -1000, 0])).sky, 15);
  });

  it("comes from land that glows", async () => {
    const layers = [
      { block: "lamp", below: -64 },
      { block: "air", below: -50 },
      { block: "stone", below: 0 },
    ];
    const world = await api.createWorld({ generator: "layers", params: { layers }, blocks: BLOCKS });
    assert.deepEqual(await lightAt(world, [0, -62, 0]), { sky: 0, block: 12 });
  });

  it("is worked out once, whatever is edited elsewhere", async () => {
    const world = await api.createWorld({ generator: "layers", blocks: BLOCKS });
    const lit = async () => {
      const before = (await readMetrics(api)).voxeld_chunks_lit_total;
      await world.get("/light/0/0/0");
      return (await readMetrics(api)).voxeld_chunks_lit_total - before;
    };
    assert.equal(await lit(), 0, "open sky");
    await world.set([5, 0, 5], "lamp");
    assert.equal(await lit(), 1);
    for (const pos of [
      [90_000, 0, 0],
      [5, -500, 5],
      [64, 0, 0],
    ]) {
      await world.set(pos, "lamp");
      assert.equal(await lit(), 0, String(pos));
    }
    await world.set([9, 5000, 9], "stone");
    assert.equal(await lit(), 1);
  });

  it("comes in batches, of chunks only", async () => {
    const world = await api.createWorld({ blocks: BLOCKS });
    await world.set([0, 0, 0], "lamp");
    const [batch, blob] = [
      await world.post("/batch", { kind: "light", nodes: [[0, 0, 0, 0]] }),
      await world.get("/light/0/0/0"),
    ];
    assert.deepEqual([batch[1], batch.subarray(48)], [2, blob]);
    const { detail } = await world.refused("invalid", "POST", "/batch", { kind: "light", nodes: [[1, 0, 0, 0]] });
    assert.match(detail, /nodes\[0\] must be of level 0/);
  });

  it("changes only where the notices say, live or replayed, and they leave stale as it is", async () => {
    const world = await api.createWorld({ blocks: BLOCKS });
    const box = { min: [0, 0, 0], max: [31, 31, 31] };
    const follow = async (options) => {
      const socket = await world.socket();
      socket.send({ type: "subscribe", ...box, since: 0, until: 40, ...options });
      await socket.expect("subscribed");
      const commits = new Map();
      for (let revision = 0; revision < 40; ) {
        const message = await socket.take();
        for (const commit of message.commits ?? []) commits.set(commit.revision, { ...commit, previous: 0 });
        revision = message.commits?.at(-1).revision ?? message.revision ?? revision;
      }
      return commits;
    };
    const live = follow({ light: true });
    for (let round = 0; round < 40; round++) {
      const ops = randomOps([-30, round % 4 ? -24 : 900 + round, -30], 2);
      await world.edit(round % 3 ? ops.slice(0, 2) : ops.slice(2), { meta: round });
    }
    const [notices, replayed, plain] = [await live, await follow({ light: true }), await follow({})];
    assert.deepEqual(replayed, notices);
    let changes = 0;
    for (let rev = 1, held = await rawLight(world, [0, 0, 0], 0); rev <= 40; rev++) {
      const now = await rawLight(world, [0, 0, 0], rev);
      const boxes = notices.get(rev)?.light ?? [];
      const isTold = (pos) => boxes.some(({ min, max }) => pos.every((at, axis) => min[axis] <= at && at <= max[axis]));
      assert.equal(
        now.findIndex((value, i) => value !== held[i] && !isTold([i >> 10, (i >> 5) & 31, i & 31])),
        -1,
      );
      changes += !now.equals(held);
      held = now;
      if (plain.has(rev)) assert.deepEqual(notices.get(rev).stale, plain.get(rev).stale);
    }
    assert.ok(changes > 10 && notices.size > plain.size);
  });
});
