// Rays, sweeps, heightmaps and summaries against brute force over a plain array, at every revision.
import assert from "node:assert/strict";
import { it } from "node:test";
import { boxQuery } from "../support/api.mjs";
import { BLOCKS, boxAt, ID, LIMIT, Model, minus, plus, voxelsIn } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { randomBox, randomOp, randomVoxel } from "../support/random-ops.mjs";
import { daemonSuite } from "../support/suite.mjs";

const AXES = [0, 1, 2];
const SIZE = [36, 20, 36];
const PLACES = { "around the origin": [-20, -9, -33], "near ±2³⁶": [LIMIT - 40, -LIMIT + 4, LIMIT - 40] };

/** The first share of `move` at which a box, which may be a point, enters any of the voxels: by trying them all. */
function firstContact(solids, min, max, move) {
  let first = null;
  for (const voxel of solids) {
    let [enter, leave] = [0, 1];
    for (const axis of AXES) {
      const times = [(voxel[axis] - max[axis]) / move[axis], (voxel[axis] - min[axis] + 1) / move[axis]];
      enter = Math.max(enter, Math.min(...times));
      leave = Math.min(leave, Math.max(...times));
    }
    if (enter < leave && enter < (first?.share ?? 2)) first = { share: enter, voxel };
  }
  return first;
}

function assertNear(actual, expected, tolerance, what) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what}: ${actual}, not ${expected}`);
}

const PACKED = { "content-type": "application/vnd.voxeld.rays" };

function rayBlob(rows, count = rows.length) {
  return Buffer.concat(
    [Uint32Array.of(1, count), Float64Array.from(rows.flat())].map(({ buffer }) => Buffer.from(buffer)),
  );
}

/** A hit blob as the JSON form would have it. */
function readHitBlob(blob) {
  assert.deepEqual([blob.readUInt32LE(0), blob.length], [1, 16 + 64 * blob.readUInt32LE(4)]);
  const hits = [];
  for (let at = 16; at < blob.length; at += 64) {
    const record = blob.subarray(at, at + 64);
    const hit = {
      voxel: AXES.map((axis) => Number(record.readBigInt64LE(8 * axis))),
      point: AXES.map((axis) => record.readDoubleLE(24 + 8 * axis)),
      distance: record.readDoubleLE(48),
      block: BLOCKS[record.readUInt16LE(56)],
      normal: AXES.map((axis) => record.readInt8(58 + axis)),
    };
    if (!record[61]) assert.deepEqual(record, Buffer.alloc(64));
    hits.push(record[61] ? hit : null);
  }
  return { revision: Number(blob.readBigUInt64LE(8)), hits };
}

async function checkPackedRays(world, segments, rev) {
  const directed = segments.map(({ origin, to }, index) => ({
    origin,
    direction: minus(to, origin),
    max_distance: index,
  }));
  const rays = [...segments, ...directed];
  const blob = rayBlob(rays.map((ray) => [...ray.origin, ...(ray.to ?? ray.direction), ray.max_distance ?? -1]));
  for (const options of [{ rev }, { rev, hit: ["solid", "liquid"], ignore: ["stone", "glass"] }]) {
    const packed = await world.post(`/raycasts?${new URLSearchParams(options)}`, blob, PACKED);
    assert.deepEqual(readHitBlob(packed), await world.post("/raycasts", { rays, ...options }));
  }
}

async function checkRaysAndSweeps(world, model, rev, random) {
  const solids = [...voxelsIn(model.bounds)].filter((pos) => ![ID.air, ID.water].includes(model.get(pos)));
  // Off the lattice, so that no exact edge is met. Those have a test of their own.
  const point = () => randomVoxel(random, model.bounds, 1).map((value) => value + (2 * random.int(0, 4095) + 1) / 8192);
  const rays = Array.from({ length: 60 }, () => ({ origin: point(), to: point() }));
  const { hits } = await world.post("/raycasts", { rays, rev });
  await checkPackedRays(world, rays, rev);
  for (const [index, { origin, to }] of rays.entries()) {
    const expected = firstContact(solids, origin, origin, minus(to, origin));
    assert.deepEqual(hits[index]?.voxel, expected?.voxel, JSON.stringify(rays[index]));
    if (!expected) continue;
    assert.equal(hits[index].block, BLOCKS[model.get(expected.voxel)]);
    assertNear(hits[index].distance, expected.share * Math.hypot(...minus(to, origin)), 1e-6, "distance");
    if (expected.share > 0) assert.ok([ID.air, ID.water].includes(model.get(plus(expected.voxel, hits[index].normal))));
  }

  const sweeps = rays.map(({ origin, to }) => ({
    min: origin,
    max: plus(origin, [0.5, 1.75, 1]),
    move: minus(to, origin),
  }));
  const stops = (await world.post("/sweeps", { sweeps, rev })).hits;
  for (const [index, { min, max, move }] of sweeps.entries()) {
    const expected = firstContact(solids, min, max, move);
    assertNear(stops[index]?.fraction ?? 2, expected?.share ?? 2, 1e-4, JSON.stringify(sweeps[index]));
  }
  return hits.filter(Boolean).length;
}

async function checkColumnsAndCounts(world, model, rev, random) {
  const box = randomBox(random, model.bounds, 30);
  assert.deepEqual((await world.summary(box, rev)).counts, model.counts(box));

  const { heights, blocks } = await world.get(`/heightmap?${boxQuery(box)}&ignore=water,leaves&rev=${rev}`);
  const [width, , depth] = plus(minus(box.max, box.min), [1, 1, 1]);
  const grid = () => Array.from({ length: width }, () => Array(depth).fill(null));
  const expected = { heights: grid(), blocks: grid() };
  for (const pos of voxelsIn(box)) {
    if ([ID.air, ID.water, ID.leaves].includes(model.get(pos))) continue;
    const [x, , z] = minus(pos, box.min);
    expected.heights[x][z] = pos[1];
    expected.blocks[x][z] = model.get(pos);
  }
  assert.deepEqual({ heights, blocks }, expected);
}

await daemonSuite("queries", ({ api }) => {
  for (const [seed, [place, corner]] of Object.entries(PLACES).entries()) {
    it(`agree with brute force at each revision, ${place}`, async () => {
      const random = new Random(seed + 20);
      const bounds = boxAt(corner, SIZE);
      const world = await api.createWorld({ bounds });
      const models = [new Model(bounds)];
      while (models.length <= 4) {
        const ops = Array.from({ length: 24 }, () => randomOp(random, bounds));
        await world.edit(ops, { meta: 0 });
        models.push(models.at(-1).edited(ops));
      }
      let hits = 0;
      for (const [rev, model] of models.entries()) {
        hits += await checkRaysAndSweeps(world, model, rev, random);
        await checkColumnsAndCounts(world, model, rev, random);
      }
      assert.ok(hits > 30, `only ${hits} rays hit`);
    });
  }

  it("cast the awkward rays", async () => {
    const world = await api.createWorld();
    await world.edit(
      [
        [-1, 0, 0],
        [5, 0, 0],
        [3, 3, 3],
      ].map((pos) => ({ op: "set", pos, block: "stone" })),
    );
    const cast = async (ray) => (await world.post("/raycasts", `{"rays":[${ray}]}`)).hits[0];

    const inside = { voxel: [-1, 0, 0], block: "stone", normal: [0, 0, 0], point: [-0.5, 0.5, 0.5], distance: 0 };
    assert.deepEqual(await cast('{"origin":[-0.5,0.5,0.5],"direction":[1,0,0]}'), inside);
    for (const direction of ["[1,-0.0,-0.0]", "[1e-300,0,0]", "[1e300,0,-0.0]"]) {
      const { voxel, normal, distance } = await cast(`{"origin":[0.5,0.5,0.5],"direction":${direction}}`);
      assert.deepEqual([voxel, normal, distance], [[5, 0, 0], [-1, 0, 0], 4.5], direction);
    }
    assert.equal(await cast('{"origin":[0.5,0.5,0.5],"direction":[1,0,0],"max_distance":4.4}'), null);

    const corner = await cast('{"origin":[0,0,0],"direction":[1,1,1]}');
    assert.deepEqual(
      [corner.voxel, corner.point, corner.normal.filter((step) => step !== 0)],
      [[3, 3, 3], [3, 3, 3], [-1]],
    );
    assert.equal(
      await cast('{"origin":[386.7112215521066,137.40911926818373,7.0554159455922285],"to":[416,142,0]}'),
      null,
    );
  });

  it("sort a chunk's voxels into four states", async () => {
    const params = { layers: [{ block: "stone", below: 5 }] };
    const world = await api.createWorld({ generator: "layers", bounds: boxAt([0, 0, 0], [10, 10, 10]), params });
    const { counts } = await world.get("/chunks/0/0/0/surface");
    assert.deepEqual(counts, { empty: 32768 - 500, surface: 8 * 8, interior: 8 * 3 * 8, boundary: 500 - 8 * 4 * 8 });
  });

  it("put a newcomer on dry land, with room to stand", async () => {
    const settings = [1, 2, 3, 4, 5, 6].map((seed) => ({ generator: "terrain", seed }));
    for (const setting of [...settings, { generator: "density", seed: 1 }, { generator: "layers" }]) {
      const world = await api.createWorld(setting);
      const [below, feet, head] = await world.ids(boxAt(plus(world.info.spawn, [0, -1, 0]), [1, 3, 1]));
      assert.deepEqual([feet, head], [ID.air, ID.air], JSON.stringify(setting));
      assert.equal((await world.get("/blocks")).blocks[below].type, "solid", JSON.stringify(setting));
    }
  });

  it("refuses a ray blob that is cut short or holds a ray that JSON could not, and names the cause", async () => {
    const world = await api.createWorld();
    const ray = [0, 0, 0, 1, 0, 0, 5];
    const changed = (place, value) => rayBlob([ray, ray.with(place, value)]);
    for (const [code, blob, cause] of [
      ["invalid", Buffer.from('{"rays":[]}'), /version/],
      ["invalid", rayBlob([ray], 2), /64 bytes.*120/],
      ["too_large", rayBlob([], 65_537), /65536/],
      ["invalid", changed(1, Number.NaN), /rays\[1\]\.origin/],
      ["invalid", changed(3, 0), /rays\[1\]\.direction/],
      ["invalid", changed(4, Number.POSITIVE_INFINITY), /rays\[1\]\.direction/],
      ["invalid", changed(6, Number.NaN), /rays\[1\]\.max_distance/],
      ["too_large", changed(6, 16_385), /16384/],
      ["too_large", rayBlob([[0, 0, 0, 16_385, 0, 0, -1]]), /16384/],
      ["invalid", rayBlob([[0, 0, 0, 2 * LIMIT, 0, 0, -1]]), /rays\[0\]\.to/],
    ]) {
      assert.match((await world.refused(code, "POST", "/raycasts", blob, PACKED)).detail, cause);
    }
    assert.deepEqual(readHitBlob(await world.post("/raycasts", rayBlob([]), PACKED)), { revision: 0, hits: [] });
    await world.refused("invalid", "POST", "/raycasts?rev=0", { rays: [], hit: ["solid"] });
    const json = await world.post("/raycasts", { rays: [] }, { "content-type": "application/octet-stream" });
    assert.deepEqual(json.hits, []);
  });
});
