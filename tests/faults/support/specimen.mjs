// The data directory that is copied and damaged, with the answers that it gives while it is intact.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digest, fillArchive } from "../../operations/support/archive.mjs";
import { scratchFolder, withDaemon } from "../../operations/support/process.mjs";
import { boxQuery } from "../../support/api.mjs";
import { exchange } from "../../support/exchange.mjs";
import { voxelsIn } from "../../support/model.mjs";
import { pngFile } from "../../support/png-files.mjs";
import { Random } from "../../support/random.mjs";
import { partsOf } from "./pages.mjs";

/** In the order of their making, which numbers them from 1: each world that is left, and the forks that rest on it. */
const FAMILIES = [
  ["main"],
  ["mine", "twig"],
  ["twig"],
  ["twig"],
  ["pruned", "pinned"],
  ["pinned"],
  ["caves"],
  ["pit"],
  ["keep", "annex"],
  ["annex"],
];
const TABLES_BY_WORLD =
  "worlds heads blocks textures versions marks log ticks answers former_blocks tags data zones".split(" ");
const YARD = { min: [-32, -32, -32], max: [31, 31, 31] };
const indexOfWorld = (key) => key[0] - 0x81;

const around = (lod, most) => [...voxelsIn({ min: [-1, -1, -1], max: [most, most, most] })].map((pos) => [lod, ...pos]);
const NODES = { voxels: around(0, 1), coarse: [2, 3, 4, 5, 6, 7].flatMap((lod) => around(lod, 0)) };

/** Enough for branch pages and overflow pages, and a last commit whose loss would show. */
async function fillPit(api) {
  const random = new Random(1);
  const pit = await api.createWorld({
    name: "pit",
    generator: "layers",
    params: { layers: [{ block: "stone", below: 0 }] },
  });
  const noise = Uint16Array.from({ length: 32 * 32 * 12 }, () => random.int(0, 13));
  await pit.ok("PUT", `/region?${boxQuery({ min: [0, 0, 0], max: [31, 31, 11] })}`, noise);
  for (let tick = 1; tick <= 12; tick++) {
    const center = [0, 0, 0].map(() => random.int(-15, 40));
    const ops = [{ op: "sphere", center, radius: random.int(5, 16), block: random.pick(["air", "gold_ore", "sand"]) }];
    await pit.edit(ops, { tick, meta: "note ".repeat(tick === 6 ? 700 : 90) });
  }
}

/** Has a row in each table of format 2. */
async function fillKeep(api) {
  const slope = pngFile({ width: 24, height: 24 }, (x, z) => 5 * (x + z));
  const params = { heightmap: (await api.post("/v1/heightmaps", slope)).id, low: -8, high: 8 };
  const blocks = Array.from({ length: 40 }, (_, index) => ({ name: `b${index}` }));
  const keep = await api.createWorld({ name: "keep", generator: "heightmap", params, blocks });
  const store = (world, x, data, tick) => world.edit([{ op: "set", pos: [x, 9, 0], block: "b1", data }], { tick });
  await store(keep, 0, { spice: 1 }, 11);
  await store(keep, 0, { spice: 2 });
  await keep.post("/forks", { name: "annex" });
  await keep.ok("PATCH", "/blocks/b1", { color: "#123456" });
  await store(api.world("annex"), 1, "plans");
  await keep.post("/merges", { source: { world: "annex" } });
  for (const name of ["first", "second"]) {
    await keep.ok("PUT", `/tags/${name}`, { rev: 1 });
    await keep.ok("PUT", `/zones/${name}`, { ...YARD, writers: [name] });
  }
}

/** The blobs without their ETags, which depend on the world's id. */
function blobsOf(batch) {
  const blobs = [];
  for (let at = 16; at < batch.length; at += blobs.at(-1).length + 28) {
    blobs.push(batch.subarray(at + 28, at + 32 + batch.readUInt32LE(at + 28)));
  }
  return Buffer.concat(blobs);
}

/** The spawn is a hint, which falls back on the generator's where the voxels cannot be read. */
function settingsOf({ id, parent, spawn, generated_chunks, stored_chunks, ...settings }) {
  return { ...settings, parent: parent && [parent.name, parent.revision] };
}

/** A read with a `rev` shows that revision alone. `shows` gives what counts in its reply. */
function readsOf({ name, revision, oldest_revision: oldest }) {
  const batch = (what, kind, nodes, rev) => ({
    what: `${what} at ${rev}`,
    rev,
    isOfVoxels: kind === "chunk",
    path: "/batch",
    body: JSON.stringify({ kind, nodes, rev }),
    shows: blobsOf,
  });
  const reads = [
    { path: "", shows: (bytes) => JSON.stringify(settingsOf(JSON.parse(bytes))) },
    { path: "/blocks", shows: (bytes) => JSON.stringify(JSON.parse(bytes).blocks) },
    batch("meshes", "mesh", [...around(0, 0), ...around(3, 0)], revision),
  ];
  if (oldest === 0) reads.push({ path: "/revision?tick=11" });
  if (name === "mine" || name === "twig") reads.push({ path: "/textures/brick" });
  if (name === "keep") reads.push({ path: "/tags" }, { path: "/zones" });
  for (let rev = oldest; rev <= revision; rev++) {
    if (name === "keep" || name === "annex") reads.push({ rev, path: `/data?${boxQuery(YARD)}&rev=${rev}` });
    reads.push(...Object.entries(NODES).map(([what, nodes]) => batch(what, "chunk", nodes, rev)));
    if (rev === oldest) continue;
    const shows = (bytes) => JSON.stringify(JSON.parse(bytes).commits);
    reads.push({ rev, path: `/edits?after=${rev - 1}&until=${rev}`, shows });
  }
  return reads.map((read) => ({
    ...read,
    world: name,
    isOfNewest: read.rev === revision,
    what: `${name} ${read.what ?? read.path}`,
  }));
}

/** `{status, problem}`, or for a 200 `{status, content}`. */
export async function ask(url, { world, path, body, shows = (bytes) => bytes }) {
  const headers = { "accept-encoding": "identity" };
  const { status, bytes } = await exchange(body ? "POST" : "GET", `${url}/v1/worlds/${world}${path}`, headers, body);
  return status === 200 ? { status, content: digest(shows(bytes)) } : { status, problem: JSON.parse(bytes) };
}

export async function makeSpecimen() {
  const dataDir = scratchFolder();
  const specimen = await withDaemon({ dataDir }, async ({ api, daemon }) => {
    await fillArchive(api);
    await fillPit(api);
    await fillKeep(api);
    const { worlds } = await api.get("/v1/worlds");
    const reads = worlds.flatMap(readsOf);
    for (const read of reads) read.content = (await ask(daemon.url, read)).content ?? assert.fail(read.what);
    return { worlds, reads };
  });
  const load = (name) => {
    const bytes = readFileSync(join(dataDir, name));
    return [name, { bytes, parts: partsOf(bytes) }];
  };
  return { ...specimen, files: Object.fromEntries(["worlds.mdb", "generated.mdb"].map(load)) };
}

/** The names of the worlds that damage to this part of worlds.mdb may cost something. */
export function worldsOn({ table, keys }) {
  if (table === "(free list)" || table === "merges") return [];
  if (table === "heightmaps") return FAMILIES[8];
  if (table === "pictures") return FAMILIES[1];
  if (!TABLES_BY_WORLD.includes(table)) return FAMILIES.flat();
  return keys.flatMap((key) => FAMILIES[indexOfWorld(key)]);
}

/** Those, and the worlds whose reads may land beside this value: a read checks the rows on both sides. */
export function worldsNear({ files }, part) {
  if (!TABLES_BY_WORLD.includes(part.table)) return FAMILIES.flat();
  const { parts } = files["worlds.mdb"];
  const keys = parts
    .filter(({ kind, table }) => kind === "leaf key" && table === part.table)
    .map(({ keys }) => keys[0]);
  const at = keys.indexOf(part.keys[0]);
  const [before, after] = [keys[at - 1], keys[at + 1]];
  return FAMILIES.slice(before && indexOfWorld(before), after && indexOfWorld(after) + 1).flat();
}
