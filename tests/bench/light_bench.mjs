// Lighting chunks, beside Minetest's fix_light on as many voxels of its own land; and the wait for a torch's light.
import assert from "node:assert/strict";
import { openSocket } from "../support/socket.mjs";
import { atLeast, interleave, median, medianOf, percentile, ratioOf, row, title } from "./support/measure.mjs";
import { runMinetest } from "./support/minetest.mjs";
import { builtProgram, run } from "./support/processes.mjs";
import { CHUNK_VOXELS, chunkBox, MAIN, nodesIn, withService } from "./support/service.mjs";

/** The volume of the 128 chunks in programs/lighting.c, round the surface. */
const LAND = { min: [-112, -32, -112], max: [143, 31, 143] };
const TORCHES = 200;

async function fixLight() {
  const { voxels, seconds } = await runMinetest({ ...LAND, script: "light.lua" });
  assert.equal(voxels, 128 * CHUNK_VOXELS);
  return { rate: voxels / seconds };
}

/** Voxels a second, by sample and then by contender. The best instruction set comes last. */
async function lighting(round) {
  const samples = (await run(builtProgram("programs/lighting"), round === 0 ? ["plain"] : [])).trim().split("\n\n");
  const ratesIn = (text) =>
    [...text.matchAll(/^ {2}(.+?) +([\d.]+) us/gm)].map(([, name, micros]) => [name, (CHUNK_VOXELS / micros) * 1e6]);
  return Object.fromEntries(samples.map((text) => [text.split("\n")[0], Object.fromEntries(ratesIn(text))]));
}

/** A client that holds the light around it places torches on the ground, and fetches what each notice names. */
async function torches(service) {
  const [, ground] = await service.topVoxel(0, 0);
  const view = chunkBox([-3, (ground >> 5) - 2, -3], [6, 5, 6]);
  await service.batch(MAIN, { kind: "light", nodes: nodesIn(view) });
  const socket = await openSocket(`${service.daemon.url.replace("http", "ws")}${MAIN}/live`);
  await socket.subscribe({ ...view, light: true });
  const [waits, chunks] = [[], []];
  for (let torch = 0; torch < TORCHES; torch++) {
    const [x, y, z] = await service.topVoxel(((torch * 37) % 101) - 50, ((torch * 59) % 103) - 51);
    const ops = [{ op: "set", pos: [x, y + 1, z], block: "voxeld:torch" }];
    const start = performance.now();
    const edited = service.json("POST", `${MAIN}/edits`, { ops });
    const [{ revision, light }] = (await socket.expect("diff")).commits;
    const blobs = await service.batch(MAIN, { kind: "light", rev: revision, nodes: light.flatMap(nodesIn) });
    waits.push(performance.now() - start);
    chunks.push(blobs.length);
    assert.equal((await edited).revision, revision);
    assert.equal((await service.json("GET", `${MAIN}/voxels/${ops[0].pos.join("/")}?light=true`)).light.block, 14);
  }
  socket.close();
  return { waits, chunks };
}

const [peer, ours] = await interleave(3, [fixLight, lighting]);
for (const sample of Object.keys(ours[0])) {
  const rounds = ours.map((round) => round[sample]);
  const names = Object.keys(rounds[0]).filter((name) => name !== "plain");
  title(`Lighting ${sample}, masks and encoding included`);
  row("Minetest's fix_light", medianOf(peer, "rate") / 1e6, "million voxels a second");
  row("the plain flood", rounds[0].plain / 1e6, "million voxels a second");
  for (const name of names) row(name, medianOf(rounds, name) / 1e6, "million voxels a second");
  row(`${names.at(-1)}, for a chunk`, (CHUNK_VOXELS / medianOf(rounds, names.at(-1))) * 1e6, "us");
  row(`${names.at(-1)} against the plain flood`, rounds[0][names.at(-1)] / rounds[0].plain, "times");
  atLeast("times Minetest", ratioOf(rounds, peer, names.at(-1), "rate"), 20);
}

const { waits, chunks } = await withService(torches);
title("From placing a torch until its light has arrived: the edit, the notice and the batch");
row("median", median(waits), "ms");
row("99th percentile", percentile(waits, 0.99), "ms");
row("chunks fetched, median", median(chunks), "chunks");
