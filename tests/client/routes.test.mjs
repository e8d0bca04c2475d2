// The client's methods against the real daemon. The last test fails if an operation has no method.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { Client, chunkOf, quadAt, Region } from "../../web-viewer/client/dist/index.js";
import { idsOf } from "../support/api.mjs";
import { checkRequest, findOperation, operations } from "../support/contract.mjs";
import { assertSameIds, boxAt, ID, LIMIT } from "../support/model.mjs";
import { startProxy } from "../support/proxy.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite } from "../support/suite.mjs";

const BOX = boxAt([LIMIT - 4, -2, -LIMIT], [4, 4, 4]);
const TOP = [LIMIT - 1, -1, -LIMIT];

await daemonSuite("the client", ({ api, daemon }) => {
  const called = new Set();
  const client = new Client(daemon.url, {
    fetch(url, init) {
      checkRequest(init.method, url, typeof init.body === "string" ? JSON.parse(init.body) : undefined);
      called.add(findOperation(init.method, url).operationId);
      return fetch(url, init);
    },
  });
  const create = async (name, settings) =>
    client.world((await client.createWorld({ name, generator: "layers", ...settings })).id);

  it("manages worlds, block types and jobs", async () => {
    await client.health();
    await client.ready();
    const world = await create("Zoë & co?");
    assert.equal((await client.world("Zoë & co?").info()).id, world.nameOrId);
    assert.equal((await world.update({ retention: { max_revisions: 5 } })).retention.max_revisions, 5);
    const { id } = await world.addBlock({ name: "minecraft:oak_stairs[facing=east]" });
    await world.updateBlock("minecraft:oak_stairs[facing=east]", { speed: 2 });
    assert.equal((await world.blocks())[id].speed, 2);
    assert.equal((await world.block(id)).speed, 2);
    const png = await world.texture("planks");
    assert.equal((await world.putTexture("oak", png)).bytes, png.length);

    const job = await client.startJob({ type: "pregenerate", world: "main", min: [0, 0, 0], max: [63, 0, 0] });
    assert.equal((await client.waitForJob(job.id, { intervalMs: 10 })).done, 2);
    assert.equal((await client.cancelJob(job.id)).state, "done");
    await world.delete();
    await assert.rejects(world.info(), { name: "VoxeldError", status: 404, code: "world_not_found" });

    await Promise.all(Array.from({ length: 101 }, () => api.createWorld()));
    assert.equal(new Set((await client.allWorlds()).map(({ name }) => name)).size, 102);
  });

  it("decodes the daemon's blobs to what its plain formats say", async () => {
    const random = new Random(4);
    const blocks = Array.from({ length: 300 }, (_, index) => ({ name: `type-${index}` }));
    const world = await create("blobs", { generator: "terrain", seed: 2, blocks });
    const { id, spawn } = await world.info();
    const noisy = [2, 4, 12, 200, 300].map((types, x) => ({ types, box: boxAt([32 * x, 3200, 0], [32, 32, 32]) }));
    for (const { types, box } of noisy)
      await world.putRegion(
        new Region(
          box,
          new Uint16Array(32768).map(() => random.int(1, types)),
        ),
      );
    const ground = [spawn[0], spawn[1] - 1, spawn[2]];
    const nodes = [
      ...noisy.map(({ box }) => [0, ...chunkOf(box.min)]),
      [0, 0, 500, 0],
      ...[0, 2, 7].map((lod) => [lod, ...chunkOf(ground, lod)]),
    ];

    const [chunks, meshes] = [await world.chunks(nodes), await world.meshes(nodes)];
    assert.deepEqual([chunks.worldId, chunks.revision], [id, 5]);
    const { levels } = await world.light(chunkOf(ground));
    assert.deepEqual(Buffer.from(levels), await api.world(id).get(`/light/${chunkOf(ground).join("/")}?format=raw`));
    for (const [index, [lod, ...position]] of nodes.entries()) {
      const path = `${position.join("/")}?lod=${lod}`;
      assertSameIds(chunks.entries[index].cells, idsOf(await api.world(id).get(`/chunks/${path}&format=raw`)), path);
      assertSameIds((await world.chunk(position, { lod })).cells, chunks.entries[index].cells, path);
      const { mesh, etag } = await world.mesh(position, { lod });
      assert.deepEqual([mesh, etag], [meshes.entries[index].mesh, meshes.entries[index].etag]);
      if (mesh.quads.length > 40_000) continue;
      const { quads, skirts } = await api.world(id).get(`/meshes/${path}&format=json`);
      assert.deepEqual(
        Array.from({ length: mesh.quads.length / 2 }, (_, quad) => quadAt(mesh, quad)),
        [...quads, ...skirts],
        path,
      );
    }
    const etags = meshes.entries.map(({ etag }, index) => (index === 2 ? undefined : etag));
    assert.deepEqual(
      (await world.meshes(nodes, { etags })).entries.map(({ index }) => index),
      [2],
    );
  });

  it("makes a world from a heightmap", async () => {
    const { id } = await client.addHeightmap(PNG.sync.write(new PNG({ width: 2, height: 2, fill: true })));
    const world = await create("flat", { generator: "heightmap", params: { heightmap: id, low: 7 } });
    assert.equal((await world.voxel([1, 7, 1])).block, "grass");
  });

  it("lists the library, and casts rays through a family", async () => {
    assert.deepEqual(await client.library(), (await api.get("/v1/library")).blocks);
    const world = await create("rails", { blocks: [{ name: "rail", shape: "fence" }] });
    await world.setVoxel([0, 0, 0], "rail[east=true]");
    const firstHit = async (options) =>
      (await world.raycasts([{ origin: [0.5, 4, 0.5], direction: [0, -1, 0] }], options)).hits[0].block;
    assert.deepEqual([await firstHit(), await firstHit({ ignore: ["rail[*]"] })], ["rail[east=true]", "grass"]);

    const rays = Float64Array.of(0.5, 4, 0.5, 0, -1, 0, 9, 0.5, 4, 0.5, 0.5, 3, 0.5, -1);
    const hits = await world.packedRaycasts(rays, { ignore: ["rail[*]"] });
    const grass = { voxel: [0, -1, 0], block: ID.grass, normal: [0, 1, 0], point: [0.5, 0, 0.5], distance: 4 };
    assert.deepEqual([hits.length, hits.revision, hits.at(0), hits.at(1)], [2, 1, grass, null]);
  });

  it("works out the daemon's summary hash", async () => {
    const world = client.world("main");
    for (const box of [boxAt([-50, -70, -50], [101, 97, 99]), boxAt([0, 0, 0], [1, 1, 1])]) {
      assert.equal(await (await world.region(box)).region.hash(), (await world.summary(box)).hash);
    }
  });

  it("reads, writes and goes back in time at the edge of the range", async () => {
    const world = await create("edge");
    await world.setVoxel(TOP, "gold_ore", { actor: "ana", tick: 3 });
    await world.edit({ actor: "ben", ops: [{ op: "box", ...BOX, block: "sand", only: ["dirt"] }] });
    assert.deepEqual(
      [(await world.voxel(TOP)).block, (await world.voxel(TOP, { rev: 0 })).block],
      ["gold_ore", "grass"],
    );
    assert.equal((await world.region(BOX, { rev: 1 })).region.get(TOP), ID.gold_ore);
    assert.equal((await world.heightmap(BOX, { ignore: ["grass"] })).blocks[0][0], ID.sand);
    assert.equal((await world.surface(chunkOf(TOP))).counts.empty, 0);
    const above = [TOP[0] + 0.25, 4, TOP[2] + 0.25];
    assert.deepEqual((await world.raycasts([{ origin: above, direction: [0, -1, 0] }])).hits[0].voxel, TOP);
    assert.equal(
      (await world.sweeps([{ min: above, max: [above[0] + 0.5, 5, above[2] + 0.5], move: [0, -8, 0] }])).hits[0]
        .fraction,
      0.5,
    );

    const commits = [];
    for await (const commit of world.allCommits({ limit: 1 })) commits.push(commit);
    assert.deepEqual(
      commits.map(({ actor }) => actor),
      ["ana", "ben"],
    );
    assert.deepEqual(
      [await world.revisionAt({ tick: 3 }), await world.revisionAt({ time: new Date(2200, 0) })],
      [1, 2],
    );
    const { region } = await world.region(BOX);
    region.apply((await world.changes({ from: 2, to: 0, ...BOX })).chunks);
    assert.equal(await region.hash(), (await world.summary(BOX, { rev: 0 })).hash);
    assert.equal((await world.revert({ select: { actor: "ben" } })).changed, 16);
    for (let tries = 0; tries < 2; tries++)
      assert.equal((await world.fork({ name: "edge-2", rev: 1 }, { idempotencyKey: "once" })).revision, 1);
    assert.equal((await world.merge({ source: { world: "edge-2" } })).conflicts, 0);
    await world.putTag("a/b", { rev: 1 });
    assert.deepEqual([await world.tags(), await world.revisionAt({ tag: "a/b" })], [[await world.tag("a/b")], 1]);
    await world.deleteTag("a/b");
  });

  it("writes data, and lists it page by page at one revision", async () => {
    const world = await create("data");
    const voxels = [0, 1, 2].map((x) => [x, 0, 0]);
    for (const pos of voxels) await world.setVoxel(pos, "planks", { data: { x: pos[0] } });
    const listed = [];
    for await (const { data } of world.allData({ limit: 1 })) {
      listed.push(data.x);
      await world.setData(voxels[2], null);
    }
    assert.deepEqual(listed, [0, 1, 2]);
    assert.deepEqual((await world.data({ min: voxels[1], max: voxels[2] })).items, [
      { pos: voxels[1], data: { x: 1 }, data_revision: 2 },
    ]);
    assert.equal((await world.voxel(voxels[2])).block, "planks");
  });

  it("keeps zones, writes as another, and sets the spawn", async () => {
    const world = await create("zones");
    const zone = await world.putZone("ana's/plot", { ...BOX, writers: ["ana"] });
    assert.deepEqual([await world.zones(), await world.zone("ana's/plot")], [[zone], zone]);
    const refusal = await world.setVoxel(TOP, "sand", { as: "ben" }).catch((error) => error);
    assert.deepEqual([refusal.code, refusal.conflict.zone, refusal.conflict.pos], ["forbidden", zone.name, TOP]);
    await world.setData(TOP, 1, { as: "ana" });
    assert.equal((await world.commits()).commits[0].actor, "ana");
    for (const remove of [world.deleteZone, world.deleteTag]) await assert.rejects(remove.call(world, ".."), TypeError);
    await world.deleteZone(zone.name);
    assert.deepEqual([await world.zones(), (await world.update({ spawn: [1, 2, 3] })).spawn], [[], [1, 2, 3]]);
  });

  it("makes each edit of a batch once when the reply is lost, and gives each its own result", async (context) => {
    const proxy = await startProxy(daemon);
    context.after(() => proxy.close());
    const world = await create("batch");
    const note = { ops: [], meta: "once" };
    const edits = [note, { ops: [{ op: "set", pos: TOP, block: "no such" }] }, { ...note, idempotency_key: "own" }];
    let replies = 0;
    proxy.loseReply = () => replies++ < 1;
    const outline = (results) => results.map((result) => (result instanceof Error ? result.code : result.revision));
    const options = { idempotencyKey: "batch" };
    assert.deepEqual(outline(await new Client(proxy.url).world("batch").editBatch(edits, options)), [1, "invalid", 2]);
    assert.ok(replies > 1);
    assert.deepEqual(outline(await world.editBatch(edits, options)), [1, "invalid", 2]);
    assert.deepEqual(outline(await world.editBatch(edits)), [3, "invalid", 2]);
  });

  it("moves files", async () => {
    const world = await create("files");
    const { bytes, revision } = await world.exportRegion(BOX, "schem");
    assert.deepEqual([revision, (await world.importFile(bytes, { at: [0, 9, 0], rotate: 90 })).changed], [0, 32]);
    const meta = 'from "a, b" & ç';
    const { revision: noted } = await world.importFile(bytes, { at: [0, 20, 0], meta });
    assert.equal((await world.commits({ after: noted - 1 })).commits[0].meta, meta);
    assert.equal(Buffer.from((await world.exportMesh([0, -1, 0], { lod: 1 })).bytes).toString("latin1", 0, 4), "glTF");
    assert.equal(Buffer.from((await world.exportHeightmap(BOX)).bytes).toString("latin1", 1, 6), "NUMPY");
    assert.equal(PNG.sync.read(Buffer.from((await world.mapTile(3, -1, 0)).bytes)).width, 32);
    assert.equal(PNG.sync.read(Buffer.from((await world.mapTile(7, 0, 0, { size: 256 })).bytes)).width, 256);
    const picture = await world.picture({ at: [0.5, 9, 0], look: [45, -30], width: 32, rev: 0 });
    assert.equal(PNG.sync.read(Buffer.from(picture.bytes)).height, 18);
  });

  it("streams a backup, and reads the metrics", async () => {
    const backup = Buffer.from(await new Response(await client.backup()).arrayBuffer());
    assert.ok(backup.includes("edge-2"));
    assert.match(await client.metrics(), /^# TYPE voxeld_/m);
  });

  it("reads the daemon's role, and asks for a promotion", async () => {
    assert.deepEqual(await client.replication(), await api.get("/v1/replication"));
    assert.equal((await client.promote({ force: true })).role, "alone");
  });

  it("makes a write once when its reply is lost", async (context) => {
    const proxy = await startProxy(daemon);
    context.after(() => proxy.close());
    const { info } = await api.createWorld();
    let lost = 0;
    proxy.loseReply = () => lost++ < 2;
    const edit = { expect: [{ pos: TOP, block: "air" }], ops: [{ op: "set", pos: TOP, block: "stone" }] };
    const { revision, placed } = await new Client(proxy.url).world(info.id).edit(edit);
    assert.deepEqual([revision, placed, lost > 2], [1, { stone: 1 }, true]);
  });

  it("has a method for every operation of /v1", () => {
    const missing = operations.filter(({ path, operationId }) => path.startsWith("/v1") && !called.has(operationId));
    assert.deepEqual(
      missing.map(({ operationId }) => operationId),
      ["live"],
    );
  });
});
