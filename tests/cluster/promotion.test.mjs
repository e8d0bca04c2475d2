// A follower becomes the primary, and the old one is fenced off.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe } from "node:test";
import { Ledger } from "../operations/support/ledger.mjs";
import { fails, scratchFolder, succeeds } from "../operations/support/process.mjs";
import { patience, seed, together } from "../operations/support/scale.mjs";
import { SECRET, sign } from "../operations/support/tokens.mjs";
import { reservePort } from "../support/ports.mjs";
import { eventually } from "../support/suite.mjs";
import { restoreFile, saveBackup, supersededFiles } from "./support/backups.mjs";
import { startBroker } from "./support/broker.mjs";
import { labelsOf, writeLabels, writeMegabytes } from "./support/contents.mjs";
import { followerArgs, statusOf, untilCaughtUp, untilPublished, untilStatus, whilePaused } from "./support/nodes.mjs";
import { assertSameWorlds, SITE, worldsOf } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";
import { readStream } from "./support/stream.mjs";

const broker = await startBroker();
const promote = (node, ...flags) => succeeds(["promote", "--url", node.url, ...flags]);
const main = (node) => node.api.world("main");
const superseded = (node) => untilStatus(node, ({ role }) => role === "superseded");

/** A primary and its heir, which have the commit "shared". Each has a link of its own to the broker. */
async function pair(scene, options) {
  const [oldLink, heirLink] = await together(2, () => scene.link(broker));
  const old = await scene.primary(oldLink, options);
  const heir = await scene.follower(heirLink, old);
  await writeLabels(main(old), ["shared"]);
  await untilCaughtUp(old, heir);
  return { old, oldLink, heir, heirLink };
}

/** The old primary knows that it is one, and has put nothing in the stream since the heir began to. */
async function assertFenced(scene, old, heir) {
  const { epoch: oldEpoch, lineage } = await superseded(old);
  await main(old).refused("not_primary", "POST", "/edits", { ops: [], meta: 1 });
  assert.equal((await old.api.send("GET", "/readyz")).status, 503);
  assert.equal((await labelsOf(main(old)))[0], "shared");

  await writeLabels(main(heir), ["new"]);
  const status = await untilPublished(heir);
  const client = await scene.client(broker);
  const messages = await readStream(client, status);
  const since = messages.slice(messages.findIndex(({ epoch }) => epoch === status.epoch));
  assert.deepEqual([since[0].kind, [...new Set(since.map(({ epoch }) => epoch))]], ["reset", [status.epoch]]);
  // The broker itself keeps the fence, whatever the old primary believes.
  await assert.rejects(client.jetstream().publish(`voxeld.${lineage}.journal.-.${oldEpoch}`), { code: "503" });
  assert.deepEqual(await labelsOf(main(heir)), ["shared", "new"]);
}

describe("promotion", { ...patience, concurrency: true }, () => {
  after(() => broker.close());

  scenario("keeps worlds, history and answers, under new ids", async (scene) => {
    const { old, heir } = await pair(scene);
    const keyed = ["/edits", { ops: [{ op: "set", pos: [1, 1, 1], block: "sand" }] }, { "Idempotency-Key": "k" }];
    const receipt = await main(old).post(...keyed);
    const fork = await main(old).fork(1);
    await untilCaughtUp(old, heir);
    const [before, was, summary] = [await worldsOf(old), await statusOf(old), await main(old).summary(SITE)];
    const socket = await main(heir).socket();
    await old.kill();
    await promote(heir);

    assert.equal(await socket.closed, 1001);
    const { role, lineage, epoch } = await statusOf(heir);
    assert.ok(role === "primary" && lineage === was.lineage && epoch > was.epoch);
    const worlds = await worldsOf(heir);
    const withoutIds = ({ id, parent, ...world }) => ({ ...world, parent: parent?.name });
    assert.deepEqual(worlds.map(withoutIds), before.map(withoutIds));
    for (const { id } of before) await heir.api.world(id).refused("world_not_found", "GET", "");
    const { id } = await main(heir).get("");
    assert.equal((await heir.api.world(fork.info.name).get("")).parent.id, id);
    assert.deepEqual(await main(heir).summary(SITE), summary);
    assert.deepEqual(await main(heir).post(...keyed), receipt);

    const again = await main(heir).socket();
    again.send({ type: "subscribe", world: before.find(({ name }) => name === "main").id, since: 2 });
    assert.equal((await again.expect("resync")).world, id);
    await heir.stop();
    await succeeds(["verify", "--data", heir.dataDir]);
  });

  scenario("loses exactly what had not been published, which the old primary keeps when it rejoins", async (scene) => {
    const { old, oldLink, heir, heirLink } = await pair(scene);
    heirLink.stall();
    await writeLabels(main(old), ["published", "published too"]);
    await untilPublished(old);
    oldLink.sever();
    await writeLabels(main(old), ["lost"]);
    await old.kill();
    assert.deepEqual(await labelsOf(main(heir)), ["shared"]);
    heirLink.cut();
    await eventually(async () => (await heir.api.send("POST", "/v1/promotion", {})).status === 200);
    await untilStatus(heir, ({ role, ready }) => role === "primary" && ready);
    await writeLabels(main(heir), ["new"]);

    old.args = followerArgs(broker, heir);
    await old.start();
    await untilCaughtUp(heir, old);
    await writeLabels(main(old), ["forwarded"]);
    await assertSameWorlds(heir, old);
    assert.deepEqual(await labelsOf(main(old)), ["shared", "published", "published too", "new", "forwarded"]);
    const former = await scene.node({ dataDir: await restoreFile(supersededFiles(old)[0], "--separate") });
    assert.deepEqual(await labelsOf(main(former)), ["shared", "published", "published too", "lost"]);
  });

  scenario("keeps every commit that a busy primary got into the change feed", async (scene) => {
    const { old, heir } = await pair(scene);
    const { stream, epoch } = await statusOf(old);
    const published = [];
    const client = await scene.client(broker);
    const writing = together(4, async () => {
      for (let status = 200; status === 200; )
        ({ status } = await main(old).send("POST", "/edits", { ops: [], meta: 1 }));
    });
    await eventually(async () => (await main(heir).revision()) > 20);
    await promote(heir);
    await writing;
    for (const message of await readStream(client, { stream })) {
      if (message.kind === "diff" && message.epoch === epoch) published.push(...message.json.commits);
    }
    const kept = await main(heir).revision();
    assert.ok(kept >= published.at(-1).revision, `the feed told of ${published.at(-1).revision}, and ${kept} are kept`);
    assert.ok(kept <= (await main(old).revision()));
  });

  describe("fences off an old primary", { concurrency: true }, () => {
    scenario("that is running, for good", async (scene) => {
      const { old, oldLink, heir } = await pair(scene);
      const socket = await main(old).socket();
      await promote(heir);
      await assertFenced(scene, old, heir);
      socket.send({ type: "edit", ops: [], meta: 1 });
      assert.equal((await socket.expect("error")).code, "not_primary");
      oldLink.sever();
      await old.restart();
      assert.equal((await statusOf(old)).role, "superseded");
      await main(old).refused("not_primary", "DELETE", "");
      old.args = [];
      await old.restart();
      await main(old).refused("not_primary", "DELETE", "");
    });

    scenario("that was cut off, and went on writing", async (scene) => {
      const { old, oldLink, heir } = await pair(scene);
      oldLink.sever();
      await writeLabels(main(old), ["before"]);
      await promote(heir);
      await writeLabels(main(old), ["after"]);
      oldLink.mend();
      await assertFenced(scene, old, heir);
    });

    scenario("that was paused, with writes waiting", async (scene) => {
      const { old, heir } = await pair(scene);
      let waiting;
      await whilePaused(old, () => {
        waiting = together(4, () => main(old).send("POST", "/edits", { ops: [], meta: "late" }));
        return promote(heir);
      });
      await waiting;
      await assertFenced(scene, old, heir);
    });

    scenario("whose backup is restored beside it", async (scene) => {
      const { old } = await pair(scene);
      await assertFenced(
        scene,
        old,
        await scene.primary(broker, { dataDir: await restoreFile(await saveBackup(old)), args: ["--take-over"] }),
      );
    });

    scenario("that restarts with entries unpublished", async (scene) => {
      const { old, oldLink, heir } = await pair(scene);
      oldLink.sever();
      await writeLabels(main(old), ["unpublished"]);
      await old.kill();
      await promote(heir);
      oldLink.mend();
      await old.start();
      await main(old).refused("not_primary", "POST", "/edits", { ops: [], meta: 1 });
      await assertFenced(scene, old, heir);
    });
  });

  scenario("brings the other followers over, and outlasts a restart with the old flags", async (scene) => {
    const options = { secret: SECRET };
    const old = await scene.primary(broker, options);
    const port = await reservePort();
    const candidates = [old, { url: `http://127.0.0.1:${port}` }];
    const heir = await scene.follower(broker, candidates, { ...options, port });
    const other = await scene.follower(broker, candidates, options);
    await succeeds(["promote", "--url", heir.url], { VOXELD_TOKEN: sign() });
    await untilCaughtUp(heir, other);
    await writeLabels(main(other), ["forwarded"]);
    const [worlds, { epoch }] = [await worldsOf(heir), await statusOf(heir)];

    await heir.kill();
    await heir.start();
    await heir.api.post("/v1/promotion", {});
    const status = await statusOf(heir);
    assert.deepEqual([status.role, status.epoch, await worldsOf(heir)], ["primary", epoch, worlds]);
    await writeLabels(main(heir), ["restarted"]);
    await assertSameWorlds(heir, other);
    assert.deepEqual(await labelsOf(main(other)), ["forwarded", "restarted"]);
  });

  scenario("does not pass to a copy of the heir's directory, which follows when told to", async (scene) => {
    const { heir } = await pair(scene);
    await promote(heir);
    const dataDir = scratchFolder();
    copyFileSync(await saveBackup(heir), join(dataDir, "worlds.mdb"));
    const clone = await scene.follower(broker, heir, { dataDir });
    await writeLabels(main(clone), ["forwarded"]);
    assert.deepEqual([(await statusOf(heir)).role, (await statusOf(clone)).role], ["primary", "follower"]);
    await assertSameWorlds(heir, clone);
  });

  scenario("of two followers at once leaves one primary", async (scene) => {
    const { old, heir } = await pair(scene);
    const rivals = [heir, await scene.follower(broker, old)];
    await old.kill();
    const replies = await Promise.all(rivals.map(({ api }) => api.send("POST", "/v1/promotion", {})));
    const [first, second] = replies.map(({ status, json }) => (status === 200 ? json.epoch : 0));
    const [winner, loser] = first > second ? rivals : rivals.reverse();
    await untilStatus(winner, ({ role }) => role === "primary");
    await untilStatus(loser, ({ role }) => role === "follower");
    loser.args = followerArgs(broker, winner);
    await loser.restart();
    await writeLabels(main(winner), ["new"]);
    await assertSameWorlds(winner, loser);
  });

  scenario("loses nothing if the busy primary is first stopped with SIGTERM", async (scene) => {
    const { old, heir } = await pair(scene);
    const ledger = new Ledger(await old.api.createWorld(), seed);
    const writing = ledger.writeOnSocket(await ledger.world.socket(), 16);
    await eventually(() => ledger.acknowledged.size > 50);
    await old.stop();
    await writing;
    await promote(heir);
    ledger.world = heir.api.world(ledger.world.info.name);
    await ledger.audit();
  });

  scenario("outlasts the broker's election, when a node of it dies with the primary", async (scene) => {
    const three = await scene.broker({ nodes: 3 });
    const old = await scene.primary(three);
    const heir = await scene.follower(three, old);
    await writeLabels(main(old), ["shared"]);
    const { leader } = await three.stream((await untilPublished(old)).stream);
    await Promise.all([old.kill(), leader.kill()]);
    await promote(heir);
    await writeLabels(main(heir), ["new"]);
    await untilPublished(heir);
    assert.deepEqual(await labelsOf(main(heir)), ["shared", "new"]);
  });

  describe("needs force", { concurrency: true }, () => {
    scenario("without the broker, and sets the fence once it is back", async (scene) => {
      const { old, heir, heirLink } = await pair(scene);
      heirLink.sever();
      await writeLabels(main(old), ["published, and lost"]);
      await untilPublished(old);
      await fails(/broker/, ["promote", "--url", heir.url]);
      assert.equal((await statusOf(heir)).role, "follower");
      await promote(heir, "--force");
      assert.deepEqual(await labelsOf(main(heir)), ["shared"]);
      heirLink.mend();
      await assertFenced(scene, old, heir);
    });

    scenario("when the stream has moved past the follower, and a refusal leaves the primary be", async (scene) => {
      const old = await scene.primary(broker, { streamMegabytes: 2 });
      const proxy = await scene.proxy(old);
      await writeLabels(main(old), ["shared"]);
      const heir = await scene.follower(broker, proxy);
      await heir.stop();
      proxy.refusing = true;
      await writeMegabytes(main(old));
      await untilPublished(old);
      await heir.start();
      const stranded = await untilStatus(heir, ({ lag }) => lag.entries > 0);
      assert.deepEqual([stranded.broker, stranded.ready], [false, false]);
      await fails(/force/, ["promote", "--url", heir.url]);
      await writeLabels(main(old), ["still the primary"]);
      assert.equal((await untilPublished(old)).role, "primary");
      await promote(heir, "--force");
      await assertFenced(scene, old, heir);
    });
  });
});
