// A merge should cost what changed since the fork, whatever the size of the world that takes it.
import assert from "node:assert/strict";
import { atMost, interleave, medianOf, note, quick, ratioOf, row, secondsOf, title } from "./support/measure.mjs";
import { withService } from "./support/service.mjs";

const [SMALL, LARGE] = [1000, quick ? 5000 : 100_000];
const EDITS = 100;
const ROUNDS = 15;
const CHUNKS_A_COMMIT = 1000;

/** A voxel in the nth chunk of a slab that is 100 chunks wide and 10 high. */
const voxelIn = (chunk, x, y) => [
  (chunk % 100) * 32 + x,
  (Math.floor(chunk / 100) % 10) * 32 + y,
  Math.floor(chunk / 1000) * 32,
];
const set = (pos, block) => ({ op: "set", pos, block });

async function build(service, chunks) {
  const name = `of-${chunks}`;
  const path = `/v1/worlds/${name}`;
  await service.json("POST", "/v1/worlds", { name, generator: "empty" });
  for (let first = 0; first < chunks; first += CHUNKS_A_COMMIT) {
    const ops = Array.from({ length: CHUNKS_A_COMMIT }, (_, index) => set(voxelIn(first + index, 0, 0), "stone"));
    await service.json("POST", `${path}/edits`, { ops });
  }
  assert.equal((await service.json("GET", path)).edited_chunks, chunks);
  return { name, path, chunks };
}

/** The fork's edits are spread over the whole world, and the world has moved on too. */
async function mergeRound(service, { name, path, chunks }, round) {
  const source = { world: `${name}-fork-${round}` };
  await service.json("POST", `${path}/forks`, { name: source.world });
  const spread = Array.from({ length: EDITS }, (_, index) => (index * chunks) / EDITS + (index % 10));
  const edit = (world, ops) => service.json("POST", `${world}/edits`, { ops });
  await Promise.all(spread.map((chunk) => edit(`/v1/worlds/${source.world}`, [set(voxelIn(chunk, round, 1), "dirt")])));
  await edit(
    path,
    spread.map((chunk) => set(voxelIn(chunk, round, 2), "glass")),
  );

  const seconds = await secondsOf(async () => {
    assert.equal((await service.json("POST", `${path}/merges`, { source })).changed, EDITS);
  });
  return { ms: seconds * 1000 };
}

const [small, large] = await withService(async (service) => {
  const worlds = [await build(service, SMALL), await build(service, LARGE)];
  return interleave(
    ROUNDS,
    worlds.map((world) => (round) => mergeRound(service, world, round)),
  );
});
const ratios = large.map(({ ms }, round) => ms / small[round].ms);
title(`Merging a fork's ${EDITS} edits, durably, over HTTP`);
row(`into a world of ${SMALL} edited chunks`, medianOf(small, "ms"), "ms");
row(`into a world of ${LARGE} edited chunks`, medianOf(large, "ms"), "ms");
note(`the rounds' ratios run from ${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`);
atMost("times as long in the larger world", ratioOf(large, small, "ms"), 2);
