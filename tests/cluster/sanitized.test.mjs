// Every role and every change of role in one short run. make runs this against build/asan/voxeld and build/tsan/voxeld,
// which exit with an error after a fault.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { succeeds } from "../operations/support/process.mjs";
import { patience, scaled, seed, together } from "../operations/support/scale.mjs";
import { writeLabels, writeNoise } from "./support/contents.mjs";
import { underCrowd } from "./support/crowd.mjs";
import { followerArgs, untilCaughtUp, untilStatus } from "./support/nodes.mjs";
import { assertSameWorlds, worldsOf } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";

const WRITES = scaled(15, 300);
const options = { env: { TSAN_OPTIONS: "halt_on_error=1 second_deadlock_stack=1" } };

describe("replication under mixed load", patience, () => {
  scenario("loses nothing, survives a promotion, and ends cleanly", async (scene) => {
    const broker = await scene.broker({ max_payload: 32_768 });
    const primary = await scene.primary(broker, options);
    const heir = await scene.follower(broker, primary, options);
    const other = await scene.follower(broker, [primary, heir], options);
    await underCrowd({ primary, followers: [heir, other], seed }, async (crowd) => {
      await crowd.rush(WRITES, () => broker.kill().then(() => broker.start()));
      await crowd.rush(WRITES, () => other.restart());
    });

    const { name } = (await primary.api.createWorld({ name: "late" })).info;
    await writeNoise(primary.api.world(name), seed, 48);
    await untilCaughtUp(primary, heir, other);
    const sockets = await together(2, (index) => [heir, other][index].api.world(name).socket());
    for (const socket of sockets) await socket.subscribe({ since: 0 });
    await succeeds(["promote", "--url", heir.url]);
    assert.deepEqual(await Promise.all(sockets.map(({ closed }) => closed)), [1001, 1001]);
    await untilStatus(primary, ({ role }) => role === "superseded");
    primary.args = followerArgs(broker, heir);
    await primary.restart();
    await untilCaughtUp(heir, primary, other);
    await writeLabels(primary.api.world(name), ["through the old primary"]);
    // The crowd's worlds have been compared already.
    for (const world of await worldsOf(heir)) if (world.name !== name) await heir.api.world(world.id).ok("DELETE", "");
    await assertSameWorlds(heir, primary, other);
  });
});
