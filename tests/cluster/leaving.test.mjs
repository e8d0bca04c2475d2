// Clients that leave and daemons that stop, where another process is part of the work.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  begin,
  holdTurn,
  LONG_DRY_RUN,
  statusesIn,
  untilInProgress,
  untilMetric,
} from "../operations/support/long-work.mjs";
import { readMetrics } from "../operations/support/metrics.mjs";
import { patience } from "../operations/support/scale.mjs";
import { eventually } from "../support/suite.mjs";
import { untilCaughtUp, whilePaused } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";

/** Enough for a daemon to see that a client has left. */
const NOTICING_MS = 700;
const SET = { ops: [{ op: "set", pos: [0, 0, 0], block: "sand" }] };

async function assertStopsInTime(daemon) {
  const start = performance.now();
  await daemon.stop();
  const seconds = (performance.now() - start) / 1000;
  assert.ok(seconds < 5, `it took ${seconds} s`);
}

describe("work that nobody waits for", { ...patience, concurrency: true }, () => {
  scenario("is cancelled on the primary if it is a dry run that came through a follower", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    const world = await primary.api.createWorld();
    await untilCaughtUp(primary, follower);
    const holder = await holdTurn(world);
    const clients = [];
    for (const body of [LONG_DRY_RUN, SET]) clients.push(await begin(follower, "POST", `${world.prefix}/edits`, body));
    await untilInProgress(primary.api, 2);
    for (const client of clients) client.resetAndDestroy();
    await untilInProgress(follower.api, 0);
    holder.close();
    await untilInProgress(primary.api, 0);
    const name = 'voxeld_requests_total{method="POST",route="/v1/worlds/{world}/edits",status="5xx"}';
    assert.equal((await readMetrics(primary.api))[name], 1);
    assert.equal(await world.blockAt([0, 0, 0]), "sand");
  });

  scenario("is done all the same if it is a write that the follower had not yet passed on whole", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    const body = JSON.stringify(SET).padEnd(15 << 20);
    await whilePaused(primary, async () => {
      const client = await begin(follower, "POST", "/v1/worlds/main/edits", body);
      await untilMetric(follower.api, "request_memory_bytes", (bytes) => bytes === body.length);
      client.resetAndDestroy();
      await sleep(NOTICING_MS);
    });
    await eventually(async () => (await primary.api.world("main").revision()) === 1);
  });

  scenario("does not keep a follower from stopping in 5 s, though its primary hangs", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    await whilePaused(primary, async () => {
      const client = await begin(follower, "POST", "/v1/worlds/main/edits", SET);
      await untilInProgress(follower.api, 1);
      await assertStopsInTime(follower);
      assert.deepEqual(statusesIn(await client.ended), [502]);
    });
  });

  scenario("does not keep a primary from stopping in 5 s, though its broker hangs and a client too", async (scene) => {
    const broker = await scene.broker();
    const link = await scene.link(broker);
    const primary = await scene.primary(link);
    // The connection for presence is made a little later, and is to hang too.
    await eventually(async () => JSON.stringify(await broker.nodes[0].report("connz?subs=1")).includes(".presence"));
    const world = await primary.api.createWorld();
    const client = await begin(primary, "GET", `${world.prefix}/region?min=0,0,0&max=255,255,255`);
    client.pause();
    await untilInProgress(primary.api, 1);
    link.stall();
    await world.post("/edits", SET);
    await assertStopsInTime(primary);
    client.destroy();
  });
});
