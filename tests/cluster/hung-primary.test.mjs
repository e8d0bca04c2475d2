// A primary that stops answering but keeps its connections open, as when its machine is lost.
import assert from "node:assert/strict";
import { after, describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { succeeds } from "../operations/support/process.mjs";
import { isSoak, patience, together } from "../operations/support/scale.mjs";
import { eventually } from "../support/suite.mjs";
import { startBroker } from "./support/broker.mjs";
import { labelsOf, writeLabels, writeMegabytes } from "./support/contents.mjs";
import { followerArgs, unlessCutOff, untilCaughtUp, untilStatus, whilePaused } from "./support/nodes.mjs";
import { assertSameWorlds } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";

const broker = await startBroker();
const NOTE = ["POST", "/edits", { ops: [], meta: 1 }];
/** More than a follower forwards at a time. */
const FLOOD = 560;
const FLOOD_PAUSE_MS = 500;

describe("a primary that hangs", { ...patience, concurrency: true }, () => {
  after(() => broker.close());

  scenario("is sent no more writes once a follower has noticed", async (scene) => {
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    await whilePaused(primary, async () => {
      await untilStatus(follower, ({ problem }) => problem);
      await follower.api.world("main").refused("no_primary", ...NOTE);
    });
    await untilStatus(follower, (status) => status.primary);
    await writeLabels(follower.api.world("main"), ["after"]);
    assert.deepEqual(await labelsOf(primary.api.world("main")), ["after"]);
  });

  scenario("in the middle of a copy does not keep a new follower from its heir", async (scene) => {
    const primary = await scene.primary(broker);
    await writeMegabytes(primary.api.world("main"));
    const heir = await scene.follower(broker, primary);
    const proxy = await scene.proxy(primary);
    const copying = new Promise((begun) => {
      proxy.loseReply = (text) => {
        if (text.includes("application/octet-stream")) begun(proxy.stall());
      };
    });
    const starting = scene.node({ args: followerArgs(broker, proxy, heir) });
    await copying;
    await whilePaused(primary, async () => {
      const follower = await starting;
      await succeeds(["promote", "--url", heir.url]);
      await assertSameWorlds(heir, follower);
    });
  });

  if (isSoak) {
    scenario("under a flood of forwarded writes does not keep a follower from its heir", async (scene) => {
      const primary = await scene.primary(broker);
      const heir = await scene.follower(broker, primary);
      const follower = await scene.follower(broker, [primary, heir]);
      let [answered, flooding] = [0, true];
      const flood = together(FLOOD, async () => {
        for (; flooding; await sleep(FLOOD_PAUSE_MS)) {
          const reply = await follower.api.world("main").send("POST", "/edits", { ops: [] }).catch(unlessCutOff);
          if (reply?.status === 200) answered++;
        }
      });
      try {
        await eventually(() => answered > FLOOD);
        await whilePaused(primary, async () => {
          await untilStatus(follower, ({ problem }) => problem);
          await succeeds(["promote", "--url", heir.url]);
          await untilCaughtUp(heir, follower);
        });
      } finally {
        flooding = false;
        await flood;
      }
      await writeLabels(follower.api.world("main"), ["after"]);
      assert.deepEqual(await labelsOf(heir.api.world("main")), ["after"]);
    });
  }
});
