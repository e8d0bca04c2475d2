// The stream's JSON messages, as a backend reads them with a NATS client and nothing of voxeld's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe } from "node:test";
import { start } from "../bench/support/processes.mjs";
import { patience, scaled, seed, together } from "../operations/support/scale.mjs";
import { projectRoot } from "../support/daemon.mjs";
import { assertSameIds, contains, Model, voxelsOfRuns } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { randomOp } from "../support/random-ops.mjs";
import { eventually, prune } from "../support/suite.mjs";
import { startBroker } from "./support/broker.mjs";
import { noisyImage, writeLabels, writeNoise } from "./support/contents.mjs";
import { statusOf, untilPublished } from "./support/nodes.mjs";
import { SITE, worldsOf } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";
import { readFeed, readStream } from "./support/stream.mjs";

const broker = await startBroker();

/** What a backend knows of empty worlds from the feed alone, by id. Each has a model for every revision. */
function rebuild(feed) {
  const worlds = new Map();
  for (const { json: message } of feed) {
    const { type, change, name, parent } = message;
    if (change === "created") {
      const models = parent ? worlds.get(parent.id).models.slice(0, parent.revision + 1) : [new Model(SITE)];
      worlds.set(message.world, { name, models, blocks: [], textures: [] });
    }
    const world = worlds.get(message.world);
    if (!world) continue;
    assert.ok(!world.isDeleted, `a message of a deleted world: ${JSON.stringify(message)}`);
    assert.equal(name, world.name);
    if (change === "deleted") world.isDeleted = true;
    else if (type === "world") Object.assign(world, { retention: message.retention, oldest: message.oldest_revision });
    for (const block of message.blocks ?? []) world.blocks[block.id] = block;
    world.textures.push(...(message.textures ?? []));
    for (const { previous, revision, chunks } of message.commits ?? []) {
      assert.deepEqual([previous, revision], [world.models.length - 1, world.models.length]);
      const model = world.models.at(-1).clone();
      for (const [pos, id] of voxelsOfRuns(chunks)) model.set(pos, id);
      world.models.push(model);
    }
  }
  return worlds;
}

async function commitsIn(scene, primary, own = broker) {
  const feed = await readFeed(await scene.client(own), await untilPublished(primary));
  return feed.flatMap(({ json }) => json.commits ?? []);
}

describe("the change feed", { ...patience, concurrency: true }, () => {
  after(() => broker.close());

  scenario("is enough to rebuild every revision of every world", async (scene) => {
    const random = new Random(seed);
    const primary = await scene.primary(broker);
    const build = (world) =>
      together(4, async () => {
        for (let edit = 0; edit < scaled(5, 100); edit++) await world.edit([randomOp(random, SITE)], { meta: edit });
      });
    const trunk = await primary.api.createWorld({ bounds: SITE });
    await build(trunk);
    const slab = await trunk.post("/blocks", { name: "slab", size: [1, 0.5, 1] });
    await trunk.set([0, 0, 0], "slab");
    const branch = await trunk.fork(7);
    await Promise.all([build(trunk), build(branch)]);
    const twig = await branch.fork();
    await untilPublished(primary);
    await branch.ok("DELETE", "");
    await build(twig);
    const stone = await trunk.ok("PATCH", "/blocks/stone", { color: "#123456" });
    await trunk.ok("PUT", "/textures/bark", noisyImage(1, 4));
    await untilPublished(primary);
    await prune(twig, 5);
    await twig.ok("PATCH", "", { retention: { max_revisions: 500 } });

    const status = await untilPublished(primary);
    const feed = await readFeed(await scene.client(broker), status);
    assert.equal(feed[0].kind, "reset");
    for (const [index, { kind, world, epoch, json }] of feed.entries()) {
      assert.deepEqual([json.type, json.world ?? "-", json.epoch, epoch], [kind, world, status.epoch, status.epoch]);
      assert.ok(json.sequence >= (feed[index - 1]?.json.sequence ?? 0) && json.sequence <= status.sequence);
    }

    const rebuilt = rebuild(feed);
    assert.ok(rebuilt.get(branch.info.id).isDeleted);
    const { blocks, textures } = rebuilt.get(trunk.info.id);
    assert.deepEqual([blocks[slab.id], blocks[stone.id], textures], [slab, stone, ["bark"]]);
    for (const info of (await worldsOf(primary)).filter(({ name }) => name !== "main")) {
      const { models, retention, oldest } = rebuilt.get(info.id);
      assert.deepEqual([models.length - 1, retention, oldest], [info.revision, info.retention, info.oldest_revision]);
      for (let rev = oldest; rev <= info.revision; rev++) {
        assertSameIds(await primary.api.world(info.id).ids(SITE, rev), models[rev].ids, `${info.name} at ${rev}`);
      }
    }
  });

  scenario("gives commits as the socket does, and can be filtered by kind and world", async (scene) => {
    const primary = await scene.primary(broker);
    const world = await primary.api.createWorld();
    await world.fill(SITE, "stone", { actor: "Zoë", tick: 7, label: "fill", meta: { boom: [0.5, null] } });
    await writeLabels(primary.api.world("main"), ["elsewhere"]);
    await world.edit([], { meta: "only a note" });
    const socket = await world.socket();
    await socket.subscribe({ since: 0 });
    const status = await untilPublished(primary);
    const filter = `voxeld.${status.lineage}.diff.${world.info.id}.${status.epoch}`;
    assert.deepEqual(
      (await readStream(await scene.client(broker), status, filter)).flatMap(({ json }) => json.commits),
      (await socket.commitsUntil(2)).map(({ stale, ...commit }) => commit),
    );
  });

  scenario(
    "gives the box of a commit that is too large for a message, or gone before it is published",
    async (scene) => {
      const small = await scene.broker({ max_payload: 32_768 });
      const link = await scene.link(small);
      const primary = await scene.primary(link);
      const world = await primary.api.createWorld();
      const { box } = await writeNoise(world, 1, 32);
      await untilPublished(primary);
      link.sever();
      await world.set([99, 0, 0], "sand");
      await world.ok("DELETE", "");
      link.mend();
      const [large, gone] = await commitsIn(scene, primary, small);
      assert.deepEqual([large.truncated, large.min, large.max, large.chunks], [true, box.min, box.max, undefined]);
      assert.ok(gone.revision === 2 && (gone.truncated ? contains(gone, [99, 0, 0]) : gone.chunks.length === 1));
    },
  );

  scenario("is printed by the example in the docs", async (scene) => {
    const primary = await scene.primary(broker);
    const source = readFileSync(join(projectRoot, "docs/change-feed.md"), "utf8")
      .match(/```js\n(.*?)```/s)[1]
      .replace(
        /127\.0\.0\.1:(\d+)/g,
        (_, port) => `127.0.0.1:${{ 8080: primary.port, 4222: broker.nodes[0].port }[port]}`,
      );
    await writeLabels(primary.api.world("main"), ["before"]);
    const example = start(process.execPath, ["--input-type=module", "-e", source], { cwd: join(projectRoot, "tests") });
    scene.others.push({ close: example.stop });
    let output = "";
    example.stdout.on("data", (text) => {
      output += text;
    });
    const printed = (label) => Promise.race([example.ended, eventually(() => output.includes(label))]);
    await printed("before");
    await writeLabels(primary.api.world("main"), ["after"]);
    await printed("after");
    assert.deepEqual(
      output.match(/^ +label: '\w+'/gm).map((line) => line.split("'")[1]),
      ["before", "after"],
    );
  });

  scenario("has each commit once, though a first try arrives after the second", async (scene) => {
    const link = await scene.link(broker);
    const primary = await scene.primary(link);
    await untilPublished(primary);
    const deliver = link.delay();
    await writeLabels(primary.api.world("main"), ["sent twice"]);
    await untilPublished(primary);
    await deliver();
    await writeLabels(primary.api.world("main"), ["next"]);
    assert.deepEqual(
      (await commitsIn(scene, primary)).map(({ label }) => label),
      ["sent twice", "next"],
    );
  });

  scenario("has each commit once, though acknowledgements are lost and the primary is killed", async (scene) => {
    const link = await scene.link(broker);
    const primary = await scene.primary(link);
    const labels = [];
    for (const interrupt of [() => link.cut(), () => primary.kill().then(() => primary.start())]) {
      const more = [0, 1, 2].map((index) => `edit ${labels.length + index}`);
      labels.push(...more);
      link.stall();
      await writeLabels(primary.api.world("main"), more);
      assert.ok((await statusOf(primary)).lag.entries > 0);
      await interrupt();
      await untilPublished(primary);
    }
    assert.deepEqual(
      (await commitsIn(scene, primary)).map(({ label }) => label),
      labels,
    );
  });
});
