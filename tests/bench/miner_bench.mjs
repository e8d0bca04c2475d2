// The miner example, run at full speed: its size on disk, and the time to seek to a random moment. Each tick waits
// for a durable commit, so the hour takes some minutes; BENCH_MINER_MINUTES records less.
import assert from "node:assert/strict";
import { join } from "node:path";
import { projectRoot } from "../support/daemon.mjs";
import { Random } from "../support/random.mjs";
import { median, percentile, quick, row, secondsOf, sum, title } from "./support/measure.mjs";
import { run } from "./support/processes.mjs";
import { MEGABYTE, nodesIn, quadCount, withService } from "./support/service.mjs";

const TICKS_PER_SECOND = 30;
const MINUTES = Number(process.env.BENCH_MINER_MINUTES ?? (quick ? 1 : 60));
const TICKS = MINUTES * 60 * TICKS_PER_SECOND;
const SEEKS = 100;

/** Without collision lines, which only read, and would take most of the time. */
async function record(service) {
  const miner = join(projectRoot, "web-viewer/client/examples/miner.mjs");
  const args = ["--url", service.daemon.url, "--fast", "--record", "--ticks", TICKS, "--lines", 0];
  const output = await run(process.execPath, [miner, ...args]);
  assert.match(output, new RegExp(`in ${TICKS} ticks`));
}

/** In each of the site's worlds: the revision at that tick, then every mesh, as for a viewer that holds none. */
async function seek(service, worlds, tick) {
  const fetchWorld = async ({ id, bounds }) => {
    const path = `/v1/worlds/${id}`;
    const { revision } = await service.json("GET", `${path}/revision?tick=${tick}`);
    const meshes = await service.batch(path, { kind: "mesh", nodes: nodesIn(bounds), rev: revision });
    assert.ok(sum(meshes.map(quadCount)) > 0);
  };
  await Promise.all(worlds.map(fetchWorld));
}

await withService(async (service) => {
  const before = await service.metrics();
  const seconds = await secondsOf(() => record(service));
  const after = await service.metrics();
  const grown = (name) => after[name] - before[name];
  const commits = grown("commits_total");
  assert.ok(commits >= TICKS);

  title(`The miner example for ${MINUTES} min: ${commits} commits, ${grown("voxels_changed_total")} voxels changed`);
  row("recorded in", seconds, `s, with ${grown("cpu_seconds_total").toFixed(1)} s of the daemon's processor time`);
  row("the database's file", after.database_file_bytes / MEGABYTE, "MB");
  row("its growth for each commit", grown("database_used_bytes") / commits, "bytes");
  row("generated chunks", after.generated_file_bytes / MEGABYTE, "MB");

  const worlds = (await service.json("GET", "/v1/worlds")).worlds.filter(({ name }) => name !== "main");
  const meshes = sum(worlds.map(({ bounds }) => nodesIn(bounds).length));
  await service.crashAndRestart();
  const random = new Random(1);
  const times = [];
  for (let count = 0; count < SEEKS; count++) {
    times.push(1000 * (await secondsOf(() => seek(service, worlds, random.int(0, TICKS - 1)))));
  }
  title(`Seeking to a random tick and fetching all ${meshes} meshes of its ${worlds.length} worlds`);
  row("the first seek after a restart", times[0], "ms");
  row(`the median of ${SEEKS}`, median(times), "ms");
  row("the 95th percentile", percentile(times, 0.95), "ms");
});
