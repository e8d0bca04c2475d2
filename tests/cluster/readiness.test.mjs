// What each node says of its role, its lag and its readiness.
import assert from "node:assert/strict";
import { after, describe } from "node:test";
import { readMetrics } from "../operations/support/metrics.mjs";
import { patience } from "../operations/support/scale.mjs";
import { SECRET } from "../operations/support/tokens.mjs";
import { startBroker } from "./support/broker.mjs";
import { labelsOf, writeLabels } from "./support/contents.mjs";
import {
  followerArgs,
  primaryArgs,
  statusOf,
  untilCaughtUp,
  untilPublished,
  untilReady,
  untilStatus,
} from "./support/nodes.mjs";
import { assertSameWorlds, copiesOf } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";

const broker = await startBroker();
const impatient = { args: ["--max-lag", "1"] };
const readiness = async (node) => (await node.api.send("GET", "/readyz")).status;

describe("readiness and lag", { ...patience, concurrency: true }, () => {
  after(() => broker.close());

  scenario("are reported alike by the route and the metrics, in every role", async (scene) => {
    const alone = await statusOf(await scene.node());
    assert.deepEqual([alone.role, alone.stream, alone.broker, alone.ready], ["alone", null, false, true]);

    const primary = await scene.primary(broker, { secret: SECRET, streamMegabytes: 5 });
    const follower = await scene.follower(broker, primary, { secret: SECRET });
    await writeLabels(primary.api.world("main"), ["one"]);
    await untilCaughtUp(primary, follower);
    const { lineage, epoch, sequence } = await untilPublished(primary);
    const stream = `voxeld-${lineage}`;
    const shared = { lineage, epoch, sequence, stream, broker: true, ready: true, problem: null, tokens: true };
    for (const [node, role] of [
      [primary, "primary"],
      [follower, "follower"],
    ]) {
      const status = await statusOf(node);
      assert.deepEqual(status, { ...status, ...shared, role, lag: { entries: 0, seconds: 0 } });
      const metrics = await readMetrics(node.api);
      const names = ["replication_lag_entries", "broker_connected", `replication_role{role="${role}"}`];
      assert.deepEqual([...names.map((name) => metrics[`voxeld_${name}`]), await readiness(node)], [0, 1, 1, 200]);
    }
    const { config } = await broker.stream(stream);
    assert.deepEqual([config.max_bytes, config.num_replicas, config.storage], [5 * 2 ** 20, 1, "file"]);
  });

  scenario("show a broker that is down: followers fall behind, and the primary goes on", async (scene) => {
    const own = await scene.broker();
    const primary = await scene.primary(own, impatient);
    const follower = await scene.follower(own, primary, impatient);
    await untilPublished(primary);
    await own.kill();
    await writeLabels(primary.api.world("main"), ["a", "b", "c"]);

    const behind = await untilStatus(follower, ({ ready, lag }) => !ready && lag.entries === 3);
    assert.ok(behind.lag.seconds >= 1 && !behind.broker && behind.problem, JSON.stringify(behind));
    const unpublished = await untilStatus(primary, ({ lag }) => lag.seconds > 1);
    assert.deepEqual([unpublished.lag.entries, unpublished.broker], [3, false]);
    assert.deepEqual([await readiness(primary), await readiness(follower)], [200, 503]);
    for (const { api } of [primary, follower]) {
      const metrics = await readMetrics(api);
      assert.deepEqual([metrics.voxeld_replication_lag_entries, metrics.voxeld_broker_connected], [3, 0]);
      assert.ok(metrics.voxeld_replication_lag_seconds >= 1);
    }
    assert.deepEqual(await labelsOf(follower.api.world("main")), []);
    assert.equal((await follower.api.world("main").edit([], { meta: "forwarded" })).revision, 4);

    await own.start();
    await assertSameWorlds(primary, follower);
    assert.deepEqual([await readiness(follower), await copiesOf(follower)], [200, 1]);
  });

  scenario("keep a follower in service while the primary is down, also over its own restart", async (scene) => {
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary, impatient);
    await writeLabels(primary.api.world("main"), ["heard"]);
    await untilCaughtUp(primary, follower);
    await follower.stop();
    await writeLabels(primary.api.world("main"), ["published"]);
    const { sequence } = await untilPublished(primary);
    await primary.kill();
    await follower.start();
    await untilStatus(follower, (status) => status.ready && status.sequence === sequence);
    // This read waits for longer than --max-lag.
    await follower.api.world("main").refused("revision_not_found", "GET", "/voxels/0/0/0?rev=3");
    assert.equal(await readiness(follower), 200);
    assert.deepEqual(await labelsOf(follower.api.world("main")), ["heard", "published"]);
  });

  scenario("take a follower out of service that hears from neither the primary nor the broker", async (scene) => {
    const primary = await scene.primary(broker);
    const [link, proxy] = [await scene.link(broker), await scene.proxy(primary)];
    const follower = await scene.follower(link, proxy, impatient);
    link.sever();
    proxy.close();
    await writeLabels(primary.api.world("main"), ["unheard"]);
    await untilStatus(follower, ({ ready, lag }) => !ready && lag.seconds >= 1);
    await follower.api.world("main").refused("busy", "GET", "/voxels/0/0/0?rev=1");
    link.mend();
    await assertSameWorlds(primary, follower);
  });

  scenario("take a follower out of service whose primary now runs without the broker", async (scene) => {
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary, impatient);
    primary.args = [];
    await primary.restart();
    await writeLabels(primary.api.world("main"), ["unpublished"]);
    await untilStatus(follower, ({ ready, problem }) => !ready && /--nats/.test(problem));
  });

  scenario("let the parts start in any order", async (scene) => {
    const own = await scene.broker();
    await own.kill();
    const primary = await scene.node({ args: primaryArgs(own) });
    await writeLabels(primary.api.world("main"), ["before the broker"]);
    await primary.stop();
    const follower = await scene.node({ args: followerArgs(own, primary) });
    assert.equal(await readiness(follower), 503);
    assert.equal((await follower.api.send("GET", "/healthz")).status, 200);
    assert.equal((await follower.api.send("GET", "/v1/worlds/main")).status, 503);

    await primary.start();
    await writeLabels(primary.api.world("main"), ["still before"]);
    await own.start();
    await untilReady(primary);
    await writeLabels(primary.api.world("main"), ["after"]);
    await assertSameWorlds(primary, follower);
  });

  scenario("are never reached by a new follower with another secret, which says why and ends", async (scene) => {
    const primary = await scene.primary(broker, { secret: SECRET });
    await assert.rejects(
      scene.node({ args: followerArgs(broker, primary), secret: `not ${SECRET}` }),
      /same VOXELD_SECRET/,
    );
  });

  scenario("follow the broker's listed nodes, not those that it advertises", async (scene) => {
    const link = await scene.link(await scene.broker({ nodes: 3 }));
    const primary = await scene.primary(link, { args: ["--nats-replicas", "1"] });
    link.sever();
    await writeLabels(primary.api.world("main"), ["held back"]);
    assert.equal((await untilStatus(primary, ({ lag }) => lag.entries === 0 || lag.seconds > 3)).broker, false);
    link.mend();
    await untilPublished(primary);
  });
});
