// What the fixture holds: every table and field that format 2 brought. tests/golden/format-1 has the rest.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import nbt from "prismarine-nbt";
import { texture } from "../../operations/support/samples.mjs";
import { boxQuery } from "../../support/api.mjs";
import { structureFile } from "../../support/minecraft-files.mjs";
import { INDEXED, pngFile, RGB } from "../../support/png-files.mjs";
import { compounds, folderOf, imported, levelFile, regionFiles } from "../../support/saves.mjs";
import { SHAPES } from "../../support/shapes.mjs";
import { prune } from "../../support/suite.mjs";

const SITE = boxQuery({ min: [-16, -16, -16], max: [31, 31, 31] });
const FAR = 2 ** 36 - 1;
const CHEST = [1, 0, 1];
const CENTURY_SECONDS = 100 * 365 * 86400;

const set = (pos, block, data) => ({ op: "set", pos, block, data });
const encoded = (body) => (Buffer.isBuffer(body) ? { base64: body.toString("base64") } : JSON.stringify(body));

/** It is in the first backup, so a follower gets format 2 both by copy and by journal. `api` holds an admin's token. */
export async function fillStart(api) {
  const town = await api.createWorld({ name: "town", generator: "layers" });
  await town.edit([set(CHEST, "planks", { spice: 10, é: [true, null, 0.5] })], { as: "ana" });
  assert.ok((await town.get("/edits")).commits[0].by);
  for (const name of ["Opening", "gone"]) await town.ok("PUT", `/tags/${name}`, {});
  await town.ok("PUT", "/zones/gone", { min: [0, 0, 0], max: [1, 1, 1], writers: [] });
}

/** Fills the worlds, and notes the requests that must be answered alike ever after. */
class Story {
  requests = [];

  constructor(api) {
    this.api = api;
  }

  /** For a request that changes nothing. */
  ask(method, world, path, body, headers) {
    this.requests.push([method, world.prefix + path, body && encoded(body), headers ?? {}]);
  }

  /** Makes a write with an idempotency key, whose stored receipt is asked for later. */
  keyed(world, path, body) {
    const headers = { "Idempotency-Key": `key-${this.requests.length}` };
    this.ask("POST", world, path, body, headers);
    return world.post(path, body, headers);
  }

  /** Data, zones, tags, a spawn, and a revert. */
  async town() {
    const town = this.api.world("town");
    await town.ok("PUT", "/zones/Market", { min: [-9, -9, -9], max: [9, 9, 9], writers: [] });
    await town.ok("PUT", "/zones/plot%20%C3%BC", { min: [0, 0, 0], max: [3, 3, 3], writers: ["ana", "Zoë"] });
    await town.ok("PUT", "/zones/edge", { min: [-FAR, 99, FAR], max: [FAR, 99, FAR], writers: ["ben"] });
    await town.ok("DELETE", "/zones/gone");
    await town.ok("DELETE", "/tags/gone");
    await this.keyed(town, "/edits", { as: "ana", ops: [{ op: "data", pos: CHEST, data: { spice: 9 } }] });
    const signs = [
      set([-1, 0, -1], "wood", "a sign"),
      set([FAR, 0, -FAR], "wood", 7),
      set([2, 0, 2], "wood", "long ".repeat(999)),
    ];
    await town.edit(signs, { actor: "ben", tick: 5 });
    await town.edit([{ op: "data", pos: [2, 0, 2], data: null }, set([-1, 0, -1], "sand")], { actor: "mallory" });
    await this.keyed(town, "/reverts", { select: { actor: "mallory" } });
    await town.ok("PUT", "/tags/Mended", {});
    await town.ok("PATCH", "", { spawn: [-5, 2, 70_000], retention: { max_age_seconds: CENTURY_SECONDS } });
    for (const as of ["Zoë", "ben"]) this.ask("POST", town, "/edits", { as, dry_run: true, ops: [set(CHEST, "sand")] });
  }

  /** Merges of a box and of all, with conflicts, from a revision that is then pruned and from a deleted world. */
  async merges() {
    const trunk = await this.api.createWorld({ name: "trunk", generator: "layers" });
    await trunk.edit([set(CHEST, "planks", 1)]);
    const fork = async (name) => this.api.world((await trunk.post("/forks", { name })).name);
    const [draft, scrap] = [await fork("draft"), await fork("scrap")];
    await trunk.edit([set(CHEST, "planks", 2), set([3, 0, 3], "sand")]);
    await draft.edit([
      set(CHEST, "planks", 3),
      set([3, 0, 3], "snow"),
      set([4, 0, 4], "wood"),
      set([20, 0, 0], "wood", 4),
    ]);
    const box = { min: [-8, -8, -8], max: [8, 8, 8] };
    await this.keyed(trunk, "/merges", { source: { world: "draft" }, ...box, conflicts: "ours" });
    await scrap.edit([set([-3, 0, 0], "gravel", 5)]);
    await trunk.post("/merges", { source: { world: "scrap" } });
    await scrap.ok("DELETE", "");
    for (const block of ["glass", "gravel"]) await draft.edit([set([4, 0, 4], block, block)]);
    await prune(draft, 1);
    // Only the stored merges keep this from finding the settled conflicts again.
    this.ask("POST", trunk, "/merges", { source: { world: "draft" }, dry_run: true });
  }

  /** Forks that inherit their types, from a base that changes one after each. */
  async inheritance() {
    const blocks = Array.from({ length: 33 }, (_, index) => ({ name: `b${index}` }));
    const base = await this.api.createWorld({ name: "base", blocks });
    await base.set([0, 0, 0], "b32");
    await this.keyed(base, "/forks", { name: "heir" });
    await base.ok("PATCH", "/blocks/b7", { color: "#010203" });
    await base.post("/forks", { name: "younger" });
    await base.ok("PATCH", "/blocks/b7", { color: "#040506", meta: { worth: 1 } });
    await this.api.world("heir").ok("PATCH", "/blocks/b8", { speed: 2 });
  }

  /** Every shape and field of a block type, with their meshes, light and rays. */
  async shapes() {
    const families = Object.keys(SHAPES);
    const blocks = [
      ...families.map((shape) => ({ name: shape, shape })),
      {
        name: "lamp",
        boxes: [
          [0.25, 0, 0.25, 0.75, 0.5, 0.75],
          [0, 0.5, 0, 1, 0.625, 0.001],
        ],
        light: 15,
        collides: false,
      },
      ...["opaque", "dim", "clear"].map((filter) => ({ name: filter, light_filter: filter, cutout: true })),
    ];
    const shapes = await this.api.createWorld({ name: "shapes", blocks });
    await shapes.ok("PUT", "/textures/own", texture);
    await this.keyed(shapes, "/blocks", {
      name: "ore",
      size: [0.5, 0.5, 0.5],
      textures: { all: "own" },
      meta: { worth: [1, "ü"] },
    });
    const states = [
      "stairs[facing=east,half=top,shape=inner_left]",
      "fence[north=true,waterlogged=true]",
      "door[open=true]",
      "voxeld:torch[facing=west]",
      "ore",
    ];
    const names = [...blocks.map(({ name }) => name), ...states];
    const placeOf = (index) => [2 * (index % 8), 1, 2 * Math.floor(index / 8)];
    await shapes.edit(names.map((name, index) => set(placeOf(index), name)));
    const torch = placeOf(names.indexOf("torch"));
    const upsideDown = { op: "copy", min: torch, max: torch, to: [0, 9, 0], mirror: "y" };
    assert.ok((await this.keyed(shapes, "/edits", { ops: [upsideDown] })).notes.length > 0);

    this.ask("GET", shapes, "/meshes/0/0/0?format=json");
    for (const chunk of ["0/0/0", "0/-1/0"]) this.ask("GET", shapes, `/light/${chunk}?format=raw`);
    const rays = names.map((_, index) => placeOf(index)).flatMap(([x, , z]) => [x + 0.5, 4, z + 0.375, 0, -1, 0, 8]);
    const numbers = Float64Array.of(...rays, -4, 1.25, 0.5, 4, 1.25, 0.5, -1);
    const blob = Buffer.concat(
      [Uint32Array.of(1, numbers.length / 7), numbers].map((part) => Buffer.from(part.buffer)),
    );
    this.ask("POST", shapes, "/raycasts", blob, { "Content-Type": "application/vnd.voxeld.rays" });
  }

  /** A heightmap is stored as it came and decoded at each start, so there is one of each sort of PNG. */
  async lands() {
    const size = { width: 9, height: 7 };
    const height = (x, z) => (x * x * 5 + z * 23) % 256;
    const greys = { PLTE: [0, 70, 140, 255].flatMap((grey) => [grey, grey, grey]) };
    const pictures = {
      "16-bits": pngFile({ ...size, bits: 16, interlaced: true }, (x, z) => [251 * height(x, z)]),
      "4-bits": pngFile({ ...size, bits: 4 }, (x, z) => [height(x, z) >> 4]),
      rgb: pngFile({ ...size, type: RGB }, (x, z) => Array(3).fill(height(x, z))),
      indexed: pngFile({ ...size, bits: 2, type: INDEXED, chunks: greys }, (x, z) => [height(x, z) >> 6]),
    };
    const blocks = [{ name: "rust" }, { name: "spice" }];
    const own = {
      palette: { grass: "rust", dirt: "sand" },
      veins: [
        { block: "spice", in: "stone", above: -12, below: -2, amount: 12.5 },
        { block: "air", in: "stone" },
      ],
    };
    for (const [name, file] of Object.entries(pictures)) {
      const { id } = await this.api.post("/v1/heightmaps", file);
      const params = { heightmap: id, low: -6.5, high: 20, scale: 3.25, sea_level: 2, ...(name === "rgb" && own) };
      await this.api.createWorld({ name, generator: "heightmap", params, ...(name === "rgb" && { blocks }) });
    }
    await this.api.world("rgb").fill({ min: [2, -4, 2], max: [9, 30, 9] }, "spice");

    // Covers: land that is built on, dug into and hollowed under its surface.
    const dune = await this.api.createWorld({ name: "dune", generator: "terrain", seed: 5, blocks, params: own });
    await dune.fill({ min: [0, 0, 0], max: [15, 47, 11] }, "planks");
    await dune.edit([
      { op: "box", min: [16, -8, 0], max: [31, 63, 31], block: "air" },
      { op: "sphere", center: [8, -20, 8], radius: 7, block: "air" },
    ]);
  }

  /** A save, with the pack that the command made of it, and a structure. */
  async minecraft() {
    const states = ["stone", "oak_stairs[facing=west,half=top]", "chest[facing=south]", "water[level=0]", "air"];
    const blockAt = (x, y, z) => `minecraft:${states[y < 2 ? 0 : y === 2 ? (x + 2 * z + 99) % 5 : 4]}`;
    const items = compounds([{ Slot: nbt.byte(0), id: nbt.string("minecraft:egg"), count: nbt.int(16) }]);
    const blockEntities = [{ pos: [3, 2, 0], id: nbt.string("minecraft:chest"), Items: items }];
    assert.match(blockAt(3, 2, 0), /chest/);
    const save = folderOf({ ...levelFile([4, 3, 4]), ...regionFiles([{ at: [0, 0], blockAt, blockEntities }]) });
    const packs = await importsDuring(this.api, (url) =>
      imported(url, save, "home", "--min", "0,0,0", "--max", "15,31,15"),
    );
    assert.equal(packs.length, 1);
    const [{ query, body }] = packs;
    const [home, blank] = [this.api.world("home"), await this.api.createWorld({ name: "blank" })];
    // It must still unpack to just what `home` holds.
    for (const world of [home, blank]) this.ask("POST", world, `/imports?${query}&dry_run=true`, body);
    const bell = structureFile([2, 1, 1], [[[1, 0, 0], "mod:bell[rung=true]", { id: nbt.string("mod:bell") }]]);
    await this.keyed(home, "/imports?at=20,5,0&meta=bell", bell);
    this.ask("GET", home, "/light/0/0/0?format=raw");
    // Nothing else shows a type's data version.
    for (const pos of ["0,0,0", "20,5,0"]) this.ask("GET", home, `/region?min=${pos}&max=${pos}&format=schem`);
  }
}

/** The query and body of each import that `work(url)` sends. */
async function importsDuring(api, work) {
  const imports = [];
  const relay = createServer(async (request, response) => {
    const body = await buffer(request);
    const [, query] = request.url.split("/imports?");
    if (query) imports.push({ query, body });
    const { status, headers, bytes } = await api.send(request.method, request.url, body.length ? body : undefined);
    response.writeHead(status, { "Content-Type": headers.get("content-type") }).end(bytes);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  await work(`http://127.0.0.1:${relay.address().port}`).finally(() => relay.close());
  return imports;
}

/** Gives the requests of `exchanges`. */
export async function fillRest(api) {
  const story = new Story(api);
  for (const part of ["town", "merges", "inheritance", "shapes", "lands", "minecraft"]) await story[part]();
  return story.requests;
}

export const REFUSALS = {
  "/v1/worlds/scrap": "world_not_found",
  "/v1/worlds/draft/data?rev=2": "pruned",
  "/v1/worlds/town/tags/gone": "not_found",
  "/v1/worlds/town/zones/gone": "not_found",
};

export function readPaths(worlds) {
  const everyRevision = ({ revision, oldest_revision: oldest }, read) =>
    Array.from({ length: revision - oldest + 1 }, (_, index) => `${read}rev=${oldest + index}`);
  const own = {
    town: [
      "/zones",
      "/zones/MARKET",
      "/tags",
      "/revision?tag=opening",
      "/changes?from=1",
      `/voxels/${CHEST.join("/")}`,
    ],
    trunk: ["/changes?from_world=draft&from=4"],
    base: ["/blocks/b7"],
    heir: ["/blocks"],
    younger: ["/blocks/b7", "/blocks/b8"],
    shapes: ["/blocks", "/textures/own"],
    home: ["/blocks"],
    dune: [1, 2, 3, 4, 5, 6, 7].flatMap((lod) => [0, -1].map((y) => `/chunks/0/${y}/0?lod=${lod}&format=raw`)),
  };
  return worlds.flatMap((world) =>
    [
      ...everyRevision(world, `/region?${SITE}&`),
      ...(["town", "trunk", "draft", "home"].includes(world.name) ? everyRevision(world, "/data?") : []),
      ...(world.revision > 0 ? ["/edits"] : []),
      ...(own[world.name] ?? []),
    ].map((read) => `/v1/worlds/${world.name}${read}`),
  );
}
