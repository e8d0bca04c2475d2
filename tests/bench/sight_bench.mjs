// The rays of ray_bench.c, beside Minetest's line_of_sight on rays chosen in the same way over its own land.
import assert from "node:assert/strict";
import { atLeast, interleave, medianOf, ratioOf, row, title } from "./support/measure.mjs";
import { runMinetest } from "./support/minetest.mjs";
import { builtProgram, run } from "./support/processes.mjs";

const LAND = { min: [-112, -112, -112], max: [127, 127, 127] };

async function lineOfSight() {
  const { rays, hits, seconds } = await runMinetest({ ...LAND, script: "sight.lua" });
  assert.ok(Math.abs(hits / rays - 0.5) < 0.02, `${hits} of ${rays} rays hit`);
  return { rate: rays / seconds };
}

/** The first of its figures is for rays from within 64 by 64 voxels. */
async function rayCast() {
  const [, millions] = (await run(builtProgram("ray_bench"))).match(/millions of rays a second: ([\d.]+)/);
  return { rate: millions * 1e6 };
}

const [peer, ours] = await interleave(3, [lineOfSight, rayCast]);
title("Rays of 64 voxels, half of which hit, in process");
row("Minetest's line_of_sight, called from Lua", medianOf(peer, "rate") / 1e6, "million a second");
row("ray_cast, called from C", medianOf(ours, "rate") / 1e6, "million a second");
atLeast("times Minetest", ratioOf(ours, peer, "rate"), 10);
