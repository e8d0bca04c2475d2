// Made the .gz files in this folder, all from one run of a primary of version 1.1.0: its data directory, what it
// published, a backup from its start and one from its end, what it answered, and its openapi.yaml and built client.
// Once that version is released they are frozen. Until then, `--replace` makes them again:
//   node tests/golden/format-2/make.mjs --replace
//
// Idempotency keys last for a day, so the primary runs a century ahead. It needs Debian's lmdb-utils.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { primaryArgs, untilPublished, untilReady } from "../../cluster/support/nodes.mjs";
import { worldsOf } from "../../cluster/support/sameness.mjs";
import { withScene } from "../../cluster/support/scene.mjs";
import { createInjector } from "../../faults/support/injector.mjs";
import { readAll } from "../../operations/support/archive.mjs";
import { scratchFolder, succeeds } from "../../operations/support/process.mjs";
import { holding, SECRET, sign } from "../../operations/support/tokens.mjs";
import { projectRoot } from "../../support/daemon.mjs";
import { answerTo } from "../../support/golden.mjs";
import { fillRest, fillStart, REFUSALS, readPaths } from "./contents.mjs";

/** Longer than the daemon's pause between passes that free pruned rows. */
const SETTLING_MS = 4000;

const run = (program, ...args) =>
  execFileSync(program, args, { cwd: projectRoot, stdio: ["ignore", "pipe", "inherit"] });

function fakeClock() {
  const { faults, env } = createInjector();
  faults.shiftClock(100 * 365 * 86_400);
  return env;
}

/** It is built afresh, as dist/ may hold files whose sources have gone. */
function builtClient() {
  const [client, folder] = [join(projectRoot, "web-viewer/client"), scratchFolder()];
  run(join(client, "node_modules/.bin/tsc"), "-p", client, "--outDir", join(folder, "dist"), "--declaration", "false");
  copyFileSync(join(client, "package.json"), join(folder, "package.json"));
  return run("tar", "-cC", folder, "--sort=name", "--mtime=@0", "--owner=0", "--group=0", "package.json", "dist");
}

async function streamOf(client, name) {
  const { streams } = await client.jetstreamManager();
  const { config, state } = await streams.info(name);
  const messages = [];
  for (let seq = state.first_seq; seq <= state.last_seq; seq++) {
    const { subject, header, data } = await streams.getMessage(name, { seq });
    const headers = Object.fromEntries(header.keys().map((key) => [key, header.get(key)]));
    messages.push({ subject, headers, base64: Buffer.from(data).toString("base64") });
  }
  return { name, subjects: config.subjects, messages };
}

/** Sentences are for people, and free to change. */
const withoutWording = (answer) =>
  JSON.parse(JSON.stringify(answer), (key, value) =>
    ["title", "detail", "left_out"].includes(key) ? undefined : value,
  );

function assertNoTableIsEmpty(files) {
  const counts = files.flatMap((file) => [
    ...String(run("mdb_stat", "-na", file)).matchAll(/Status of (\w+)\n[^S]*Entries: (\d+)/g),
  ]);
  const filled = new Set(counts.filter(([, , entries]) => entries > 0).map(([, table]) => table));
  assert.ok(filled.has("zones"));
  assert.deepEqual(
    counts.map(([, table]) => table).filter((table) => !filled.has(table)),
    [],
    "contents.mjs must fill these tables",
  );
}

async function record(scene) {
  const broker = await scene.broker();
  const primary = await scene.node({ args: primaryArgs(broker), env: { ...fakeClock(), VOXELD_SECRET: SECRET } });
  const { api } = primary;
  const admin = holding(api, sign({ sub: "backend", exp: Date.UTC(2300) / 1000 }));
  await fillStart(admin);
  const files = { "start.backup": await admin.get("/v1/backup") };

  // An idempotency key belongs to its token's subject, and the tests retry without one.
  primary.env = fakeClock();
  await primary.restart();
  await untilReady(primary);
  const requests = await fillRest(api);
  await sleep(SETTLING_MS);

  const worlds = await worldsOf(primary);
  const answers = { worlds, reads: await readAll(api, readPaths(worlds)), refusals: REFUSALS, exchanges: [] };
  for (const request of requests)
    answers.exchanges.push({ request, answer: withoutWording(await answerTo(api, request)) });
  assert.deepEqual(await worldsOf(primary), worlds, "the exchanges must change nothing");
  const status = await untilPublished(primary);
  files["expected.json"] = JSON.stringify(answers);
  files["journal.json"] = JSON.stringify({ status, stream: await streamOf(await scene.client(broker), status.stream) });
  files["end.backup"] = await api.get("/v1/backup");

  await primary.stop();
  const databases = ["worlds.mdb", "generated.mdb"];
  for (const name of databases) files[name] = readFileSync(join(primary.dataDir, name));
  assertNoTableIsEmpty(databases.map((name) => join(primary.dataDir, name)));
  await succeeds(["verify", "--data", primary.dataDir]);
  return files;
}

run("make", "-j2", "build/voxeld", "build/client.stamp", "build/shims/injector.so", "peers");
assert.equal(await succeeds(["--version"]), "voxeld 1.1.0\n", "only version 1.1.0 may make these files");
const files = {
  ...(await withScene(record)),
  "client.tar": builtClient(),
  "openapi.yaml": readFileSync(join(projectRoot, "openapi.yaml")),
};
const flag = process.argv.includes("--replace") ? "w" : "wx";
for (const [name, bytes] of Object.entries(files))
  writeFileSync(new URL(`${name}.gz`, import.meta.url), gzipSync(bytes, { level: 9 }), { flag });
