// Made journal.json.gz and the two backups, with the binary of version 1.0.0: all that a primary published, the backup
// that a follower would start from, one from the end, and what the primary answered then. They are frozen, as are
// openapi.yaml.gz and client.tar.gz (the client's package.json and dist), which are that version's too.
//
// Idempotency keys last for a day, so the primary's second run is a century ahead, with Debian's libfaketime:
//   VOXELD_BIN=... node tests/golden/format-1/make-journal.mjs /usr/lib/*/faketime/libfaketimeMT.so.1
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { noisyImage, npyFile, writeNoise } from "../../cluster/support/contents.mjs";
import { untilPublished } from "../../cluster/support/nodes.mjs";
import { worldsOf } from "../../cluster/support/sameness.mjs";
import { withScene } from "../../cluster/support/scene.mjs";
import { archivePaths, fillArchive, keyedEdit, readAll } from "../../operations/support/archive.mjs";
import { eventually } from "../../support/suite.mjs";

/** Longer than the daemon's pause between passes that free pruned rows, unused pictures and old keys. */
const SETTLING_MS = 4000;

function save(name, bytes) {
  writeFileSync(new URL(`${name}.gz`, import.meta.url), gzipSync(bytes, { level: 9 }), { flag: "wx" });
}

async function fillStart(api) {
  for (const name of ["early", "doomed", "aged"]) {
    const world = await api.createWorld({ name, generator: "layers" });
    await world.ok("PUT", "/textures/old", noisyImage(name.length, 4));
    await world.post("/edits", { ops: [{ op: "set", pos: [0, 0, 0], block: "sand" }] }, { "Idempotency-Key": "old" });
  }
}

/** What the archive lacks: the other kinds of edit, an entry of several messages, and rows that are freed. */
async function fillRest(api) {
  const early = api.world("early");
  const box = { min: [-4, -4, -4], max: [4, 4, 4] };
  await early.ok("PUT", "/voxels/1/2/3", { block: "wood", actor: "ana" });
  await early.edit([{ op: "box", ...box, block: "glass", hollow: true, only: ["air"] }]);
  await early.edit([{ op: "copy", ...box, to: [10, 0, 0], rotate: 90, mirror: "x" }]);
  await early.edit([{ op: "copy", ...box, to: [-20, 0, 0], source: { world: "twig" } }]);
  await early.post("/imports?at=3,20,3", npyFile([2, 2, 2], Uint16Array.of(1, 2, 3, 4, 5, 6, 7, 8)));
  const socket = await early.socket();
  socket.send({ type: "edit", idempotency_key: "live", ops: [{ op: "set", pos: [9, 9, 9], block: "snow" }] });
  await socket.expect("receipt");
  socket.close();
  await writeNoise(early, 1, 40);
  await early.ok("PUT", "/textures/old", noisyImage(9, 4));
  await api.world("doomed").ok("DELETE", "");
  await api.createWorld({ name: "doomed" });

  const aged = api.world("aged");
  for (const block of ["wood", "glass"]) await aged.set([0, 0, 0], block);
  await aged.ok("PATCH", "", { retention: { max_age_seconds: 0.001 } });
  await eventually(async () => (await aged.get("")).oldest_revision === 3);
}

await withScene(async (scene) => {
  const broker = await scene.broker({ max_payload: 32_768 });
  const primary = await scene.primary(broker);
  const { api } = primary;
  await fillStart(api);
  const startBackup = await api.get("/v1/backup");

  primary.env = { LD_PRELOAD: process.argv[2], FAKETIME: "+100y", FAKETIME_DONT_FAKE_MONOTONIC: "1" };
  await primary.restart();
  await fillArchive(api);
  await fillRest(api);
  await sleep(SETTLING_MS);
  const status = await untilPublished(primary);

  const { streams } = await (await scene.client(broker)).jetstreamManager();
  const { config, state } = await streams.info(status.stream);
  const messages = [];
  for (let seq = state.first_seq; seq <= state.last_seq; seq++) {
    const { subject, header, data } = await streams.getMessage(status.stream, { seq });
    const headers = Object.fromEntries(header.keys().map((name) => [name, header.get(name)]));
    messages.push({ subject, headers, base64: Buffer.from(data).toString("base64") });
  }
  const worlds = await worldsOf(primary);
  const paths = [...(await archivePaths(api)), ...worlds.map(({ name }) => `/v1/worlds/${name}/blocks`)];
  const reads = await readAll(api, [...paths, "/v1/worlds/early/textures/old", "/v1/worlds/aged/textures/old"]);
  const retry = { request: keyedEdit, receipt: await api.ok(...keyedEdit) };
  const stream = { name: config.name, subjects: config.subjects, messages };
  save("journal.json", JSON.stringify({ status, stream, worlds, reads, retry }));
  save("start.backup", startBackup);
  save("end.backup", await api.get("/v1/backup"));
});
