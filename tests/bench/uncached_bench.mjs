// Meshes of stored land, from a daemon that has just started. RELEASE_BIN names another build to take turns with.
import assert from "node:assert/strict";
import { interleave, medianOf, note, ratioOf, row, title } from "./support/measure.mjs";
import { chunkBox, MAIN, nodesIn, quadCount, withService } from "./support/service.mjs";

const STORED = chunkBox([-11, -3, -11], [22, 7, 22]);
const MESHED = nodesIn(chunkBox([-10, -2, -10], [20, 5, 20]));

async function meshAll(service) {
  await service.crashAndRestart();
  const before = (await service.metrics()).cpu_seconds_total;
  const meshes = await service.batch(MAIN, { kind: "mesh", nodes: MESHED });
  const seconds = (await service.metrics()).cpu_seconds_total - before;
  return { micros: (1e6 * seconds) / meshes.filter(quadCount).length, bytes: Buffer.concat(meshes) };
}

async function compare(services) {
  for (const service of services) await service.pregenerate(STORED);
  const [ours, other] = await interleave(
    7,
    services.map((service) => () => meshAll(service)),
  );
  title("An uncached mesh over HTTP: the daemon's processor time for each that has quads");
  row("voxeld", medianOf(ours, "micros"), "us");
  if (!other) return;
  assert.ok(ours[0].bytes.equals(other[0].bytes), "the two builds sent different meshes");
  row(process.env.RELEASE_BIN, medianOf(other, "micros"), "us");
  note(`${ratioOf(other, ours, "micros").toFixed(2)} times as fast, with the same bytes`);
}

const { RELEASE_BIN } = process.env;
await withService((ours) =>
  RELEASE_BIN ? withService((other) => compare([ours, other]), [], RELEASE_BIN) : compare([ours]),
);
