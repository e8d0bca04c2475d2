// Heightmaps, palettes and veins wherever a world is copied to, and what becomes of a world whose heightmap is damaged.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { fails, scratchFolder, succeeds, withDaemon } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { pngFile } from "../support/png-files.mjs";
import { restoreFile, saveBackup } from "./support/backups.mjs";
import { untilCaughtUp } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";

const picture = pngFile({ width: 20, height: 20 }, (x, z) => (x * z) % 31);
const OWN = { palette: { grass: "snow" }, veins: [{ block: "spice", in: "stone", above: -20, amount: 7.5 }] };
const createDune = (api) => api.createWorld({ generator: "terrain", blocks: [{ name: "spice" }], params: OWN });

/** Gives the names of a world on the picture and of two forks, one of which reads through to it. */
async function createHills(api) {
  const { id } = await api.post("/v1/heightmaps", picture);
  const params = { heightmap: id, low: -9, scale: 1.5, ...OWN };
  const hills = await api.createWorld({ generator: "heightmap", blocks: [{ name: "spice" }], params });
  await hills.set([3, -5, 3], "glass");
  return [hills, await hills.fork(), await hills.fork(0)].map(({ info }) => info.name);
}

function landOf(api, names) {
  const read = async (world) => ({
    params: (await world.get("")).params,
    nodes: await Promise.all([0, 1, 7].map((lod) => world.get(`/chunks/0/-1/0?lod=${lod}`))),
  });
  return Promise.all(names.map((name) => read(api.world(name))));
}

describe("land of one's own", patience, () => {
  scenario("is the same on a follower that was sent it, and in a backup", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    await untilCaughtUp(primary, follower);
    const names = [...(await createHills(follower.api)), (await createDune(primary.api)).info.name];
    const land = await landOf(primary.api, names);
    await untilCaughtUp(primary, follower);
    assert.deepEqual(await landOf(follower.api, names), land);
    const dataDir = await restoreFile(await saveBackup(follower));
    await succeeds(["verify", "--data", dataDir]);
    await succeeds(["compact", "--data", dataDir]);
    await withDaemon({ dataDir }, async ({ api }) => assert.deepEqual(await landOf(api, names), land));
  });

  it("is refused while its heightmap is damaged, and is back after an upload, or else dropped by salvage", async () => {
    const [dataDir, salvaged] = [scratchFolder(), scratchFolder()];
    const names = await withDaemon({ dataDir }, ({ api }) => createHills(api));
    const land = await withDaemon({ dataDir }, ({ api }) => landOf(api, names));
    const file = readFileSync(join(dataDir, "worlds.mdb"));
    while (file.includes(picture)) file[file.indexOf(picture) + 60] ^= 1;
    writeFileSync(join(dataDir, "worlds.mdb"), file);
    cpSync(dataDir, salvaged, { recursive: true });

    await fails(/table heightmaps/, ["verify", "--data", dataDir]);
    await withDaemon({ dataDir }, async ({ api }) => {
      for (const name of names)
        assert.match((await api.world(name).refused("damaged", "GET", "/chunks/0/0/0")).detail, /same picture again/);
      await api.get("/v1/worlds/main/chunks/0/0/0");
      await api.post("/v1/heightmaps", picture);
    });
    await withDaemon({ dataDir }, async ({ api }) => assert.deepEqual(await landOf(api, names), land));

    const told = await succeeds(["salvage", "--data", salvaged]);
    for (const name of names) assert.match(told, new RegExp(`"${name}" is lost whole`));
    await succeeds(["verify", "--data", salvaged]);
  });

  const release = process.env.VOXELD_RELEASE_BIN;
  const skip = !(release && existsSync(release)) && "VOXELD_RELEASE_BIN names no voxeld 1.0.0";
  it("is refused by version 1.0.0 in a sentence, unless its palette and veins are empty", { skip }, async () => {
    const dataDir = scratchFolder();
    const verifyWithRelease = () => promisify(execFile)(release, ["verify", "--data", dataDir], { timeout: 20_000 });
    await withDaemon({ dataDir }, ({ api }) =>
      api.createWorld({ generator: "terrain", params: { palette: {}, veins: [] } }),
    );
    await verifyWithRelease();
    await withDaemon({ dataDir }, ({ api }) => createDune(api));
    await assert.rejects(verifyWithRelease(), { code: 1, stderr: /format 2.*upgrade voxeld/ });
  });
});
