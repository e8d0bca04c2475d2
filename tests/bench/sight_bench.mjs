// The rays of ray_bench.c, beside Minetest's line_of_sight on rays chosen in the same way over its own land.
// Then the same rays over HTTP, as one blob after another on one connection.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { atLeast, interleave, medianOf, ratioOf, row, title } from "./support/measure.mjs";
import { runMinetest } from "./support/minetest.mjs";
import { builtProgram, run, runWrk, withFolder } from "./support/processes.mjs";
import { MAIN, withService } from "./support/service.mjs";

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

async function compare(service, folder) {
  const file = join(folder, "rays");
  await run(builtProgram("ray_bench"), [file]);
  const url = `${service.daemon.url}${MAIN}/raycasts`;
  const headers = { "content-type": "application/vnd.voxeld.rays" };
  const reply = Buffer.from(
    await (await fetch(url, { method: "POST", headers, body: readFileSync(file) })).arrayBuffer(),
  );
  const count = reply.readUInt32LE(4);
  const hits = Array.from({ length: count }, (_, index) => reply[16 + 64 * index + 61]).filter(Boolean).length;
  assert.ok(Math.abs(hits / count - 0.5) < 0.02, `${hits} of ${count} rays hit`);

  process.env.RAYS_FILE = file;
  const overHttp = async () => ({
    rate: count * (await runWrk(url, { seconds: 1, connections: 1, script: "rays.lua" })).rate,
  });
  const [peer, ours, served] = await interleave(3, [lineOfSight, rayCast, overHttp]);
  title("Rays of 64 voxels, half of which hit");
  row("Minetest's line_of_sight, called from Lua", medianOf(peer, "rate") / 1e6, "million a second");
  row("ray_cast_all, called from C", medianOf(ours, "rate") / 1e6, "million a second");
  row(`over HTTP, in blobs of ${count}`, medianOf(served, "rate") / 1e6, "million a second");
  atLeast("times Minetest, in process", ratioOf(ours, peer, "rate"), 20);
  atLeast("times Minetest, over HTTP", ratioOf(served, peer, "rate"), 10);
  atLeast("over HTTP, against in process", ratioOf(served, ours, "rate"), 0.5);
}

await withFolder((folder) => withService((service) => compare(service, folder)));
