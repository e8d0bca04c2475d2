// When a follower takes a new backup in place of its data, and when it must not.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { after, describe } from "node:test";
import { fails, scratchFolder, succeeds } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { restoreFile, saveBackup, supersededFiles } from "./support/backups.mjs";
import { startBroker } from "./support/broker.mjs";
import { labelsOf, writeLabels, writeMegabytes, writeNoise } from "./support/contents.mjs";
import { followerArgs, primaryArgs, statusOf, untilCaughtUp, untilPublished, untilStatus } from "./support/nodes.mjs";
import { assertSameBlobs, assertSameWorlds, copiesOf, worldsOf } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";
import { readFeed } from "./support/stream.mjs";

const shared = await startBroker();

/** The follower is up to date, has warm caches, and reaches the broker by `link`. */
async function pair(scene, { broker = shared, ...options } = {}) {
  const primary = await scene.primary(broker, options);
  const link = await scene.link(broker);
  const follower = await scene.follower(link, primary);
  const world = await primary.api.createWorld();
  await writeLabels(world, ["first"]);
  await untilCaughtUp(primary, follower);
  await assertSameBlobs([primary, follower], world.info.name);
  return { primary, follower, link, world, copy: follower.api.world(world.info.name) };
}

/** The follower has caught up by this many copies, and goes on by the stream. */
async function assertRecovered(primary, follower, { info }, copies) {
  await assertSameWorlds(primary, follower);
  const made = await copiesOf(follower);
  assert.equal(made, copies ?? made);
  await writeLabels(primary.api.world(info.name), ["last"]);
  await assertSameWorlds(primary, follower);
  await assertSameBlobs([primary, follower], info.name);
  assert.equal(await copiesOf(follower), made);
  await follower.stop();
  await succeeds(["verify", "--data", follower.dataDir]);
}

async function snapshotOf(node) {
  const folder = scratchFolder();
  await node.stop();
  cpSync(node.dataDir, folder, { recursive: true });
  await node.start();
  return folder;
}

async function assertKeepsItsOwn(follower, worlds, why) {
  await untilStatus(follower, ({ problem }) => why.test(problem));
  assert.equal((await follower.api.world("main").send("POST", "/edits", { ops: [], meta: 1 })).status, 503);
  assert.deepEqual(await worldsOf(follower), worlds);
}

describe("a follower", { ...patience, concurrency: true }, () => {
  after(() => shared.close());

  describe("starts over", { concurrency: true }, () => {
    scenario("when the stream moved past it while it was stopped", async (scene) => {
      const { primary, follower, world } = await pair(scene, { streamMegabytes: 2 });
      await follower.stop();
      await writeLabels(world, ["missed"]);
      await writeMegabytes(world);
      await untilPublished(primary);
      await follower.start();
      await assertRecovered(primary, follower, world, 1);
    });

    scenario("when the stream moved past it while it was cut off, and closes its sockets", async (scene) => {
      const { primary, follower, link, world, copy } = await pair(scene, { streamMegabytes: 2 });
      const socket = await copy.socket();
      await socket.subscribe();
      link.sever();
      await writeLabels(world, ["missed"]);
      await writeMegabytes(world);
      await untilPublished(primary);
      link.mend();
      assert.equal(await socket.closed, 1001);
      await assertRecovered(primary, follower, world, 2);
    });

    scenario("when one entry is larger than the whole stream", async (scene) => {
      const { primary, follower, link, world } = await pair(scene, { streamMegabytes: 1 });
      link.sever();
      await writeNoise(world, 1, 160);
      await untilPublished(primary);
      link.mend();
      await assertRecovered(primary, follower, world, 2);
    });

    scenario("when the stream was purged of what it lacks, and nothing more is written", async (scene) => {
      const { primary, follower, link, world } = await pair(scene, { args: ["--journal-mb", "2"] });
      link.sever();
      await writeLabels(world, ["purged"]);
      // What is still in the journal would simply be published again.
      await writeMegabytes(world);
      const { stream } = await untilPublished(primary);
      await (await (await scene.client(shared)).jetstreamManager()).streams.purge(stream);
      link.mend();
      await assertRecovered(primary, follower, world, 2);
    });

    scenario("when the primary ran without a broker meanwhile", async (scene) => {
      const { primary, follower, world } = await pair(scene);
      primary.args = [];
      await primary.restart();
      await writeLabels(world, ["unpublished"]);
      primary.args = primaryArgs(shared);
      await primary.restart();
      await assertRecovered(primary, follower, world, 2);
    });

    scenario("when the primary's journal overflowed with the broker down", async (scene) => {
      const broker = await scene.broker();
      const { primary, follower, world } = await pair(scene, { broker, args: ["--journal-mb", "1"] });
      await broker.kill();
      await writeLabels(world, ["dropped from the journal"]);
      await writeMegabytes(world);
      await broker.start();
      const feed = await readFeed(await scene.client(broker), await untilPublished(primary));
      assert.equal(feed.filter(({ kind }) => kind === "reset").length, 2);
      await assertRecovered(primary, follower, world, 2);
    });

    scenario("when the broker lost what it had not passed on", async (scene) => {
      const broker = await scene.broker();
      const { primary, follower, link, world } = await pair(scene, { broker });
      link.sever();
      await writeLabels(world, ["lost by the broker"]);
      await untilPublished(primary);
      await broker.wipe();
      await writeLabels(world, ["while it was down"]);
      await broker.start();
      link.mend();
      await assertRecovered(primary, follower, world);
    });

    scenario(
      "when the primary was restored to an earlier revision, and keeps its former worlds each time",
      async (scene) => {
        const { primary, follower, world, copy } = await pair(scene);
        const backup = await saveBackup(primary);
        await writeLabels(world, ["undone", "undone too"]);
        await untilCaughtUp(primary, follower);
        const before = await statusOf(primary);
        await primary.stop();
        const restored = await scene.primary(shared, { dataDir: await restoreFile(backup), port: primary.port });
        const { lineage, epoch } = await statusOf(restored);
        assert.ok(lineage === before.lineage && epoch > before.epoch);
        await untilCaughtUp(restored, follower);
        assert.deepEqual(await labelsOf(copy), ["first"]);
        await follower.api.world(world.info.id).refused("world_not_found", "GET", "");

        await restored.stop();
        const again = await scene.primary(shared, { dataDir: await restoreFile(backup), port: primary.port });
        await assertRecovered(again, follower, world, 3);
        const kept = supersededFiles(follower);
        assert.equal(kept.length, 2);
        const former = await scene.node({ dataDir: await restoreFile(kept[0], "--separate") });
        assert.deepEqual(await labelsOf(former.api.world(world.info.name)), ["first", "undone", "undone too"]);
      },
    );
  });

  describe("does not start over", { concurrency: true }, () => {
    scenario("when the broker lost only what it had passed on", async (scene) => {
      const broker = await scene.broker();
      const { primary, follower, world } = await pair(scene, { broker });
      await untilPublished(primary);
      await broker.wipe();
      await writeLabels(world, ["while it was down"]);
      await broker.start();
      await assertRecovered(primary, follower, world, 1);
    });

    scenario("when the primary was killed with entries unpublished, or compacted", async (scene) => {
      const broker = await scene.broker();
      const { primary, follower, world } = await pair(scene, { broker });
      await broker.kill();
      await writeLabels(world, ["only in the journal"]);
      await primary.kill();
      await follower.stop();
      for (const { dataDir } of [primary, follower]) await succeeds(["compact", "--data", dataDir]);
      await Promise.all([broker.start(), primary.start(), follower.start()]);
      await assertRecovered(primary, follower, world, 0);
    });

    scenario("because a backup was restored with --separate", async (scene) => {
      const { primary, follower, world } = await pair(scene);
      const staging = await scene.primary(shared, {
        dataDir: await restoreFile(await saveBackup(primary), "--separate"),
      });
      await writeLabels(staging.api.world(world.info.name), ["only staged"]);
      assert.notEqual((await untilPublished(staging)).stream, (await statusOf(primary)).stream);
      await assertRecovered(primary, follower, world, 1);
    });

    for (const own of [[], ["forked"], ["forked", "and ahead"]]) {
      scenario(`for an old copy of the primary's directory, with ${own.length} writes of its own`, async (scene) => {
        const { primary, follower, link, world, copy } = await pair(scene);
        const dataDir = await snapshotOf(primary);
        await writeLabels(world, ["second"]);
        await untilCaughtUp(primary, follower);
        await primary.stop();
        link.sever();
        const old = await scene.node({ dataDir, port: primary.port, args: primaryArgs(link) });
        await writeLabels(old.api.world(world.info.id), own);
        link.mend();
        await untilStatus(old, ({ role }) => role === "superseded");
        await old.stop();
        await primary.start();
        await assertRecovered(primary, follower, world, 1);
        await follower.start();
        assert.deepEqual(await labelsOf(copy), ["first", "second", "last"]);
      });
    }

    scenario("from an old copy of the primary while it is ahead of it, and then keeps what it had", async (scene) => {
      const broker = await scene.broker();
      const { primary, follower, world } = await pair(scene, { broker });
      const dataDir = await snapshotOf(primary);
      await writeLabels(world, ["second", "third"]);
      await untilCaughtUp(primary, follower);
      const worlds = await worldsOf(follower);
      await primary.stop();
      await broker.wipe();
      await broker.start();
      const old = await scene.primary(broker, { dataDir, port: primary.port });
      await assertKeepsItsOwn(follower, worlds, /lacks writes/);

      await writeLabels(old.api.world(world.info.id), ["other", "history", "and", "longer"]);
      await assertRecovered(old, follower, world, 2);
      const former = await scene.node({ dataDir: await restoreFile(supersededFiles(follower)[0], "--separate") });
      assert.deepEqual(await labelsOf(former.api.world(world.info.name)), ["first", "second", "third"]);
    });

    scenario("from a primary of another lineage", async (scene) => {
      const { primary, follower } = await pair(scene);
      const worlds = await worldsOf(follower);
      const dataDir = await restoreFile(await saveBackup(primary), "--separate");
      await primary.stop();
      const stranger = await scene.primary(shared, { dataDir, port: primary.port });
      await assertKeepsItsOwn(follower, worlds, /other worlds/);
      assert.equal((await follower.api.send("GET", "/readyz")).status, 503);
      assert.equal(await stranger.api.world("main").revision(), 0);
    });

    scenario("from a primary of an earlier epoch", async (scene) => {
      const old = await scene.primary(await scene.broker());
      const restored = await scene.primary(shared, { dataDir: await restoreFile(await saveBackup(old)) });
      const follower = await scene.follower(shared, restored);
      const worlds = await worldsOf(follower);
      await restored.stop();
      follower.args = followerArgs(shared, old);
      await follower.restart();
      await assertKeepsItsOwn(follower, worlds, /before another took over/);
      assert.equal(await old.api.world("main").revision(), 0);
    });

    scenario("over the worlds of a daemon that was told to follow by mistake", async (scene) => {
      const node = await scene.node();
      await writeLabels(node.api.world("main"), ["precious"]);
      await node.stop();
      node.args = followerArgs(shared, await scene.primary(shared));
      await assert.rejects(node.start(), /ended with 1 .*other worlds/s);
      node.args = [];
      await node.start();
      await writeLabels(node.api.world("main"), ["its own again"]);
      assert.deepEqual(await labelsOf(node.api.world("main")), ["precious", "its own again"]);
    });
  });

  scenario("leaves a directory that will not serve without --follow", async (scene) => {
    const { follower } = await pair(scene);
    await follower.stop();
    const serve = ["serve", "--data", follower.dataDir, "--listen", "127.0.0.1:0"];
    for (const flags of [[], primaryArgs(shared)]) await fails(/--follow/, [...serve, ...flags]);
  });
});
