// A primary and two followers, behind nginx and on a broker of three nodes, while each part in turn is killed in the middle of its work.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { succeeds } from "../operations/support/process.mjs";
import { patience, scaled, seed, together } from "../operations/support/scale.mjs";
import { adminOf, SECRET } from "../operations/support/tokens.mjs";
import { underCrowd } from "./support/crowd.mjs";
import { startNginxBefore } from "./support/nginx.mjs";
import { statusOf, untilCaughtUp, untilStatus } from "./support/nodes.mjs";
import { copiesOf } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";

const WRITES = scaled(40, 100);
const options = { secret: SECRET };

describe("a primary and two followers", patience, () => {
  scenario("agree at every revision after a follower, the broker and the primary are killed", async (scene, test) => {
    const broker = await scene.broker({ nodes: 3 });
    const primary = await scene.primary(broker, options);
    const followers = await together(2, () => scene.follower(broker, primary, options));
    const { stream, epoch } = await statusOf(primary);
    assert.equal((await broker.stream(stream)).config.num_replicas, 3);

    const nginx = await startNginxBefore(primary, followers);
    scene.others.push(nginx);
    const entrances = [{ url: nginx.url, api: adminOf(nginx) }];

    const copies = [1, 1];
    const recovered = async () => {
      await untilCaughtUp(primary, ...followers);
      assert.deepEqual(await Promise.all(followers.map(copiesOf)), copies, "a follower started over");
    };

    const counts = await underCrowd({ primary, followers, entrances, seed }, async (crowd) => {
      for (let round = 0; round < scaled(1, 8); round++) {
        const victim = round % 2;
        await crowd.rush(WRITES, () => followers[victim].kill());
        await followers[victim].start();
        copies[victim] = 0;
        await recovered();

        const { leader } = await broker.stream(stream);
        await crowd.rush(WRITES, () => leader.kill());
        await recovered();
        await leader.start();

        await crowd.rush(WRITES, () => broker.kill());
        await untilStatus(primary, ({ broker, lag }) => !broker && lag.entries > 0);
        await broker.start();
        await recovered();

        await crowd.rush(WRITES, async () => {
          crowd.primaryMayFail = true;
          await primary.kill();
          await succeeds(["verify", "--data", primary.dataDir]);
          await primary.start();
          crowd.primaryMayFail = false;
        });
        await recovered();
      }
    });

    await recovered();
    assert.equal((await statusOf(primary)).epoch, epoch);
    for (const deed of ["imports", "forks", "deletions", "retentions", "textures", "retries", "blobs compared"]) {
      assert.ok(counts[deed] > 0, `there were no ${deed}`);
    }
    for (const follower of followers) {
      await follower.stop();
      await succeeds(["verify", "--data", follower.dataDir]);
    }
    test.diagnostic(JSON.stringify(counts));
  });
});
