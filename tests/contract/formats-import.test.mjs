import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { it } from "node:test";
import { gzipSync } from "node:zlib";
import nbt from "prismarine-nbt";
import { projectRoot } from "../support/daemon.mjs";
import { nbtFile, npyFiles, schemFile, voxFile } from "../support/other-tools.mjs";
import { daemonSuite } from "../support/suite.mjs";

// Other people's files and their expected.json, which are not part of the project.
const samples = resolve(projectRoot, process.env.SAMPLE_FILES ?? "build/samples");

const [WHITE, RED, GREEN, BLUE] = ["vox_ffffff", "vox_ee0000", "vox_00ee00", "vox_0000ee"];
/** A white corner, with a red arm of 1 along the file's x, a green one of 2 along y and a blue one of 3 along z. */
const ARMS = voxFile(
  [9, 9, 9],
  [[4, 4, 4, 1], [5, 4, 4, 216], ...[5, 6].map((y) => [4, y, 4, 226]), ...[5, 6, 7].map((z) => [4, 4, z, 236])],
);
const SLAB = "minecraft:oak_slab[type=bottom,waterlogged=false]";
const ROW = schemFile(["minecraft:air", SLAB, "minecraft:cave_air", "minecraft:water[level=0]", "minecraft:glass"]);
const [SMALL_ARRAY, UNKNOWN_ID, FLOATS] = npyFiles(
  "[np.array([[[0, 1], [2, 0]]], 'u1'), np.full((2, 2, 2), 999), np.full((2, 2, 2), 1.25)]",
);

const boxAt = (min, size) => ({ min, max: min.map((at, axis) => at + size[axis] - 1) });
const blockCount = async (world) => (await world.get("/blocks")).blocks.length;

await daemonSuite("importing files", ({ api }) => {
  const skip = !existsSync(join(samples, "expected.json")) && `there are no sample files in ${samples}`;
  it("gives every sample its expected count and size", { skip }, async () => {
    for (const sample of JSON.parse(readFileSync(join(samples, "expected.json")))) {
      const world = await api.createWorld();
      const at = [-70, -3, 20];
      const receipt = await world.post(`/imports?at=${at}`, readFileSync(join(samples, sample.file)));
      assert.deepEqual([receipt.occupied, receipt.size], [sample.occupied, sample.size_y_up], sample.file);
      if (sample.block_states) assert.equal(receipt.added_blocks.length, sample.block_states, sample.file);
      const [{ min, max, changed }] = (await world.get("/edits")).commits;
      assert.deepEqual(
        { min, max, changed },
        { ...boxAt(at, sample.size_y_up), changed: sample.occupied },
        sample.file,
      );
    }
  });

  it("keeps a model's handedness, and turns and mirrors it on request", async () => {
    // The corner, then the tips of the red, green and blue arms.
    const cases = {
      "": { size: [2, 4, 3], tips: ["0,0,2", "1,0,2", "0,0,0", "0,3,2"] },
      "&rotate=90": { size: [3, 4, 2], tips: ["2,0,1", "2,0,0", "0,0,1", "2,3,1"] },
      "&rotate=-90": { size: [3, 4, 2], tips: ["0,0,0", "0,0,1", "2,0,0", "0,3,0"] },
      "&mirror=y": { size: [2, 4, 3], tips: ["0,3,2", "1,3,2", "0,3,0", "0,0,2"] },
      "&mirror=X&rotate=90": { size: [3, 4, 2], tips: ["2,0,0", "2,0,1", "0,0,0", "2,3,0"] },
    };
    for (const [query, { size, tips }] of Object.entries(cases)) {
      const world = await api.createWorld();
      const receipt = await world.post(`/imports?at=-1,-1,-1${query}`, ARMS);
      assert.deepEqual([receipt.format, receipt.size, receipt.changed], ["vox", size, 7], query);
      const found = await Promise.all(tips.map((tip) => world.blockAt(tip.split(",").map((at) => at - 1))));
      assert.deepEqual(found, [WHITE, RED, GREEN, BLUE], query);
    }
  });

  it("makes one commit that can be reverted, and reuses types the second time", async () => {
    const world = await api.createWorld({ generator: "layers" });
    const box = boxAt([0, -2, 0], [2, 4, 3]);
    const before = await world.ids(box);
    const first = await world.post("/imports?at=0,-2,0&actor=ana&tick=7&label=arms", ARMS);
    assert.deepEqual(first.added_blocks.sort(), [BLUE, GREEN, RED, WHITE]);
    const { commits } = await world.get("/edits");
    assert.deepEqual(
      commits.map(({ actor, tick, label }) => [actor, tick, label]),
      [["ana", 7, "arms"]],
    );
    await world.post("/reverts", { select: { after: 0 } });
    assert.deepEqual(await world.ids(box), before);

    const types = await blockCount(world);
    const second = await world.post("/imports?at=0,-2,0", ARMS);
    assert.deepEqual([second.added_blocks, second.placed], [[], first.placed]);
    assert.equal(await blockCount(world), types);
  });

  it("answers a repeated idempotency key with the first receipt", async () => {
    const world = await api.createWorld();
    const send = (file) => world.send("POST", "/imports?at=0,0,0", file, { "Idempotency-Key": "once" });
    const [first, again] = [await send(ROW), await send(ROW)];
    assert.deepEqual(again.json, first.json);
    assert.equal(again.headers.get("idempotent-replay"), "true");
    assert.equal((await send(ARMS)).json.code, "idempotency_conflict");
  });

  it("changes nothing in a dry run, and overwrites with air only when asked", async () => {
    const world = await api.createWorld({ generator: "layers" });
    const types = await blockCount(world);
    const dry = await world.post("/imports?at=0,-50,0&dry_run=true&air=true", ARMS);
    assert.deepEqual([dry.revision, dry.removed, dry.placed.air, dry.placed[BLUE]], [0, { stone: 24 }, 17, 3]);
    assert.deepEqual([await world.revision(), await blockCount(world)], [0, types]);
    assert.deepEqual((await world.post("/imports?at=0,-50,0", ARMS)).removed, { stone: 7 });
    assert.deepEqual((await world.post("/imports?at=0,-50,0&air=true", ARMS)).placed, { air: 17 });
  });

  it("keeps a state's name, gives it its family's looks, and lists what was left out", async () => {
    const world = await api.createWorld();
    const receipt = await world.post("/imports?at=0,0,0", ROW);
    assert.deepEqual([receipt.format, receipt.size, receipt.occupied], ["schem", [4, 1, 1], 3]);
    assert.match(receipt.left_out.join(), /1 block entity/);
    assert.equal(await world.blockAt([0, 0, 0]), SLAB);
    const [slab, water, glass] = (await world.get("/blocks")).blocks.slice(-3);
    assert.deepEqual([slab.size, water.type, glass.opacity < 1], [[1, 0.5, 1], "liquid", true]);
    assert.equal(new Set([slab.guid, water.guid, glass.guid]).size, 3);
  });

  it("reads what NumPy saves, in every type of number and order", async () => {
    const files = npyFiles(`[
      np.asarray((np.arange(60) % 13).reshape(3, 4, 5), dtype=order + kind + size, order=layout)
      for order in "<>" for kind in "iuf" for size in "1248" for layout in "CF" if kind + size != "f1"
      ] + [np.arange(60).reshape(3, 4, 5) % 13 > 0]`);
    const world = await api.createWorld();
    for (const [index, file] of files.entries()) {
      const box = boxAt([4 * index, 0, 0], [3, 4, 5]);
      await world.post(`/imports?at=${box.min}`, file);
      const most = index === files.length - 1 ? 1 : Infinity;
      assert.deepEqual(
        await world.ids(box),
        Uint16Array.from({ length: 60 }, (_, i) => Math.min(i % 13, most)),
      );
    }
  });

  it("takes a file with no voxels as no change", async () => {
    const world = await api.createWorld();
    for (const file of [voxFile([4, 4, 4], []), schemFile(["minecraft:air"])]) {
      const { revision, changed, size } = await world.post("/imports?at=0,0,0&air=true", file);
      assert.deepEqual([revision, changed, size], [0, 0, [0, 0, 0]]);
    }
  });

  it("clips to a world's bounds, and refuses to run past the end of space", async () => {
    const bounded = await api.createWorld({ bounds: boxAt([0, 0, 0], [9, 2, 9]) });
    const receipt = await bounded.post("/imports?at=0,0,0", ARMS);
    assert.deepEqual([receipt.occupied, receipt.changed], [7, 5]);
    assert.match(receipt.left_out.join(), /bounds/);

    const world = await api.createWorld();
    await world.refused("invalid", "POST", `/imports?at=0,${2 ** 36 - 3},0`, ARMS);
    assert.equal((await world.post(`/imports?at=0,${2 ** 36 - 4},0`, ARMS)).changed, 7);
  });

  it("refuses bad files by cause, and every truncation, leaving nothing behind", async () => {
    const world = await api.createWorld();
    const types = await blockCount(world);
    const refuse = async (file, code, cause, query = "at=0,0,0") =>
      assert.match((await world.refused(code, "POST", `/imports?${query}`, file)).detail, cause);

    for (const file of [ARMS, ROW, SMALL_ARRAY]) {
      for (let size = 0; size < file.length; size++) await refuse(file.subarray(0, size), "invalid", /cut off|empty/);
    }
    await refuse(nbtFile({ Blocks: nbt.byteArray([1]) }), "invalid", /\.schematic.*Width/);
    await refuse(nbtFile({ Regions: nbt.comp({ a: nbt.comp({}) }) }), "invalid", /\.litematic.*Position/);
    await refuse(Buffer.from("some notes"), "invalid", /no known format/);
    await refuse(Buffer.from("PK\x03\x04"), "invalid", /zip archive.*save or region needs the command voxeld import/);
    await refuse(UNKNOWN_ID, "invalid", /999/);
    await refuse(FLOATS, "invalid", /1\.25 at \[0, 0, 0\](?!.*astype)/);
    await refuse(Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(1 << 20)))), "too_large", /unpacks past/);
    await refuse(schemFile([SLAB, "mod:ends_in_a_space "]), "invalid", /name/);
    await refuse(ARMS, "invalid", /rotate/, "at=0,0,0&rotate=45");
    await refuse(ARMS, "invalid", /\bat\b/, "air=true");
    assert.deepEqual([await world.revision(), await blockCount(world)], [0, types]);
  });
});
