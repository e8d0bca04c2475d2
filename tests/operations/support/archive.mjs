// A small data directory with something in every table, and a way to read all of it back.
import { createHash } from "node:crypto";
import { boxQuery } from "../../support/api.mjs";
import { prune } from "../../support/suite.mjs";
import { texture } from "./samples.mjs";

const SITE = { min: [-32, -32, -32], max: [31, 31, 31] };
const FAR = 2 ** 36 - 1;

/** The arguments of `Api.send()` for an edit that the archive has the answer to. */
export const keyedEdit = [
  "POST",
  "/v1/worlds/mine/edits",
  '{"ops":[{"op":"set","pos":[5,5,5],"block":"gold_ore"}]}',
  { "Idempotency-Key": "kept" },
];

async function fillMine(api) {
  const layers = [
    { block: "shale", below: -8 },
    { block: "stone", below: 4 },
  ];
  const settings = { generator: "layers", seed: 7, voxel_size: 0.1, position: [10, -2.5, 0], params: { layers } };
  const bounds = { min: [-99, -99, -99], max: [99, 99, 99] };
  const mine = await api.createWorld({ name: "mine", ...settings, bounds, blocks: [{ name: "shale" }] });
  await mine.post("/blocks", { name: "Ziegel ü", size: [1, 0.5, 1], opacity: 0.5, textures: { "+y": "brick" } });
  await mine.ok("PATCH", "/blocks/stone", { color: "#123456", speed: 1.5 });
  await mine.ok("PUT", "/textures/brick", texture);
  for (let tick = 1; tick <= 4; tick++) {
    const cut = { op: "cylinder", from: [tick * 9 - 30, 0, 0], to: [tick * 9 - 20, -2, 1], radius: 6, block: "air" };
    await mine.edit([cut], { actor: `rig-${tick % 2}`, tick: tick * 10, label: "cut", meta: { boom: tick / 2 } });
  }
  await api.ok(...keyedEdit);
  await mine.edit([], { meta: "only a note" });
  await mine.post("/reverts", { select: { actor: "rig-1" } });

  const branch = api.world((await mine.post("/forks", { name: "branch", rev: 3 })).name);
  await branch.fill({ min: [-3, 0, -3], max: [3, 9, 3] }, "Ziegel ü");
  const twig = api.world((await branch.post("/forks", { name: "twig" })).name);
  await twig.set([0, 0, 0], "water");
  await branch.ok("DELETE", "");
}

/** Pruned from under a fork, with ids past one byte and a chunk that is too noisy for a diff. */
async function fillPruned(api) {
  const blocks = Array.from({ length: 250 }, (_, index) => ({ name: `b${index}` }));
  const pruned = await api.createWorld({ name: "pruned", blocks });
  const stripes = Uint16Array.from({ length: 8 * 32 * 32 }, (_, index) => 250 + (index % 11));
  await pruned.ok("PUT", `/region?${boxQuery({ min: [0, 0, 0], max: [7, 31, 31] })}`, stripes);
  for (let x = 0; x < 8; x++) await pruned.fill({ min: [-x, -1, 0], max: [x, 0, x] }, `b${240 + x}`);
  await pruned.post("/forks", { name: "pinned", rev: 2 });
  await prune(pruned, 3);
  await pruned.ok("PATCH", "", { retention: { max_revisions: 100 } });
}

export async function fillArchive(api) {
  await fillMine(api);
  await fillPruned(api);
  const main = api.world("main");
  await main.edit([{ op: "sphere", center: [0, -20, 0], radius: 11, block: "glass" }]);
  await main.fill({ min: [0, 0, 0], max: [63, 63, 63] }, "planks");
  await main.set([FAR, -FAR, FAR], "wood");
  const caves = await api.createWorld({ name: "caves", generator: "density", seed: -3 });
  await caves.fill({ min: [-4, -4, -4], max: [3, 3, 3] }, "sand");
}

/** The paths of reads that together show all that the archive's worlds hold, at every revision that they keep. */
export async function archivePaths(api) {
  const paths = [`/v1/worlds/main/voxels/${FAR}/${-FAR}/${FAR}`, "/v1/worlds/twig/textures/brick"];
  paths.push("/v1/worlds/mine/textures/brick", "/v1/worlds/mine/revision?tick=25");
  for (const { name, revision, oldest_revision: oldest } of (await api.get("/v1/worlds")).worlds) {
    const reads = ["/edits", `/changes?from=${oldest}&runs=false`];
    for (let rev = oldest; rev <= revision; rev++) {
      reads.push(`/region?${boxQuery(SITE)}&rev=${rev}`, `/summary?${boxQuery(SITE)}&rev=${rev}`);
      reads.push(...[1, 3, 5].map((lod) => `/chunks/0/0/0?lod=${lod}&format=raw&rev=${rev}`));
    }
    paths.push(...reads.map((read) => `/v1/worlds/${name}${read}`));
  }
  return paths;
}

export function digest(bytes) {
  return createHash("sha256").update(bytes).digest("hex").slice(0, 16);
}

/** By path: the JSON, or else a digest of the bytes. */
export async function readAll(api, paths) {
  const found = {};
  for (const path of paths) {
    const value = await api.get(path);
    found[path] = Buffer.isBuffer(value) ? digest(value) : value;
  }
  return found;
}
