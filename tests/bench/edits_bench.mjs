// Durable single-voxel edits from 64 connections, beside LMDB committing one put at a time on the same disk,
// and beside version 1.0.0 if RELEASE_BIN names it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { atLeast, interleave, medianOf, note, ratioOf, row, title } from "./support/measure.mjs";
import { builtProgram, resultIn, run, runWrk, withFolder } from "./support/processes.mjs";
import { MAIN, withService } from "./support/service.mjs";

const LOAD = { seconds: 2, connections: 64, script: "edits.lua" };

async function singlePuts(folder) {
  const { commits, seconds } = resultIn(await run(builtProgram("programs/lmdb_commits"), [join(folder, "puts.mdb")]));
  return { rate: commits / seconds };
}

async function edits(service) {
  const before = await service.metrics();
  const { requests, rate, seconds } = await runWrk(service.daemon.url + MAIN, LOAD);
  const after = await service.metrics();
  const grown = (name) => after[name] - before[name];

  await service.crashAndRestart();
  const { revision } = await service.json("GET", MAIN);
  assert.ok(revision >= requests, `${requests} edits were answered, and ${revision} are on disk`);
  return {
    rate,
    group: grown("commits_total") / grown("disk_commits_total"),
    cores: grown("cpu_seconds_total") / seconds,
  };
}

const other = process.env.RELEASE_BIN;
const [peer, ours, others] = await interleave(9, [
  () => withFolder(singlePuts),
  () => withService(edits),
  () => other && withService(edits, [], other),
]);
title(`Durable single-voxel edits over HTTP, from ${LOAD.connections} connections`);
row("LMDB, one put a commit", medianOf(peer, "rate") / 1000, "thousand a second");
row("voxeld", medianOf(ours, "rate") / 1000, `thousand a second, on ${medianOf(ours, "cores").toFixed(2)} cores`);
note("The second target stands in for the first where the processor is the limit.");
atLeast("times LMDB", ratioOf(ours, peer, "rate"), 8);
atLeast("edits to a disk commit", medianOf(ours, "group"), 24);
if (other) {
  row("version 1.0.0", medianOf(others, "rate") / 1000, "thousand a second");
  atLeast("times that", ratioOf(ours, others, "rate"), 1.5);
}
