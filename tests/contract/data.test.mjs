// Data on voxels: preconditions, limits, and what becomes of it in stored files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { restoreFile, saveBackup } from "../cluster/support/backups.mjs";
import { readAll } from "../operations/support/archive.mjs";
import { fails, scratchFolder, succeeds, withDaemon } from "../operations/support/process.mjs";
import { boxQuery } from "../support/api.mjs";
import { assertHolds, fixture } from "../support/golden.mjs";
import { LIMIT } from "../support/model.mjs";
import { daemonSuite, prune } from "../support/suite.mjs";

const CHEST = [2, 5, 0];
const SPOT = { min: CHEST, max: CHEST };
const writing = (data, pos = CHEST) => ({ op: "data", pos, data });
const voxelOf = (world, pos = CHEST) => world.get(`/voxels/${pos.join("/")}`);
const dataOf = async (world, pos) => (await voxelOf(world, pos)).data;
/** Each is 64 KiB as JSON. */
const largeValues = (count, y = 0) =>
  Array.from({ length: count }, (_, x) => writing(String(x).padEnd(65534, "."), [x, y, 0]));

async function withChest(api, settings) {
  const world = await api.createWorld(settings);
  await world.edit([{ op: "set", pos: CHEST, block: "planks", data: { spice: 10 } }]);
  return world;
}

/** Spoils the checksum of the stored value that holds this text. */
function spoil(dataDir, text) {
  const file = join(dataDir, "worlds.mdb");
  const dump = execFileSync("mdb_dump", ["-n", "-s", "data", file], { encoding: "utf8" });
  const input = dump.replace(Buffer.from(text).toString("hex"), Buffer.from(text.toUpperCase()).toString("hex"));
  assert.notEqual(input, dump);
  // Twice, as salvage also looks in the file's state before its last write.
  for (const _ of [1, 2]) execFileSync("mdb_load", ["-n", "-s", "data", file], { input, stdio: "pipe" });
}

await daemonSuite("data on a voxel", ({ api }) => {
  it("goes to just one of 50 clients who race for it", async () => {
    const world = await withChest(api);
    const taking = (actor) => ({ actor, expect: [{ pos: CHEST, data_revision: 1 }], ops: [writing({ spice: 0 })] });
    const sockets = await Promise.all(Array.from({ length: 25 }, () => world.socket()));
    const answers = await Promise.all(
      sockets.flatMap((socket, index) => {
        const posted = world.send("POST", "/edits", taking(`poster ${index}`)).then(({ json }) => json);
        socket.send({ type: "edit", ...taking(`sender ${index}`) });
        return [posted, socket.take()];
      }),
    );
    const refusals = answers.filter(({ status }) => status === 409);
    assert.deepEqual([answers.filter(({ revision }) => revision === 2).length, refusals.length], [1, 49]);
    for (const { conflict } of refusals) assert.deepEqual(conflict, { pos: CHEST, block: "planks", data_revision: 2 });
    assert.equal(await world.revision(), 2);
  });

  it("is guarded by expect, where 0 is none, and by expect_unchanged", async () => {
    const world = await withChest(api);
    const refusal = async (rest) =>
      (await world.refused("expectation_failed", "POST", "/edits", { ops: [], ...rest })).conflict;
    assert.equal((await refusal({ expect: [{ pos: CHEST, data_revision: 0 }] })).data_revision, 1);
    assert.equal((await refusal({ expect: [{ pos: CHEST, block: "stone", data_revision: 1 }] })).expected, "stone");
    await world.edit([writing(null)], { expect: [{ pos: CHEST, block: "planks", data_revision: 1 }] });
    assert.equal((await refusal({ expect: [{ pos: CHEST, data_revision: 2 }] })).data_revision, 0);
    await world.edit([], { expect: [{ pos: CHEST, data_revision: 0 }] });
    assert.deepEqual(await refusal({ expect_unchanged: { ...SPOT, since: 1 } }), { revision: 2 });
    await world.edit([], { expect_unchanged: { min: [0, 0, 0], max: [1, 9, 9], since: 0 } });
  });

  it("makes a commit that changed no block, unless it is equal or a dry run", async () => {
    const world = await withChest(api);
    const mesh = (await world.send("GET", "/meshes/0/0/0")).headers.get("etag");
    assert.equal((await world.edit([writing({ spice: 10 })])).revision, 1);
    assert.equal((await world.edit([writing(7), writing({ spice: 10 })])).revision, 1);
    assertHolds(await world.edit([writing(7)], { dry_run: true }), { revision: 1, data_changed: 1 });
    const putting = ["PUT", "/voxels/2/5/0", { data: [7] }, { "Idempotency-Key": "once" }];
    const receipt = await world.ok(...putting);
    assertHolds(receipt, { revision: 2, changed: 0, data_changed: 1, chunks: [] });
    assert.deepEqual(await world.ok(...putting), receipt);
    assertHolds(await voxelOf(world), { block: "planks", data: [7], data_revision: 2 });
    const { commits } = await world.get(`/edits?after=1&${boxQuery(SPOT)}`);
    assertHolds(commits, [{ changed: 0, min: null, data_changed: 1, data_min: CHEST, data_max: CHEST }]);
    assert.deepEqual((await world.get("/edits?min=0,0,0&max=1,9,9")).commits, []);
    assert.equal((await world.send("GET", "/meshes/0/0/0")).headers.get("etag"), mesh);
  });

  it("stays with a door that opens, turns or is written back from a .npy, and goes with the door", async () => {
    const world = await api.createWorld();
    await world.ok("PUT", "/voxels/2/5/0", { block: "voxeld:door[facing=east]", data: "locked" });
    await world.set(CHEST, "voxeld:door[facing=east,open=true]");
    const file = await world.get(`/region?${boxQuery(SPOT)}&format=npy`);
    assert.equal((await world.edit([{ op: "copy", ...SPOT, to: CHEST, rotate: 90 }])).changed, 1);
    assert.equal((await world.post(`/imports?at=${CHEST}`, file)).changed, 1);
    assertHolds(await voxelOf(world), { data: "locked", data_revision: 1 });
    await world.edit([{ op: "sphere", center: [0, 5, 0], radius: 2.4, block: "air" }]);
    assert.equal(await dataOf(world), "locked");
    await world.edit([{ op: "sphere", center: [0, 5, 0], radius: 3, block: "air" }]);
    assert.deepEqual(Object.keys(await voxelOf(world)), ["block", "id", "revision"]);
  });

  it("is listed from one end of the world to the other", async () => {
    const world = await api.createWorld();
    const places = [-LIMIT, 0, LIMIT - 1].flatMap((x) => [-LIMIT, LIMIT - 1].map((z) => [x, z, z]));
    await world.edit(places.map((pos) => writing(1, pos)));
    const found = [];
    for (let page = { next: "" }; page.next !== null; found.push(page.items[0].pos))
      page = await world.get(`/data?limit=1${page.next && `&after=${page.next}`}`);
    assert.deepEqual(found, places);
    assert.equal((await world.get(`/data?min=-9,0,0&max=9,${LIMIT - 1},${LIMIT - 1}`)).items.length, 1);
    await world.refused("invalid", "GET", "/data?min=0,0,0&max=9,9,9&after=10,0,0");
  });

  it("is refused whole where it is too large, missing or out of bounds", async () => {
    const world = await withChest(api, { bounds: { min: [0, 0, 0], max: [9, 9, 9] } });
    for (const [code, op, cause] of [
      ["too_large", writing("x".repeat(65535)), /ops\[1\]\.data has 65537 bytes/],
      ["invalid", { op: "data", pos: CHEST }, /ops\[1\] has no data/],
      ["invalid", { op: "box", ...SPOT, block: "sand", data: 1 }, /data/],
      ["invalid", writing(1, [10, 0, 0]), /ops\[1\].*bounds/],
    ]) {
      assert.match((await world.refused(code, "POST", "/edits", { ops: [writing(null), op] })).detail, cause);
    }
    assert.deepEqual(await dataOf(world), { spice: 10 });
  });

  it("is cut from a diff at 1 MiB, ends a page at 4 MiB, and is refused past 64 MiB in one edit", async () => {
    const world = await api.createWorld();
    const [live, replaying] = [await world.socket(), await world.socket()];
    await live.subscribe();
    await world.edit(largeValues(70));
    await replaying.subscribe({ since: 0 });
    for (const socket of [live, replaying])
      assertHolds(await socket.commitsUntil(1), [{ truncated: true, min: [0, 0, 0], max: [69, 0, 0] }]);
    const { items, next } = await world.get("/data");
    assert.deepEqual([items.length, (await world.get(`/data?after=${next}`)).items.length], [64, 6]);
    const ops = Array.from({ length: 15 }, (_, y) => ({
      op: "copy",
      min: [0, 0, 0],
      max: [69, 0, 0],
      to: [0, y + 1, 0],
    }));
    assert.match((await world.refused("too_large", "POST", "/edits", { ops })).detail, /64 MiB of data/);
    assert.equal(await world.revision(), 1);
    await world.ok("DELETE", "");
  });

  it("is taken by a directory of format 1, whose history stays as it was", async () => {
    const [dataDir, { reads }] = [scratchFolder(), JSON.parse(fixture("expected.json"))];
    writeFileSync(join(dataDir, "worlds.mdb"), fixture("worlds.mdb"));
    await withDaemon({ dataDir }, async ({ api, daemon }) => {
      const twig = api.world("twig");
      const { revision } = await twig.edit([writing("new")]);
      await daemon.restart();
      assertHolds(await voxelOf(twig), { data: "new", data_revision: revision });
      assert.deepEqual((await twig.get(`/data?rev=${revision - 1}`)).items, []);
      const paths = Object.keys(reads).filter((path) => /twig\/summary/.test(path));
      assert.ok(paths.length > 0);
      assertHolds(await readAll(api, paths), Object.fromEntries(paths.map((path) => [path, reads[path]])));
    });
    await succeeds(["verify", "--data", dataDir]);
  });

  it("is in a backup with the zones, is named by verify when damaged, and salvage says what that cost", async () => {
    const [kept, pruned] = [await withChest(api), await withChest(api)];
    await kept.ok("PUT", "/zones/vault", { ...SPOT, writers: ["ana"] });
    await kept.edit([writing("recent")]);
    await pruned.edit([writing("ancient", [0, 0, 0])]);
    const pinned = await pruned.fork();
    for (const data of [1, 2]) await pruned.edit([writing(data, [9, 9, 9])]);
    await prune(pruned, 2);
    const paths = [kept, pruned].flatMap(({ prefix }) => [`${prefix}/data`, `${prefix}/zones`]);
    const dataDir = await restoreFile(await saveBackup({ api }));
    const expected = await readAll(api, paths);
    await withDaemon({ dataDir }, async ({ api }) => assert.deepEqual(await readAll(api, paths), expected));

    for (const text of ['"recent"', '"ancient"']) spoil(dataDir, text);
    await fails(/table data/, ["verify", "--data", dataDir]);
    await withDaemon({ dataDir }, ({ api }) => api.refused("damaged", "GET", `${kept.prefix}/voxels/2/5/0`));
    assert.match(await succeeds(["salvage", "--data", dataDir]), /lost the data of 1 voxel/);
    await succeeds(["verify", "--data", dataDir]);
    await withDaemon({ dataDir }, async ({ api }) => {
      const [cut, ...mended] = [kept, pruned, pinned].map(({ info }) => api.world(info.name));
      assertHolds(await voxelOf(cut), { revision: 1, data: { spice: 10 } });
      assert.equal((await cut.get("/zones")).zones.length, 1);
      for (const world of mended)
        assert.deepEqual([await dataOf(world), await dataOf(world, [0, 0, 0])], [{ spice: 10 }, "lost"]);
    });
  });
});
