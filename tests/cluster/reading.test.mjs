// What a follower serves, and what it does when it is asked for something that it does not have yet.
import assert from "node:assert/strict";
import { after, describe } from "node:test";
import { archivePaths, fillArchive } from "../operations/support/archive.mjs";
import { readMetrics } from "../operations/support/metrics.mjs";
import { sampleRequest, samples } from "../operations/support/samples.mjs";
import { patience } from "../operations/support/scale.mjs";
import { boxQuery } from "../support/api.mjs";
import { assertSameIds } from "../support/model.mjs";
import { NODE_LIST, nodeList } from "../support/node-list.mjs";
import { eventually, prune } from "../support/suite.mjs";
import { startBroker } from "./support/broker.mjs";
import { noisyImage, writeLabels, writeNoise } from "./support/contents.mjs";
import { untilCaughtUp, untilPublished, untilStatus } from "./support/nodes.mjs";
import {
  assertSameBlobs,
  assertSameReply,
  assertSameWorlds,
  copiesOf,
  essenceOf,
  SITE,
  worldsOf,
} from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";
import { readStream } from "./support/stream.mjs";

const broker = await startBroker();

function untilHolding({ api }, requests) {
  return eventually(async () => (await readMetrics(api)).voxeld_replication_waits === requests);
}

async function linkedPair(scene) {
  const primary = await scene.primary(broker);
  const world = await primary.api.createWorld();
  const link = await scene.link(broker);
  const follower = await scene.follower(link, primary);
  return { primary, world, link, follower, copy: follower.api.world(world.info.id) };
}

describe("a follower", patience, () => {
  after(() => broker.close());

  describe("that is up to date", { concurrency: true }, () => {
    scenario("answers every read as the primary does, whether it came by the stream or by a backup", async (scene) => {
      const primary = await scene.primary(broker);
      const early = await scene.follower(broker, primary);
      await fillArchive(primary.api);
      for (const { scope, prepare } of samples) if (scope === "read") await prepare?.(primary.api.world("mine"));
      const nodes = [primary, early, await scene.follower(broker, primary)];
      await assertSameWorlds(...nodes);
      for (const path of await archivePaths(primary.api)) await assertSameReply(nodes, path);

      const isOwn = ({ name, isSocket }) => isSocket || /metrics|replication|^GET (~|\/v1\/worlds)$/.test(name);
      for (const sample of samples.filter((sample) => /none|read/.test(sample.scope) && !isOwn(sample))) {
        const replies = await Promise.all(nodes.map(({ api }) => api.send(...sampleRequest(sample, "mine"))));
        assert.equal(replies[0].status, 200, sample.name);
        for (const reply of replies) assert.deepEqual(essenceOf(reply), essenceOf(replies[0]), sample.name);
      }
      await early.api.world("pruned").refused("pruned", "GET", "/voxels/0/0/0?rev=1");
      assert.equal(await copiesOf(early), 1);
    });

    scenario("serves nothing stale from its caches", async (scene) => {
      const { primary, follower } = await linkedPair(scene);
      let world = await primary.api.createWorld({ name: "arena", generator: "layers" });
      for (const change of [
        () => {},
        () => world.set([0, -1, 0], "air"),
        () => world.edit([{ op: "sphere", center: [0, 0, 0], radius: 40, block: "glass" }]),
        () => world.ok("PATCH", "/blocks/glass", { color: "#ff00ff" }),
        () => world.post("/blocks", { name: "slab", size: [1, 0.5, 1] }).then(() => world.fill(SITE, "slab")),
        () => world.post("/reverts", { select: { after: 1 } }),
        () => prune(world, 1),
        async () => {
          await world.ok("DELETE", "");
          world = await primary.api.createWorld({ name: "arena" });
        },
      ]) {
        await change();
        await untilCaughtUp(primary, follower);
        await assertSameBlobs([primary, follower], "arena");
      }
      for (const seed of [1, 2]) {
        await world.ok("PUT", "/textures/stone", noisyImage(seed, 8));
        await untilCaughtUp(primary, follower);
        assert.deepEqual(await follower.api.world("arena").get("/textures/stone"), noisyImage(seed, 8));
      }
    });

    scenario("tells subscribers of new types before their use, and of the world's deletion", async (scene) => {
      const { world, copy } = await linkedPair(scene);
      const socket = await copy.socket();
      await socket.subscribe();
      const { id } = await world.post("/blocks", { name: "slab" });
      await world.set([0, 0, 0], "slab");
      assert.equal((await socket.take()).blocks[id].name, "slab");
      assert.deepEqual((await socket.commitsUntil(1))[0].chunks, [{ chunk: [0, 0, 0], runs: [[0, 1, id]] }]);
      await world.ok("DELETE", "");
      assert.equal(await socket.closed, 1001);
    });

    for (const [limit, side] of [
      [32_768, 64],
      [2 ** 20, 160],
    ]) {
      scenario(`gets a commit larger than a broker's limit of ${limit} bytes`, async (scene) => {
        const small = await scene.broker({ max_payload: limit });
        const primary = await scene.primary(small);
        const follower = await scene.follower(small, primary);
        const world = await primary.api.createWorld();
        const { box, ids } = await writeNoise(world, 1, side);
        await untilCaughtUp(primary, follower);
        const messages = await readStream(await scene.client(small), await untilPublished(primary));
        assert.ok(messages.reduce((total, { bytes }) => total + bytes, 0) > limit, "the commit is too small to tell");

        const image = noisyImage(1, 400);
        await world.ok("PUT", "/textures/large", image);
        await writeLabels(world, ["after"]);
        await assertSameWorlds(primary, follower);
        assertSameIds(await follower.api.world(world.info.id).ids(box, 1), ids);
        assert.deepEqual(await follower.api.world(world.info.id).get("/textures/large"), image);
        assert.equal(await copiesOf(follower), 1);
      });
    }

    scenario("has nothing of another primary on the same broker", async (scene) => {
      const pairs = [await linkedPair(scene), await linkedPair(scene)];
      for (const [index, { primary }] of pairs.entries()) {
        await writeLabels(await primary.api.createWorld({ name: "arena" }), [`only in ${index}`]);
        await writeLabels(primary.api.world("main"), Array(index + 1).fill("main"));
      }
      for (const { primary, follower } of pairs) await assertSameWorlds(primary, follower);
      const ids = (await Promise.all(pairs.map(({ follower }) => worldsOf(follower)))).flat().map(({ id }) => id);
      assert.equal(new Set(ids).size, 6);
    });

    scenario("refuses a revision or a world that never comes", async (scene) => {
      const { follower, copy } = await linkedPair(scene);
      const socket = await copy.socket();
      socket.send({ type: "subscribe", since: 5 });
      await copy.refused("revision_not_found", "GET", "/voxels/0/0/0?rev=5");
      assert.equal((await socket.expect("resync")).revision, 0);
      await follower.api.world("nowhere").refused("world_not_found", "GET", "");
    });

    scenario("says to try elsewhere once it knows that it is behind", async (scene) => {
      const { world, link, follower, copy } = await linkedPair(scene);
      link.sever();
      await writeLabels(world, ["unheard"]);
      const fork = await world.fork();
      await untilStatus(follower, ({ lag }) => lag.entries > 0);
      const socket = await copy.socket();
      socket.send({ type: "subscribe", since: 1 });
      const replies = await Promise.all([
        copy.send("GET", "/voxels/0/0/0?rev=1"),
        follower.api.world(fork.info.id).send("GET", ""),
      ]);
      assert.deepEqual([...replies.map(({ status }) => status), await socket.closed], [503, 503, 1013]);
      assert.equal(await copy.blockAt([0, 0, 0]), "air");
    });
  });

  // One at a time, since a follower waits only briefly.
  describe("that is a moment behind", () => {
    scenario("holds a read until it has the revision", async (scene) => {
      const { world, link, follower, copy } = await linkedPair(scene);
      const requests = [
        ["GET", "/voxels/0/0/0?rev=1"],
        ["GET", "/meshes/0/0/0?rev=1"],
        ["GET", `/summary?${boxQuery(SITE)}&rev=1`],
        ["GET", "/changes?from=0&to=1"],
        ["GET", "/changes?from=1&to=0"],
        ["GET", "/edits?after=1"],
        ["POST", "/batch", { kind: "chunk", nodes: [[0, 0, 0, 0]], rev: 1 }],
        ["POST", "/batch", nodeList([[0, 0, 0, 0, 0]], { rev: 1 }), NODE_LIST],
        ["POST", "/raycasts", { rays: [{ origin: [0.5, 9, 0.5], to: [0.5, -9, 0.5] }], rev: 1 }],
      ];
      link.stall();
      await writeLabels(world, ["awaited"]);
      const expected = await Promise.all(requests.map((request) => world.ok(...request)));
      const reading = Promise.all(requests.map((request) => copy.ok(...request)));
      await untilHolding(follower, requests.length);
      assert.equal(await copy.revision(), 0);
      link.resume();
      assert.deepEqual(await reading, expected);
    });

    scenario("answers a socket's messages in order, though the first must wait", async (scene) => {
      const { world, link, follower, copy } = await linkedPair(scene);
      const socket = await copy.socket();
      link.stall();
      await writeLabels(world, ["awaited"]);
      socket.send({ type: "subscribe", since: 1 });
      socket.send({ type: "ping" });
      await untilHolding(follower, 1);
      link.resume();
      assert.deepEqual([(await socket.take()).type, (await socket.take()).type], ["subscribed", "pong"]);
    });

    scenario("holds a read or a socket until it has the world", async (scene) => {
      const { world, link, follower } = await linkedPair(scene);
      link.stall();
      const { info } = await world.fork();
      const reading = Promise.all([follower.api.world(info.name).get(""), follower.api.world(info.id).socket()]);
      await untilHolding(follower, 2);
      link.resume();
      const [{ id }, socket] = await reading;
      assert.deepEqual([id, (await socket.subscribe()).world], [info.id, info.id]);
    });

    scenario("takes over a subscriber from another follower with no gap and no repeat", async (scene) => {
      const { primary, world, link, follower: slow } = await linkedPair(scene);
      const quick = await scene.follower(broker, primary);
      const heard = [];
      let written = 0;
      const write = (count) =>
        writeLabels(
          world,
          Array.from({ length: count }, () => `edit ${++written}`),
        );
      /** The edits go on while the subscriber is away, and while it catches up. */
      const moveTo = async (follower, meanwhile = () => {}) => {
        await write(3);
        const socket = await follower.api.world(world.info.id).socket();
        const since = heard.length;
        const [{ revision }] = await Promise.all([socket.subscribe({ world: world.info.id, since }), meanwhile()]);
        assert.equal(revision, since);
        const [commits] = await Promise.all([socket.commitsUntil(written + 5), write(5)]);
        heard.push(...commits);
        socket.close();
      };

      await moveTo(quick);
      await moveTo(slow);
      link.stall();
      await moveTo(quick);
      assert.ok((await slow.api.world(world.info.id).revision()) < heard.length);
      await moveTo(slow, () => untilHolding(slow, 1).then(() => link.resume()));
      await moveTo(quick, () => slow.kill());

      const socket = await world.socket();
      await socket.subscribe({ since: 0 });
      assert.deepEqual(heard, await socket.commitsUntil(written));
    });
  });
});
