// Durable edits with large spheres and slanted cylinders, beside Minetest's VoxelManip filling the same shapes.
import assert from "node:assert/strict";
import { atLeast, interleave, medianOf, note, ratioOf, row, secondsOf, title } from "./support/measure.mjs";
import { runMinetest } from "./support/minetest.mjs";
import { MAIN, withService } from "./support/service.mjs";

const LAND = { min: [-112, -112, -112], max: [127, 127, 127] };

/** One in each eighth of the land. The radii put no voxel's centre on a surface, where rounding would decide. */
const OPS = Array.from({ length: 8 }, (_, eighth) => {
  const center = [0, 1, 2].map((axis) => ((eighth >> axis) & 1 ? 68 : -52));
  if ([0, 3, 5, 6].includes(eighth)) return { op: "sphere", center, radius: 56.1, block: "glass" };
  const [from, to] = [-1, 1].map((side) => [30, 20, 25].map((half, axis) => center[axis] + side * half));
  return { op: "cylinder", from, to, radius: 36.1, block: "glass" };
});

async function voxelManip() {
  const { changed, copied, seconds } = await runMinetest({ ...LAND, script: "shapes.lua", ops: OPS });
  return { changed, rate: changed / seconds, copyRate: copied / seconds };
}

/** One commit a shape, each sent once the last is durable. The land is in memory first, as Minetest's is. */
async function edits(service) {
  await service.pregenerate(LAND);
  await service.bytes("GET", `${MAIN}/summary?min=${LAND.min}&max=${LAND.max}`);
  let changed = 0;
  const seconds = await secondsOf(async () => {
    for (const op of OPS) changed += (await service.json("POST", `${MAIN}/edits`, { ops: [op] })).changed;
  });
  await service.crashAndRestart();
  const { counts } = await service.json("GET", `${MAIN}/summary?min=${LAND.min}&max=${LAND.max}`);
  assert.equal(counts.glass, changed);
  return { changed, rate: changed / seconds };
}

const [peer, ours] = await interleave(5, [voxelManip, () => withService(edits)]);
assert.equal(ours[0].changed, peer[0].changed, "the two filled different voxels");
title(`Four spheres and four cylinders in the terrain, ${ours[0].changed} voxels in all`);
row("Minetest's VoxelManip, in memory, without light", medianOf(peer, "rate") / 1e6, "million voxels a second");
row("the same, counting all of the boxes that it copies", medianOf(peer, "copyRate") / 1e6, "million voxels a second");
row("voxeld, durable, over HTTP", medianOf(ours, "rate") / 1e6, "million voxels a second");
note(`${ratioOf(ours, peer, "rate", "copyRate").toFixed(2)} times Minetest if all that it copies counts as changed`);
atLeast("times Minetest, in voxels changed", ratioOf(ours, peer, "rate"), 4);
