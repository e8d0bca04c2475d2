// What coarse levels show of edited land, against the voxels themselves.
import assert from "node:assert/strict";
import { it } from "node:test";
import { boxQuery, idsOf } from "../support/api.mjs";
import { boxAt, ID } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite } from "../support/suite.mjs";

const LEVELS = [1, 2, 3, 4, 5, 6, 7];

/** The top of each column of cells over a box: its block, and the y of the voxel above it. */
async function topsOf(world, lod, { min, max }) {
  const [low, high] = [min, max].map((corner) => corner.map((value) => value >> lod));
  const nodes = new Map();
  const tops = [];
  for (let x = low[0]; x <= high[0]; x++)
    for (let z = low[2]; z <= high[2]; z++) {
      let top = { block: ID.air };
      for (let y = high[1]; y >= low[1] && !top.block; y--) {
        const path = `/chunks/${x >> 5}/${y >> 5}/${z >> 5}?lod=${lod}&format=raw`;
        if (!nodes.has(path)) nodes.set(path, idsOf(await world.get(path)));
        top = { block: nodes.get(path)[(x & 31) * 1024 + (y & 31) * 32 + (z & 31)], y: (y + 1) << lod };
      }
      tops.push(top);
    }
  return tops;
}

const shareOf = (items, test) => items.filter(test).length / items.length;
const slab = (from, to) => ({ min: [0, from, 0], max: [127, to, 127] });
const box = (where, block, only) => ({ op: "box", ...where, block, only });

await daemonSuite("the far view", ({ api }) => {
  it("keeps a meadow as it was when the stone under it is replaced", async () => {
    const world = await api.createWorld({ generator: "terrain", seed: 1, blocks: [{ name: "sandstone" }] });
    const [x, y, z] = world.info.spawn;
    const land = { min: [x & ~127, y - 128, z & ~127], max: [x | 127, y + 128, z | 127] };
    const before = await Promise.all(LEVELS.map((lod) => topsOf(world, lod, land)));
    const receipt = await world.edit([box(land, "sandstone", ["stone"])]);
    assert.ok(receipt.changed > 1e6);
    for (const lod of LEVELS) {
      const after = await topsOf(world, lod, land);
      const same = (top, i) => top.y === after[i].y && (top.block === after[i].block || top.block === ID.stone);
      // The rest are the stone floors of cave mouths, which the generator leaves out from afar.
      assert.ok(shareOf(before[lod - 1], same) >= 0.98, `level ${lod}: ${shareOf(before[lod - 1], same)}`);
    }
    const { id } = await world.get("/blocks/sandstone");
    const [buried] = await topsOf(world, 3, boxAt([x, y - 64, z], [1, 1, 1]));
    assert.equal(buried.block, id, "what is buried shows where it lies");
  });

  for (const generator of ["empty", "layers"])
    it(`shows a plain of any height with its own top, at the nearest cell border, in a world of ${generator}`, async () => {
      for (const top of [-40, -2, 0, 3, 61, 64, 67, 130]) {
        const world = await api.createWorld({ generator });
        await world.edit([
          box(slab(-128, top - 1), "stone"),
          box(slab(top, top), "sand"),
          box(slab(top + 1, 140), "air"),
          box(slab(top + 1, top + 1), "voxeld:torch"),
        ]);
        for (const lod of LEVELS) {
          const [{ block, y }] = await topsOf(world, lod, boxAt([70, -128, 70], [1, 384, 1]));
          const what = `a top at ${top}, at level ${lod}, is at ${y}`;
          assert.equal(block, ID.sand, what);
          assert.ok(Math.abs(y - (top + 1)) <= 2 ** lod * 0.6, what);
        }
      }
    });

  it("shows hills with their grass, neither swollen nor sunk", async () => {
    const world = await api.createWorld();
    const height = (x, z) => Math.round(60 + 14 * Math.sin(x / 23) * Math.cos(z / 31) + x / 9);
    const land = slab(0, 127);
    const ids = new Uint16Array(128 ** 3);
    for (let x = 0; x < 128; x++)
      for (let z = 0; z < 128; z++)
        for (let y = 0, top = height(x, z); y < top; y++)
          ids[(x * 128 + y) * 128 + z] = y === top - 1 ? ID.grass : y > top - 5 ? ID.dirt : ID.stone;
    await world.ok("PUT", `/region?${boxQuery(land)}`, ids);
    for (const lod of LEVELS) {
      const [tops, side, across] = [await topsOf(world, lod, land), 2 ** lod, 128 >> lod];
      const errors = tops.map(
        ({ y }, i) => y - height((Math.floor(i / across) + 0.5) * side, ((i % across) + 0.5) * side),
      );
      assert.ok(
        shareOf(tops, ({ block }) => block === ID.grass) >= 0.97,
        `level ${lod}: ${shareOf(tops, ({ block }) => block === ID.grass)}`,
      );
      const mean = errors.reduce((sum, error) => sum + error) / errors.length;
      // At level 1 every other height is a tie, which rounds up. Level 7 has one column.
      assert.ok(Math.abs(mean) <= side * (lod === 1 || lod === 7 ? 0.5 : 0.1), `level ${lod} is ${mean} too high`);
    }
  });

  it("shows a floor of one voxel, and a cube as large as a cell wherever it lies", async () => {
    const random = new Random(3);
    for (const lod of LEVELS.slice(0, 6)) {
      const [world, side] = [await api.createWorld(), 2 ** lod];
      await world.fill(slab(-500, -500), "planks");
      assert.equal((await topsOf(world, lod, boxAt([5, -512, 5], [1, 128, 1])))[0].block, ID.planks);
      for (let i = 0; i < 6; i++) {
        const offset = () => (i === 0 ? side / 2 : random.int(0, side - 1));
        const cube = boxAt([4 * i * side + offset(), offset(), offset()], [side, side, side]);
        await world.fill(cube, "wood");
        assert.ok(
          (await topsOf(world, lod, cube)).some(({ block }) => block === ID.wood),
          `level ${lod}: ${cube.min}`,
        );
      }
    }
  });

  it("does not lead a viewer into what is buried", async () => {
    const world = await api.createWorld();
    await world.fill({ min: [-64, -64, -64], max: [191, 100, 191] }, "stone");
    const [children, seen] = (await world.get("/meshes/0/0/0?lod=2")).subarray(4);
    assert.deepEqual([children, seen], [0xff, 0b11001100]);
  });
});
