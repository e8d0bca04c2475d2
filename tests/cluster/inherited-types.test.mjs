// A fork of a world with many block types shares their rows, and must be as independent as if it had copied them.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { readMetrics } from "../operations/support/metrics.mjs";
import { scratchFolder, succeeds, withDaemon } from "../operations/support/process.mjs";
import { patience, scaled, seed } from "../operations/support/scale.mjs";
import { Random } from "../support/random.mjs";
import { eventually } from "../support/suite.mjs";
import { restoreFile, saveBackup } from "./support/backups.mjs";
import { untilCaughtUp, untilPublished } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";
import { readFeed } from "./support/stream.mjs";

const BUILT_IN = 21;
const types = (count) => Array.from({ length: count }, (_, index) => ({ name: `type-${index}` }));
const usedBytes = async (api) => (await readMetrics(api)).voxeld_database_used_bytes;

/** Worlds, each beside the types that it should have. `addedAt` is the revision at which each came. */
class Family {
  members = [];
  #serial = 0;

  constructor(api) {
    this.api = api;
  }

  async found(count) {
    const world = await this.api.createWorld({ blocks: types(count) });
    const { blocks } = await world.get("/blocks");
    assert.equal(blocks.length, BUILT_IN + count);
    return this.#keep({ world, blocks, addedAt: blocks.map(() => 0), revision: 0 });
  }

  async fork(parent, revision = parent.revision) {
    const addedAt = parent.addedAt.filter((at) => at <= revision);
    const blocks = parent.blocks.slice(0, addedAt.length);
    return this.#keep({ world: await parent.world.fork(revision), blocks, addedAt, revision });
  }

  async recolour({ world, blocks }, id) {
    const color = `#${`${++this.#serial}`.padStart(6, "0")}`;
    await world.ok("PATCH", `/blocks/${id}`, { color });
    blocks[id] = { ...blocks[id], color };
  }

  async add(member) {
    const type = await member.world.post("/blocks", { name: `added-${++this.#serial}` });
    assert.equal(type.id, member.blocks.length);
    member.blocks.push(type);
    member.addedAt.push(member.revision);
    member.revision = (await member.world.set([0, 0, 0], type.id)).revision;
  }

  async remove(member) {
    await member.world.ok("DELETE", "");
    this.members.splice(this.members.indexOf(member), 1);
  }

  async wander(random, steps) {
    for (let step = 0; step < steps; step++) {
      const member = random.pick(this.members);
      const recolour = () => this.recolour(member, random.pick([1, BUILT_IN, BUILT_IN + 1, member.blocks.length - 1]));
      const fork = () => this.fork(member, random.int(0, member.revision));
      const remove = () => this.members.length > 4 && this.remove(member);
      await random.pick([recolour, recolour, recolour, () => this.add(member), fork, remove])();
    }
  }

  async assertServedBy(api) {
    for (const { world, blocks } of this.members) {
      assert.deepEqual((await api.world(world.info.name).get("/blocks")).blocks, blocks, world.info.name);
    }
  }

  #keep(member) {
    this.members.push(member);
    return member;
  }
}

describe("inherited block types", patience, () => {
  it("cost a fork no room, and give theirs back with the last world that needs them", () =>
    withDaemon({}, async ({ api, daemon }) => {
      const family = new Family(api);
      const empty = await usedBytes(api);
      const parent = await family.found(2000);
      const full = await usedBytes(api);
      const forks = [await family.fork(parent), await family.fork(parent)];
      const heir = await family.fork(forks[0]);
      assert.ok((await usedBytes(api)) - full < (full - empty) / 10);
      for (const member of [parent, ...forks]) await family.remove(member);
      await daemon.restart();
      await family.assertServedBy(api);
      await family.remove(heir);
      await eventually(async () => (await usedBytes(api)) - empty < (full - empty) / 4);
    }));

  scenario("stay each world's own, on a follower, in the feed, over restarts and in a backup", async (scene) => {
    const random = new Random(seed);
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    const family = new Family(primary.api);
    const assertFeedTells = async () => {
      const told = {};
      for (const { json } of await readFeed(await scene.client(broker), await untilPublished(primary))) {
        told[json.name] ??= [];
        for (const block of json.blocks ?? []) told[json.name][block.id] = block;
      }
      for (const { world, blocks } of family.members) {
        assert.deepEqual(told[world.info.name].slice(BUILT_IN), blocks.slice(BUILT_IN), world.info.name);
      }
    };
    const assertAllAgree = async () => {
      await untilCaughtUp(primary, follower);
      for (const { api } of [primary, follower]) await family.assertServedBy(api);
    };

    const root = await family.found(40);
    const first = await family.fork(root);
    await family.recolour(root, BUILT_IN);
    await family.add(root);
    const second = await family.fork(root);
    for (const id of [1, BUILT_IN, BUILT_IN, root.blocks.length - 1]) await family.recolour(root, id);
    await family.recolour(first, BUILT_IN + 1);
    await family.add(first);
    await family.fork(first);
    await family.fork(second, 0);
    await family.recolour(first, BUILT_IN);
    await family.recolour(second, BUILT_IN + 1);
    await assertAllAgree();
    await family.remove(root);
    await family.remove(first);

    for (let round = 0; round < scaled(2, 12); round++) {
      await assertAllAgree();
      await follower.stop();
      await primary.restart();
      await family.wander(random, 25);
      await follower.start();
    }
    await assertAllAgree();
    await assertFeedTells();
    const dataDir = await restoreFile(await saveBackup(primary));
    await succeeds(["verify", "--data", dataDir]);
    await succeeds(["compact", "--data", dataDir]);
    await withDaemon({ dataDir }, ({ api }) => family.assertServedBy(api));
  });

  const release = process.env.VOXELD_RELEASE_BIN;
  const skip = !(release && existsSync(release)) && "VOXELD_RELEASE_BIN names no voxeld 1.0.0";
  it("are refused by version 1.0.0 in a sentence, while 32 types are still copied for it", { skip }, async () => {
    const dataDir = scratchFolder();
    const old = (...args) => promisify(execFile)(release, [...args, "--data", dataDir], { timeout: 20_000 });
    const forkWith = (count) =>
      withDaemon({ dataDir }, async ({ api }) => (await api.createWorld({ blocks: types(count) })).fork());
    await forkWith(32);
    await old("verify");
    await forkWith(33);
    const before = readFileSync(join(dataDir, "worlds.mdb"));
    for (const args of [["serve", "--listen", "127.0.0.1:0"], ["verify"], ["compact"]]) {
      await assert.rejects(old(...args), { code: 1, stderr: /format 2.*upgrade voxeld/ });
    }
    assert.ok(before.equals(readFileSync(join(dataDir, "worlds.mdb"))));
  });
});
