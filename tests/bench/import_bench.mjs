// Importing a Minecraft save, against merely inflating it; its memory, against a tenth of the save; and its first view.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { daemonBinary } from "../support/daemon.mjs";
import { atMost, interleave, medianOf, note, quick, ratioOf, row, title } from "./support/measure.mjs";
import { builtProgram, cpuSeconds, resultIn, run, start, withFolder } from "./support/processes.mjs";
import { MEGABYTE, withService } from "./support/service.mjs";
import { loadFirstView } from "./support/view.mjs";

/** Regions along a side. Each has 1,024 chunks. */
const SIDE = quick ? 2 : 7;
const HOME = "/v1/worlds/home";
/** Both saves fill a cache of this size, so that it hides no growth and shows none of its own. */
const CACHE_MEGABYTES = 4;
/** A peak depends on which commits happen to overlap. */
const MEMORY_NOISE = 1.15;
const SAMPLE_MS = 50;

function inflate(save) {
  const regions = readdirSync(join(save, "region")).map((name) => join(save, "region", name));
  return run(builtProgram("programs/save"), ["inflate", ...regions]).then(resultIn);
}

/** Its own memory, without the libraries and the mapped database. 0 once it has ended. */
function megabytesOf(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s*(\d+)/)?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** The command ends once its last commit is durable. `watch(pid)` is called over and over meanwhile. */
async function importInto(service, save, watch, flags = []) {
  const before = { command: cpuSeconds(process.pid, "children"), daemon: cpuSeconds(service.daemon.pid) };
  const startedAt = performance.now();
  const { ended, pid } = start(daemonBinary, [
    "import",
    save,
    "--world",
    "home",
    "--json",
    "--url",
    service.daemon.url,
    ...flags,
  ]);
  let isRunning = true;
  const finished = ended.finally(() => {
    isRunning = false;
  });
  for (; isRunning && watch; await sleep(SAMPLE_MS)) await watch(pid);
  const report = JSON.parse(await finished);
  const command = cpuSeconds(process.pid, "children") - before.command;
  const daemon = cpuSeconds(service.daemon.pid) - before.daemon;
  return { ...report, command, daemon, seconds: command + daemon, wall: (performance.now() - startedAt) / 1000 };
}

function peakMemory(save, flags) {
  return withService(
    async (service) => {
      const peak = { command: 0, daemon: 0, both: 0 };
      const sample = (pid) => {
        peak.command = Math.max(peak.command, megabytesOf(pid));
        peak.daemon = Math.max(peak.daemon, megabytesOf(service.daemon.pid));
      };
      const { chunks } = await importInto(service, save, sample, flags);
      return { ...peak, both: peak.command + peak.daemon, chunks };
    },
    ["--cache-mb", CACHE_MEGABYTES],
  );
}

async function measureTime(save) {
  const [inflating, importing] = await interleave(3, [
    () => inflate(save),
    () => withService((service) => importInto(service, save)),
  ]);
  const { chunks, packed, unpacked } = inflating[0];
  assert.deepEqual([importing[0].chunks, importing[0].changed], [chunks, importing[0].occupied]);
  title(
    `Importing a save of ${chunks} chunks: ${(packed / MEGABYTE).toFixed(0)} MB, or ${(unpacked / MEGABYTE).toFixed(0)} MB inflated`,
  );
  const eachChunk = (rounds, figure) => (1e6 * medianOf(rounds, figure)) / chunks;
  row("inflating with libdeflate", eachChunk(inflating, "seconds"), "µs of processor time a chunk");
  row("the command", eachChunk(importing, "command"), "µs");
  row("the daemon", eachChunk(importing, "daemon"), "µs");
  row("until durable, by the clock", medianOf(importing, "wall"), "s");
  atMost("processor time, against inflating", ratioOf(importing, inflating, "seconds"), 6);
}

/** The tenth is a strip across the save, which has land of each kind. */
async function measureMemory(save) {
  const tenth = ["--min", "-9999,-999,0", "--max", `9999,999,${16 * Math.floor(SIDE * 3.2) - 1}`];
  const [small, large] = await interleave(3, [() => peakMemory(save, tenth), () => peakMemory(save)]);
  title(`The peak of memory, with --cache-mb ${CACHE_MEGABYTES}`);
  for (const rounds of [small, large])
    for (const part of ["command", "daemon"])
      row(`the ${part}, for ${rounds[0].chunks} chunks`, medianOf(rounds, part), "MB");
  atMost("ten times the save, against one", ratioOf(large, small, "both"), MEMORY_NOISE);
}

async function measureServing(service, save) {
  await service.json("POST", "/v1/worlds", { name: "home", generator: "empty" });
  const waits = [];
  await importInto(service, save, async () => {
    const sentAt = performance.now();
    await service.json("PUT", `${HOME}/voxels/${waits.length}/-200/99999`, { block: "stone" });
    waits.push(performance.now() - sentAt);
  });
  title("Beside the import, and after it");
  atMost("ms of the longest wait of an edit to the same world", Math.max(...waits), 500);
  const again = await importInto(service, save);
  assert.equal(again.commits, 0);
  row("importing the same save again", again.wall, "s");

  await service.crashAndRestart();
  for (const quality of ["low", "high"]) {
    const { loaded, traffic } = await loadFirstView(service.daemon.url, "home", quality);
    note(`The first view at quality ${quality} has ${loaded.length} nodes.`);
    atMost("its megabytes", traffic.bytes / 1e6, 15);
  }
}

await withFolder(async (save) => {
  await run(builtProgram("programs/save"), ["write", save, SIDE]);
  await measureTime(save);
  await measureMemory(save);
  await withService((service) => measureServing(service, save));
});
