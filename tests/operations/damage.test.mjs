// Data directories that are damaged, too new or in use. Values are changed with LMDB's own tools.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Random } from "../support/random.mjs";
import { archivePaths, digest, fillArchive, keyedEdit, readAll } from "./support/archive.mjs";
import { fails, scratchFolder, succeeds, withDaemon } from "./support/process.mjs";
import { patience, scaled, seed } from "./support/scale.mjs";

const random = new Random(seed);
const intactDir = scratchFolder();
const intact = await withDaemon({ dataDir: intactDir }, async ({ api }) => {
  await fillArchive(api);
  return readAll(api, await archivePaths(api));
});

function copyOfIntact() {
  const dataDir = scratchFolder();
  cpSync(intactDir, dataDir, { recursive: true });
  return { dataDir, worlds: join(dataDir, "worlds.mdb"), generated: join(dataDir, "generated.mdb") };
}

/** Pairs of a key and a value, in hex. */
function entriesOf(file, table) {
  const dump = execFileSync("mdb_dump", ["-n", "-s", table, file], { encoding: "utf8", maxBuffer: 1 << 28 });
  return [...dump.matchAll(/^ (\w+)\n (\w+)$/gm)].map(([, key, value]) => [key, value]);
}

function store(file, table, entries) {
  const lines = entries.flat().map((hex) => ` ${hex}\n`);
  const input = `VERSION=3\nformat=bytevalue\ntype=btree\nHEADER=END\n${lines.join("")}DATA=END\n`;
  execFileSync("mdb_load", ["-n", "-s", table, file], { input });
}

function withFlippedBit([key, value]) {
  const bytes = Buffer.from(value, "hex");
  bytes[random.int(0, bytes.length - 1)] ^= 1 << random.int(0, 7);
  return [key, bytes.toString("hex")];
}

const serve = (dataDir) => ["serve", "--data", dataDir, "--listen", "127.0.0.1:0"];

/** Every read gives what it gave before, or an error about this table. */
async function assertRightOrRefused(api, cause) {
  for (const [path, expected] of Object.entries(intact)) {
    const { status, json, bytes } = await api.send("GET", path);
    if (status === 200) assert.deepEqual(json ?? digest(bytes), expected, path);
    else assert.match(`${json.code}: ${json.detail}`, new RegExp(`^damaged: .*${cause.source}`), path);
  }
  const { status, json } = await api.send(...keyedEdit);
  assert.ok(status === 200 ? json.revision === 5 : json.code === "damaged", "a retry was applied again");
}

describe("a damaged value", patience, () => {
  const TABLES = "meta worlds heads blocks textures pictures versions marks log ticks answers".split(" ");

  it("is not found in an intact directory", () => succeeds(["verify", "--data", intactDir]));

  for (const table of TABLES) {
    it(`in ${table} is named by verify, and never served`, async () => {
      const cause = new RegExp(`table ${table}`);
      for (let round = 0; round < scaled(1, 25); round++) {
        const { dataDir, worlds } = copyOfIntact();
        store(worlds, table, [withFlippedBit(random.pick(entriesOf(worlds, table)))]);
        await fails(cause, ["verify", "--data", dataDir]);
        await withDaemon({ dataDir }, ({ api }) => assertRightOrRefused(api, cause)).catch((error) => {
          if (!/ended with 1 before serving/.test(error.message)) throw error;
          assert.match(error.message, cause);
        });
      }
    });
  }

  it("names its chunk and world, blocks edits on top of it, and leaves the rest in service", () => {
    const { dataDir, worlds } = copyOfIntact();
    // The first world's voxels, in the chunk at x = 0, z = 0, y = -1.
    store(
      worlds,
      "versions",
      entriesOf(worlds, "versions")
        .filter(([key]) => key.startsWith("818080807f"))
        .map(withFlippedBit),
    );
    return withDaemon({ dataDir }, async ({ api, daemon }) => {
      const main = api.world("main");
      for (const path of ["/voxels/1/-20/1", "/chunks/0/-1/0", "/meshes/0/-1/0", "/summary?min=0,-9,0&max=9,9,9"]) {
        assert.match((await main.refused("damaged", "GET", path)).detail, /chunk \(0, -1, 0\).*"main".*checksum/);
      }
      await main.refused("damaged", "PUT", "/voxels/1/-20/1", { block: "sand" });
      assert.equal(await main.blockAt([-1, -20, -1]), "glass");
      await main.set([900, 900, 900], "sand");
      assert.match(daemon.log, /error .*chunk \(0, -1, 0\)/);
    });
  });
});

/** A directory whose second world has one commit, which fills the chunk at the origin. */
async function withOneChunkOf(block) {
  const dataDir = scratchFolder();
  await withDaemon({ dataDir }, async ({ api }) => {
    await (await api.createWorld({ name: "vault" })).fill({ min: [0, 0, 0], max: [31, 31, 31] }, block);
  });
  return { dataDir, worlds: join(dataDir, "worlds.mdb") };
}

describe("a flipped bit in a key", patience, () => {
  it("does not make gold ore read as air", async () => {
    const { dataDir, worlds } = await withOneChunkOf("gold_ore");
    const sound = readFileSync(worlds);
    const [key, value] = entriesOf(worlds, "versions")[0].map((hex) => Buffer.from(hex, "hex"));
    assert.equal(key.toString("hex"), "828080808081");
    const at = sound.indexOf(Buffer.concat([key, value]));
    for (let bit = 0; bit < key.length * 8; bit += scaled(9, 1)) {
      const bytes = Buffer.from(sound);
      bytes[at + (bit >> 3)] ^= 1 << (bit & 7);
      writeFileSync(worlds, bytes);
      await withDaemon({ dataDir }, ({ api }) => api.world("vault").refused("damaged", "GET", "/voxels/1/1/1?rev=1"));
    }
  });
});

describe("verify", patience, () => {
  it("goes on past a world that cannot be opened, and names the next one's fault", async () => {
    const { dataDir, worlds } = copyOfIntact();
    store(worlds, "worlds", [withFlippedBit(entriesOf(worlds, "worlds")[0])]);
    store(worlds, "versions", [withFlippedBit(entriesOf(worlds, "versions").find(([key]) => key.startsWith("8780")))]);
    await fails(/table worlds.*"caves"/s, ["verify", "--data", dataDir]);
  });

  it("notices covers that pass their checksums but do not match the voxels, and salvage rebuilds them", async () => {
    const [{ dataDir, worlds }, other] = [await withOneChunkOf("gold_ore"), await withOneChunkOf("sand")];
    const farNode = () => withDaemon({ dataDir }, ({ api }) => api.get("/v1/worlds/vault/chunks/0/0/0?lod=4"));
    const sound = await farNode();
    const covers = entriesOf(other.worlds, "versions").filter(([key]) => !key.startsWith("8280"));
    store(worlds, "versions", covers);
    assert.notDeepEqual(await farNode(), sound);
    await fails(/cover/, ["verify", "--data", dataDir]);
    await succeeds(["salvage", "--data", dataDir]);
    await succeeds(["verify", "--data", dataDir]);
    assert.deepEqual(await farNode(), sound);
  });
});

describe("generated chunks are made again", patience, () => {
  const DAMAGE = {
    "if each is damaged": (file) => {
      const entries = entriesOf(file, "generated");
      assert.ok(entries.length > 8);
      store(file, "generated", entries.map(withFlippedBit));
    },
    "if their file is truncated": (file) => truncateSync(file, statSync(file).size / 2),
    "if their file is emptied": (file) => truncateSync(file),
    "if their file is something else": (file) => writeFileSync(file, "no database ".repeat(9999)),
  };
  for (const [name, damage] of Object.entries(DAMAGE)) {
    it(name, () => {
      const { dataDir, generated } = copyOfIntact();
      damage(generated);
      return withDaemon({ dataDir }, async ({ api }) =>
        assert.deepEqual(await readAll(api, Object.keys(intact)), intact),
      );
    });
  }
});

describe("a directory is refused, with the cause, and left as it is", patience, () => {
  const FORMAT_200_WITH_CHECKSUM = "c2415382c8";
  const DAMAGE = [
    ["of a newer format", /format 200.*newer/, (file) => store(file, "meta", [["80", FORMAT_200_WITH_CHECKSUM]])],
    ["with a truncated file", /worlds\.mdb.*truncated/, (file) => truncateSync(file, statSync(file).size / 2)],
    ["with only the start of its file", /worlds\.mdb.*(truncated|damaged)/, (file) => truncateSync(file, 100)],
    ["with an emptied file", /worlds\.mdb.*empty/, (file) => truncateSync(file)],
    ["with a file of something else", /worlds\.mdb.*damaged/, (file) => writeFileSync(file, "text ".repeat(9999))],
  ];
  for (const [name, cause, damage] of DAMAGE) {
    it(name, async () => {
      const { dataDir, worlds } = copyOfIntact();
      damage(worlds);
      const before = readFileSync(worlds);
      await fails(cause, serve(dataDir));
      await fails(cause, ["verify", "--data", dataDir]);
      await fails(cause, ["compact", "--data", dataDir]);
      assert.ok(readFileSync(worlds).equals(before));
    });
  }

  it("that another daemon is serving", () =>
    withDaemon({}, async ({ api, daemon }) => {
      await fails(/in use by another voxeld/, serve(daemon.dataDir));
      await fails(/in use by another voxeld/, ["compact", "--data", daemon.dataDir]);
      assert.equal((await api.world("main").set([0, 900, 0], "sand")).revision, 1);
    }));
});
