// States and their light under tokens, through a follower, over a restart and in a backup.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { withDaemon } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { adminOf, holding, SECRET, sign } from "../operations/support/tokens.mjs";
import { exportOf } from "../support/shapes.mjs";
import { restoreFile, saveBackup } from "./support/backups.mjs";
import { untilCaughtUp } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";

const ORIGIN = [0, 0, 0];
const SPOT = { min: ORIGIN, max: ORIGIN };
const BLOCKS = [
  { name: "stairs", shape: "stairs", meta: { hardness: 3 } },
  { name: "fog", type: "gas", light_filter: "dim" },
  { name: "ember", light: 7, collides: false, cutout: true, boxes: [[0, 0, 0, 1, 0.25, 1]] },
];
const setting = (block) => ({ ops: [{ op: "set", pos: ORIGIN, block }] });

describe("states", patience, () => {
  it("are added by a writer, but no family and no unknown property", () =>
    withDaemon({ env: { VOXELD_SECRET: SECRET } }, async ({ daemon }) => {
      const admin = adminOf(daemon);
      const world = await admin.createWorld({ blocks: BLOCKS });
      await world.set(ORIGIN, "minecraft:oak_stairs[facing=east]");
      await world.set(ORIGIN, "minecraft:chest[facing=east]");
      const writer = holding(world, sign({ scope: "write" }));
      const turning = [{ op: "copy", ...SPOT, to: [1, 0, 0], rotate: 180 }];
      assert.deepEqual((await writer.edit(turning)).added_blocks, ["minecraft:chest[facing=west]"]);
      for (const name of [
        "voxeld:torch",
        "voxeld:door[open=true]",
        "minecraft:oak_stairs[half=top]",
        "stairs[half=top]",
      ])
        assert.deepEqual((await writer.set(ORIGIN, name)).added_blocks, [name]);
      assert.deepEqual((await writer.edit(turning)).added_blocks, ["stairs[half=top,facing=south]"]);

      const other = await admin.createWorld();
      await other.set(ORIGIN, "minecraft:birch_stairs");
      const copy = { op: "copy", ...SPOT, to: ORIGIN, source: { world: other.info.name } };
      const before = await world.get("/blocks");
      await writer.refused("forbidden", "POST", "/edits", { ops: [copy] });
      await writer.refused("forbidden", "POST", "/edits", setting("minecraft:birch_stairs"));
      await writer.refused("forbidden", "POST", "/blocks", { name: "ramp", shape: "stairs" });
      for (const name of ["stairs[a=b]", "voxeld:lamp[a=b]", "minecraft:oak_stairs[a=b]", "minecraft:chest[a=b]"])
        await writer.refused("invalid", "POST", "/edits", setting(name));
      await holding(world, sign({ scope: "read" })).refused("forbidden", "POST", "/edits", setting("voxeld:lamp"));
      assert.deepEqual(await world.get("/blocks"), before);
      assert.equal((await world.set(ORIGIN, "minecraft:oak_stairs[a=b]")).added_blocks.length, 1);
    }));

  it("leave what is there for an imported structure_void, even with air=true", () =>
    withDaemon({}, async ({ api }) => {
      const [source, world] = [await api.createWorld(), await api.createWorld()];
      const row = { min: ORIGIN, max: [2, 0, 0] };
      await source.set(ORIGIN, "minecraft:structure_void");
      await source.set([2, 0, 0], "minecraft:bricks");
      const file = await exportOf(source, row, "schem");
      for (const [air, middle] of [
        [false, "dirt"],
        [true, "air"],
      ]) {
        await world.fill(row, "dirt");
        await world.post(`/imports?at=0,0,0&air=${air}`, file);
        const blocks = await Promise.all([0, 1, 2].map((x) => world.blockAt([x, 0, 0])));
        assert.deepEqual(blocks, ["dirt", middle, "minecraft:bricks"]);
      }
    }));

  scenario("and their light are the same on a follower, after a restart and from a backup", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    const world = await primary.api.createWorld({ generator: "layers", blocks: BLOCKS });
    await untilCaughtUp(primary, follower);
    const roofs = ["stairs[half=top]", "fog", "minecraft:oak_leaves", "minecraft:tinted_glass", "voxeld:roof_slab"];
    const forwarded = follower.api.world(world.info.name);
    await forwarded.edit(roofs.map((block, i) => ({ op: "box", min: [6 * i, 5, 0], max: [6 * i + 5, 5, 20], block })));
    await forwarded.set([3, 0, 9], "voxeld:torch");
    const fork = await world.fork(1);
    await fork.set([20, 0, 9], "ember");
    await fork.set([9, 0, 9], "stairs[waterlogged=true]");

    const paths = [world, fork].flatMap(({ prefix }) =>
      ["/blocks", "/meshes/0/0/0", "/light/0/0/0?rev=1", "/light/0/0/0"].map((path) => prefix + path),
    );
    const readAll = (api) => Promise.all(paths.map((path) => api.get(path)));
    const expected = await readAll(primary.api);
    assert.deepEqual((await world.get("/voxels/3/0/9?light=true")).light, { sky: 11, block: 14 });
    assert.equal((await fork.get("/voxels/3/0/9?light=true")).light.block, 0);
    await untilCaughtUp(primary, follower);
    assert.deepEqual(await readAll(follower.api), expected);
    await primary.restart();
    assert.deepEqual(await readAll(primary.api), expected);
    const dataDir = await restoreFile(await saveBackup(primary));
    await withDaemon({ dataDir }, async ({ api }) => assert.deepEqual(await readAll(api), expected));
    const again = await world.set([0, 0, 0], "stairs[facing=north,half=top]");
    assert.deepEqual([again.added_blocks, again.placed], [undefined, { "stairs[half=top]": 1 }]);
  });
});
