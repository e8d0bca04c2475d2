// Generating, durably storing and lighting land, for each second of the whole process's processor time, beside Minetest.
import assert from "node:assert/strict";
import { atLeast, interleave, medianOf, note, ratioOf, row, title } from "./support/measure.mjs";
import { runMinetest } from "./support/minetest.mjs";
import { CHUNK_VOXELS, chunkBox, isMixedChunk, MAIN, nodesIn, withService } from "./support/service.mjs";

const OUR_LAND = chunkBox([-32, -4, -32], [64, 8, 64]);
/** Minetest makes whole cubes of 80 voxels, so it goes down to y = -192. All that it makes is counted. */
const PEER_LAND = { min: [-112, -128, -112], max: [127, 127, 127] };

async function minetest() {
  const { generated, cpuSeconds } = await runMinetest(PEER_LAND);
  assert.equal(generated, 240 * 320 * 240);
  return { rate: generated / cpuSeconds };
}

async function pregenerate(service) {
  const before = await service.metrics();
  const chunks = await service.pregenerate(OUR_LAND);
  const unlitSeconds = (await service.metrics()).cpu_seconds_total - before.cpu_seconds_total;
  await service.batch(MAIN, { kind: "light", nodes: nodesIn(OUR_LAND) });
  const cpuSeconds = (await service.metrics()).cpu_seconds_total - before.cpu_seconds_total;

  await service.crashAndRestart();
  const blobs = await service.batch(MAIN, { kind: "chunk", nodes: nodesIn(OUR_LAND) });
  assert.equal(blobs.length, chunks);
  assert.equal((await service.metrics()).nodes_generated_total, 0, "chunks were missing from the store");
  const mixedShare = blobs.filter(isMixedChunk).length / chunks;
  const rate = (chunks * CHUNK_VOXELS) / cpuSeconds;
  return { rate, mixedShare, mixedRate: rate * mixedShare, unlitRate: (chunks * CHUNK_VOXELS) / unlitSeconds };
}

const [peer, ours] = await interleave(3, [minetest, () => withService(pregenerate)]);
const unit = "million voxels a CPU second";
title("Generating, storing and lighting the land from y = -128 to 127");
row("Minetest, mapgen v7, with light", medianOf(peer, "rate") / 1e6, unit);
row("a pregeneration job, and then reading all its light", medianOf(ours, "rate") / 1e6, unit);
row("the job alone", medianOf(ours, "unlitRate") / 1e6, unit);
row("its mixed chunks alone, charged with all the time", medianOf(ours, "mixedRate") / 1e6, unit);
const mixedRatio = ratioOf(ours, peer, "mixedRate", "rate");
note(`${(100 * ours[0].mixedShare).toFixed(1)}% of the chunks are mixed: ${mixedRatio.toFixed(2)} times Minetest`);
atLeast("times Minetest", ratioOf(ours, peer, "rate"), 50);
