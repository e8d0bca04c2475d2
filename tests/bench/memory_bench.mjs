// What the daemon holds when idle, and after reading more chunks than its cache has room for.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { atMost, interleave, medianOf, row, title } from "./support/measure.mjs";
import { chunkBox, MAIN, MEGABYTE, nodesIn, withService } from "./support/service.mjs";

const STRIPS = 40;
const strip = (index) => nodesIn(chunkBox([5 * index - 100, -3, -100], [5, 5, 200]));

/** Shared libraries and the mapped database count too. */
function residentMegabytes(service) {
  return readFileSync(`/proc/${service.daemon.pid}/status`, "utf8").match(/VmRSS:\s*(\d+) kB/)[1] / 1024;
}

async function idle(service) {
  await service.json("GET", MAIN);
  await sleep(500);
  return { resident: residentMegabytes(service) };
}

async function readChunks(service) {
  let chunks = 0;
  let peak = 0;
  for (let index = 0; index < STRIPS; index++) {
    chunks += (await service.batch(MAIN, { kind: "chunk", nodes: strip(index) })).length;
    peak = Math.max(peak, (await service.metrics()).heap_bytes);
  }
  assert.equal(chunks, 200_000);
  return { ...(await service.metrics()), peak, resident: residentMegabytes(service) };
}

const [idling] = await interleave(3, [() => withService(idle)]);
title("Memory when idle");
atMost("MB resident", medianOf(idling, "resident"), 25);

for (const cacheMegabytes of [256, 32]) {
  const after = await withService(readChunks, ["--cache-mb", cacheMegabytes]);
  title(`Memory after reading 200,000 chunks, with --cache-mb ${cacheMegabytes}`);
  row("cache", after.cache_bytes / MEGABYTE, `MB, after ${after.cache_evictions_total} evictions`);
  row("the most heap seen on the way", after.peak / MEGABYTE, "MB");
  row("resident, with the mapped database", after.resident, "MB");
  atMost("MB of heap", after.heap_bytes / MEGABYTE, cacheMegabytes + 64);
}
