// A Minecraft save that is imported through a follower.
import assert from "node:assert/strict";
import { after, describe } from "node:test";
import nbt from "prismarine-nbt";
import { patience } from "../operations/support/scale.mjs";
import { SECRET, sign } from "../operations/support/tokens.mjs";
import { folderOf, imported, levelFile, regionFiles } from "../support/saves.mjs";
import { startBroker } from "./support/broker.mjs";
import { scenario } from "./support/scene.mjs";

const broker = await startBroker();

describe("a save that is sent to a follower", patience, () => {
  after(() => broker.close());

  scenario("reaches both nodes with its data and spawn, and is not sent twice", async (scene) => {
    const primary = await scene.primary(broker, { secret: SECRET });
    const follower = await scene.follower(broker, primary, { secret: SECRET });
    const blockAt = (_x, y) => (y === 3 ? "minecraft:stone" : "minecraft:air");
    const chunks = [0, 16, 32].map((x) => ({ at: [x, 0], blockAt }));
    chunks[0].blockEntities = [{ pos: [1, 3, 1], id: nbt.string("mod:safe") }];
    const save = folderOf({ ...regionFiles(chunks), ...levelFile([1, 4, 1]) });
    const take = () => imported(follower.url, save, "home", "--token", sign({ scope: "admin" }));

    assert.equal((await take()).changed, 3 * 256);
    for (const { api } of [primary, follower]) {
      const { revision, spawn } = await api.world("home").get("");
      assert.deepEqual([revision, spawn], [3, [1, 4, 1]]);
      assert.deepEqual((await api.world("home").get("/voxels/1/3/1")).data, { id: "mod:safe" });
    }
    assert.equal((await take()).chunks_already_there, 3);
  });
});
