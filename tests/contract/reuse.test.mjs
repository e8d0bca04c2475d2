// Work that is not done twice: meshes of past revisions, and lists of block types.
import assert from "node:assert/strict";
import { it } from "node:test";
import { readMetrics } from "../operations/support/metrics.mjs";
import { texture } from "../operations/support/samples.mjs";
import { scaled, seed } from "../operations/support/scale.mjs";
import { boxAt, voxelsIn } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite } from "../support/suite.mjs";

const LODS = [0, 1, 2, 3, 4, 5, 6, 7];
/** At each level, one node whose corner is the origin, and one that meets it only there. */
const NODES = LODS.flatMap((lod) => [0, -1].map((at) => [lod, at, at, at]));
const KINDS = [{ kind: "mesh" }, { kind: "mesh", ao: false }, { kind: "chunk" }];

async function blobsAt(world, rev) {
  const blobs = {};
  for (const kind of KINDS) {
    const reply = await world.post("/batch", { ...kind, nodes: NODES, rev });
    for (let index = 0, at = 16; index < NODES.length; index++) {
      const end = at + 32 + reply.readUInt32LE(at + 28);
      blobs[`${Object.values(kind)} of ${NODES[index]} at revision ${rev}`] = reply.subarray(at, end);
      at = end;
    }
  }
  return blobs;
}

/** About a cell of some level, on either side of a face, an edge or a corner of that level's nodes. */
function randomEdit(random, lod) {
  const cell = 2 ** lod;
  const place = () => random.pick([-33, -2, -1, -1, -1, 0, 0, 0, 1, 16, 32]) * cell;
  const side = () => random.pick([1, Math.ceil(cell / 2), cell, cell, cell]);
  return { op: "box", ...boxAt([place(), place(), place()], [side(), side(), side()]), block: random.pick([0, 9, 10]) };
}

await daemonSuite("work that has been done", ({ api, daemon }) => {
  const meshesBuilt = async () => (await readMetrics(api)).voxeld_meshes_built_total;

  it("serves the meshes of a revision that is one behind, but for those that an edit touched", async () => {
    const world = await api.createWorld({ generator: "layers" });
    const nodes = LODS.flatMap((lod) => [...voxelsIn(boxAt([-1, -1, -1], [2, 2, 2]))].map((pos) => [lod, ...pos]));
    await world.fill(boxAt([-9, -9, -9], [20, 20, 20]), "planks");
    const builtOneBehind = async (x, batch = nodes) => {
      const { revision } = await world.set([x, 50, 0], "sand");
      const before = await meshesBuilt();
      await world.post("/batch", { kind: "mesh", nodes: batch, rev: revision - 1 });
      return (await meshesBuilt()) - before;
    };
    assert.ok((await builtOneBehind(90_000)) >= nodes.length / 2);
    for (const x of [90_001, 90_002]) assert.equal(await builtOneBehind(x), 0);
    await world.set([32, 32, 32], "glass");
    assert.equal(await builtOneBehind(90_003, nodes.slice(0, 8)), 1);
  });

  for (const generator of ["layers", "terrain"]) {
    it(`gives each past revision the blobs that it had as the newest, in ${generator} and a fork of it`, async () => {
      const random = new Random(seed + generator.length);
      const parent = await api.createWorld({ generator });
      const history = [];
      const build = async (world, count) => {
        for (let index = 0; index < count; index++) {
          const { revision } = await world.edit([randomEdit(random, index % 8)], { meta: 0 });
          history.push({ world, revision, blobs: await blobsAt(world, revision) });
        }
      };
      await build(parent, scaled(16, 160));
      await build(await parent.fork(9), scaled(8, 80));
      await daemon.restart();
      while (history.length > 0) {
        const [{ world, revision, blobs }] = history.splice(random.int(0, history.length - 1), 1);
        for (const [name, blob] of Object.entries(await blobsAt(world, revision))) {
          assert.ok(blob.equals(blobs[name]), name);
        }
      }
    });
  }

  it("shows in a past mesh an edit that lay just outside its node, at every level", async () => {
    const world = await api.createWorld({ generator: "layers" });
    for (const lod of LODS) {
      const cell = 2 ** lod;
      const mesh = (rev) => world.get(`/meshes/-1/-1/-1?lod=${lod}&rev=${rev}`);
      const { revision } = await world.fill(boxAt([0, 0, -3 * cell], [cell, cell, cell]), "planks");
      const newest = await mesh(revision);
      await world.set([90_000, 50, lod], "sand");
      await daemon.restart();
      assert.ok(!newest.equals(await mesh(revision - 1)), `the edit casts no shade at level ${lod}`);
      assert.ok(newest.equals(await mesh(revision)), `level ${lod}`);
    }
  });

  it("tells those who ask of just the block types that changed, before any diff that needs them", async () => {
    const blocks = Array.from({ length: 300 }, (_, index) => ({ name: `type-${index}` }));
    const [world, source] = [await api.createWorld({ blocks }), await api.createWorld({ blocks: [{ name: "tile" }] })];
    await source.set([0, 0, 0], "tile");
    const [plain, binary, whole] = [await world.socket(), await world.socket(), await world.socket()];
    await plain.subscribe({ blocks: "changed" });
    await binary.subscribe({ blocks: "changed", encoding: "binary" });
    await whole.subscribe({ blocks: "all" });

    const copy = { op: "copy", min: [0, 0, 0], max: [0, 0, 0], to: [0, 0, 0], source: { world: source.info.name } };
    for (const [change, names] of [
      [() => world.ok("PATCH", "/blocks/type-7", { color: "#102030" }), ["type-7"]],
      [() => world.ok("PATCH", "/blocks/type-299", { speed: 2 }), ["type-299"]],
      [() => world.ok("PATCH", "/blocks/stone", { color: "#302010" }), ["stone"]],
      [() => world.post("/blocks", { name: "brick" }), ["brick"]],
      [() => world.ok("PUT", "/textures/moss", texture), []],
      [() => world.edit([copy]), ["tile"]],
    ]) {
      await change();
      const all = (await world.get("/blocks")).blocks;
      const changed = { type: "blocks_changed", blocks: all.filter(({ name }) => names.includes(name)) };
      assert.deepEqual([await plain.take(), await binary.take()], [changed, changed]);
      assert.deepEqual([plain.wasBinary, binary.wasBinary], [false, true]);
      assert.deepEqual(await whole.take(), { type: "blocks", blocks: all });
    }
    assert.equal((await plain.take()).type, "diff");
  });
});
