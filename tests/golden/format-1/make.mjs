// Made the other files in this folder: a data directory of format 1, and what reading it gave. They are frozen, as
// tests/operations/golden.test.mjs holds every later version to them. A new format gets a folder of its own.
//
// Idempotency keys last for a day, so the clock was set a century ahead, with Debian's faketime:
//   FAKETIME_DONT_FAKE_MONOTONIC=1 faketime -f +100y node tests/golden/format-1/make.mjs
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { archivePaths, fillArchive, keyedEdit, readAll } from "../../operations/support/archive.mjs";
import { scratchFolder, succeeds, withDaemon } from "../../operations/support/process.mjs";

const dataDir = scratchFolder();

function save(name, bytes) {
  writeFileSync(new URL(`${name}.gz`, import.meta.url), gzipSync(bytes, { level: 9 }), { flag: "wx" });
}

await withDaemon({ dataDir }, async ({ api, daemon }) => {
  await fillArchive(api);
  await daemon.stop();
  await succeeds(["compact", "--data", dataDir]);
  for (const name of ["worlds.mdb", "generated.mdb"]) save(name, readFileSync(join(dataDir, name)));

  await daemon.start();
  // How many generated chunks are stored is free to change.
  const worlds = (await api.get("/v1/worlds")).worlds.map(({ stored_chunks, generated_chunks, ...world }) => world);
  const paths = [...(await archivePaths(api)), ...worlds.map(({ name }) => `/v1/worlds/${name}/blocks`)];
  const retry = { request: keyedEdit, receipt: await api.ok(...keyedEdit) };
  save("expected.json", JSON.stringify({ worlds, reads: await readAll(api, paths), retry }));
});
