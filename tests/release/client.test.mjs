// The client of each release, as it was built then, against today's daemon.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { load } from "js-yaml";
import { scratchFolder } from "../operations/support/process.mjs";
import { idsOf } from "../support/api.mjs";
import { findOperation } from "../support/contract.mjs";
import { projectRoot } from "../support/daemon.mjs";
import { assertHolds, fixture, RELEASES } from "../support/golden.mjs";
import { assertSameIds, boxAt, ID } from "../support/model.mjs";
import { daemonSuite, eventually } from "../support/suite.mjs";
import { operationsOf } from "./support/losses.mjs";
import { defineTestsSince110 } from "./support/since-1.1.0.mjs";

const BOX = boxAt([-2, -2, -2], [4, 4, 4]);
const TOP = [1, -1, 1];
const textOf = ({ bytes }, from, to) => Buffer.from(bytes).toString("latin1", from, to);

function unpackedClient(format) {
  const folder = scratchFolder();
  execFileSync("tar", ["-xC", folder], { input: fixture("client.tar", format) });
  symlinkSync(join(projectRoot, "web-viewer/client/node_modules"), join(folder, "node_modules"));
  return import(join(folder, "dist/index.js"));
}

function defineTests({ api, daemon }, format, library) {
  const { Client, chunkOf, quadAt, Region } = library;
  const called = new Set(["live"]);
  const client = new Client(daemon.url, {
    fetch(url, init) {
      called.add(findOperation(init.method, url).operationId);
      return fetch(url, init);
    },
  });
  const create = async (name) => client.world((await client.createWorld({ name, generator: "layers" })).id);

  it("manages worlds, block types and jobs", async () => {
    const world = await create("managed");
    assert.equal((await world.update({ retention: { max_revisions: 5 } })).retention.max_revisions, 5);
    const { id } = await world.addBlock({ name: "slab" });
    await world.updateBlock("slab", { speed: 2 });
    assert.deepEqual([(await world.blocks())[id].speed, (await world.block(id)).name], [2, "slab"]);
    const png = await world.texture("planks");
    assert.equal((await world.putTexture("oak", png)).bytes, png.length);
    await world.delete();
    await assert.rejects(world.info(), { name: "VoxeldError", status: 404, code: "world_not_found" });
    assertHolds(await client.allWorlds(), [{ name: "main" }], "worlds");

    const job = await client.startJob({ type: "pregenerate", world: "main", min: [0, 0, 0], max: [63, 0, 0] });
    assert.equal((await client.waitForJob(job.id, { intervalMs: 10 })).done, 2);
    assert.equal((await client.cancelJob(job.id)).state, "done");
  });

  it("decodes chunks and meshes to what the plain formats say", async () => {
    const [world, plain] = [client.world("main"), api.world("main")];
    const [x, y, z] = (await world.info()).spawn;
    const ground = [x, y - 1, z];
    await world.edit({ ops: [{ op: "sphere", center: ground, radius: 3, block: "glass" }] });
    const nodes = [[0, 0, 500, 0], ...[0, 2, 7].map((lod) => [lod, ...chunkOf(ground, lod)])];
    const [chunks, meshes] = [await world.chunks(nodes), await world.meshes(nodes)];
    for (const [index, [lod, ...position]] of nodes.entries()) {
      const path = `${position.join("/")}?lod=${lod}`;
      const ids = idsOf(await plain.get(`/chunks/${path}&format=raw`));
      for (const { cells } of [chunks.entries[index], await world.chunk(position, { lod })])
        assertSameIds(cells, ids, path);
      const { quads, skirts } = await plain.get(`/meshes/${path}&format=json`);
      for (const { mesh } of [meshes.entries[index], await world.mesh(position, { lod })]) {
        const decoded = Array.from({ length: mesh.quads.length / 2 }, (_, quad) => quadAt(mesh, quad));
        assertHolds([...quads, ...skirts], decoded, path);
      }
    }
  });

  it("writes, asks and goes back in time", async () => {
    const world = await create("history");
    await world.setVoxel(TOP, "gold_ore", { actor: "ana", tick: 3 });
    await world.edit({ actor: "ben", ops: [{ op: "box", ...BOX, block: "sand", only: ["dirt"] }] });
    assert.equal((await world.voxel(TOP, { rev: 0 })).block, "grass");
    assert.equal((await world.heightmap(BOX, { ignore: ["grass"] })).blocks[0][0], ID.sand);
    assert.equal((await world.surface(chunkOf(TOP))).counts.empty, 0);
    assert.deepEqual((await world.raycasts([{ origin: [1.5, 4, 1.5], direction: [0, -1, 0] }])).hits[0].voxel, TOP);
    assert.equal((await world.sweeps([{ min: [0, 4, 0], max: [1, 5, 1], move: [0, -8, 0] }])).hits[0].fraction, 0.5);
    await assert.rejects(world.edit({ expect: [{ pos: TOP, block: "air" }], ops: [] }), ({ conflict }) => {
      return conflict.block === "gold_ore";
    });

    assertHolds((await world.commits()).commits, [{ actor: "ana" }, { actor: "ben" }], "commits");
    assert.equal(await world.revisionAt({ tick: 3 }), 1);
    const { region } = await world.region(BOX);
    region.apply((await world.changes({ from: 2, to: 0, ...BOX })).chunks);
    assert.equal(await region.hash(), (await world.summary(BOX, { rev: 0 })).hash);
    assert.equal((await world.revert({ select: { actor: "ben" } })).changed, 16);
    assert.equal((await world.putRegion(new Region(BOX, new Uint16Array(64).fill(ID.wood)))).changed, 64);
    assert.equal((await world.fork({ name: "fork", rev: 1 })).revision, 1);
  });

  it("moves files", async () => {
    const world = await create("files");
    const { bytes } = await world.exportRegion(BOX, "schem");
    assert.equal((await world.importFile(bytes, { at: [0, 9, 0], rotate: 90 })).changed, 32);
    assert.equal(textOf(await world.exportMesh([0, -1, 0]), 0, 4), "glTF");
    assert.equal(textOf(await world.exportHeightmap(BOX), 1, 6), "NUMPY");
    assert.equal(textOf(await world.mapTile(3, -1, 0), 1, 4), "PNG");
  });

  for (const encoding of ["json", "binary"]) {
    it(`edits over a socket, and keeps a replica over a restart, in ${encoding}`, async (test) => {
      const world = await create(encoding);
      const replica = await world.replica({ ...BOX, encoding });
      const heard = [];
      const live = world.live({ encoding, since: 0, onCommit: ({ revision }) => heard.push(revision) });
      test.after(() => [replica, live].map((part) => part.close()));
      assert.equal((await live.edit({ ops: [{ op: "box", ...BOX, block: "sand" }] })).changed, 64);
      await daemon.restart();
      await world.addBlock({ name: "tile" });
      await replica.reached((await world.setVoxel(TOP, "tile")).revision);
      assert.deepEqual([replica.blockAt(TOP).name, await replica.verify()], ["tile", true]);
      await eventually(() => live.revision === 2);
      assert.deepEqual(heard, [1, 2]);
      await replica.seek({ revision: 1 });
      assert.equal(replica.get(TOP), ID.sand);
    });
  }

  if (format >= 2) defineTestsSince110({ api, client, create }, library);

  it("operates the daemon", async () => {
    await client.health();
    await client.ready();
    assert.ok(Buffer.from(await new Response(await client.backup()).arrayBuffer()).includes("history"));
    assert.match(await client.metrics(), /^# TYPE voxeld_/m);
    assert.deepEqual([(await client.replication()).role, (await client.promote()).role], ["alone", "alone"]);
  });

  it("has called every operation of its /v1", () => {
    const operations = Object.entries(operationsOf(load(String(fixture("openapi.yaml", format)))));
    const missed = operations.filter(([name, { operationId }]) => name.includes(" /v1/") && !called.has(operationId));
    assert.deepEqual(missed, []);
  });
}

for (const { version, format } of RELEASES) {
  const library = await unpackedClient(format);
  await daemonSuite(`the client of version ${version}`, (suite) => defineTests(suite, format, library));
}
