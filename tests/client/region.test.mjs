// The client's arithmetic, with no daemon: coordinates, regions, the hash and the pace of playback.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  cellIndex,
  chunkOf,
  nodeBox,
  nodesIn,
  Region,
  summaryHash,
  voxelOf,
} from "../../web-viewer/client/dist/index.js";
import { Pace } from "../../web-viewer/client/dist/pace.js";
import { assertSameIds, boxAt, LIMIT, Model, voxelsOfRuns } from "../support/model.mjs";
import { Random } from "../support/random.mjs";

describe("coordinates", () => {
  it("round down, far past 32 bits", () => {
    const voxel = [-33, LIMIT - 1, -LIMIT + 2];
    assert.deepEqual(chunkOf(voxel), [-2, 2 ** 31 - 1, -(2 ** 31)]);
    assert.equal(cellIndex(voxel), 1024 * 31 + 32 * 31 + 2);
    assert.deepEqual(voxelOf(chunkOf(voxel), cellIndex(voxel)), voxel);
    assert.deepEqual(nodeBox([7, ...chunkOf(voxel, 7)]), boxAt([-4096, LIMIT - 4096, -LIMIT], [4096, 4096, 4096]));
    assert.deepEqual(
      [...nodesIn({ min: [-1, 0, 64], max: [0, 63, 64] }, 1)],
      [
        [1, -1, 0, 1],
        [1, 0, 0, 1],
      ],
    );
  });
});

describe("a region", () => {
  it("takes runs that cross rows and leave its box", () => {
    const random = new Random(2);
    const box = boxAt([LIMIT - 45, -9, -LIMIT + 20], [30, 20, 25]);
    const [region, model] = [new Region(box), new Model(box)];
    for (let id = 1; id < 100; id++) {
      const start = random.int(0, 32767);
      const [, ...chunk] = random.pick([...nodesIn(box)]);
      const change = [{ chunk, runs: [[start, random.int(1, Math.min(2000, 32768 - start)), id]] }];
      region.apply(change);
      for (const [pos, block] of voxelsOfRuns(change)) model.set(pos, block);
    }
    assertSameIds(region.ids, model.ids);
  });

  it("refuses what is not one of its voxels", () => {
    const region = new Region({ min: [3, 3, 3], max: [0, 0, 0] });
    region.set([3, 0, 1], 7);
    assert.equal(region.ids[49], 7);
    for (const pos of [
      [0, 0, 4],
      [-1, 0, 0],
      [0.5, 0, 0],
    ])
      assert.throws(() => region.get(pos), RangeError);
    assert.throws(() => new Region(region, new Uint16Array(63)), /64 voxels/);
  });

  it("hashes with XXH64, as it was at the call", async () => {
    assert.equal(await summaryHash(new Uint16Array(0)), "ef46db3751d8e999");
    const region = new Region(boxAt([0, 0, 0], [2, 2, 2]));
    const before = region.hash();
    region.set([0, 0, 0], 1);
    assert.equal(await before, await summaryHash(new Uint16Array(8)));
    assert.notEqual(await region.hash(), await before);
  });
});

describe("the pace of playback", () => {
  const at = (ms, tick = null) => ({ time: new Date(ms).toISOString(), tick });

  it("is a multiple of the recorded one, and makes up for delays", () => {
    const pace = new Pace({ speed: 2 });
    const waits = [
      [5000, 100],
      [6000, 100],
      [7000, 1500],
      [8000, 1500],
    ].map(([ms, now]) => pace.waitMs(at(ms), now));
    assert.deepEqual(waits, [0, 500, 0, 100]);
  });

  it("can go by ticks, and cut idle stretches short", () => {
    const pace = new Pace({ ticksPerSecond: 10, maxGapMs: 1000 });
    assert.deepEqual(
      [40, 43, null, 9000, 5].map((tick) => pace.waitMs(at(0, tick), 0)),
      [0, 300, 0, 1300, 1300],
    );
    assert.throws(() => new Pace({ speed: 0 }), RangeError);
  });
});
