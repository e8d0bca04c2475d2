// The viewer as a follower serves it.
import assert from "node:assert/strict";
import { it } from "node:test";
import { untilStatus } from "../cluster/support/nodes.mjs";
import { withScene } from "../cluster/support/scene.mjs";
import { ABOVE_ORIGIN, isGreen, isRed, RED_BLOCK, YARD } from "./browser.mjs";

export function followingTests(bench) {
  it("builds through a follower, and carries on when that is promoted", () =>
    withScene(async (scene) => {
      const broker = await scene.broker();
      const primary = await scene.primary(broker);
      const follower = await scene.follower(broker, primary);
      await primary.api.ok("POST", "/v1/worlds", {
        name: "flat",
        generator: "layers",
        bounds: YARD,
        blocks: [RED_BLOCK],
      });
      const view = await bench.open({ nameOrId: "flat" }, ABOVE_ORIGIN, { url: `${follower.url}/` });
      const blockOn = async ({ api }) => (await api.get("/v1/worlds/flat/voxels/0/0/0")).block;

      await primary.api.ok("PUT", "/v1/worlds/flat/voxels/0/0/0", { block: "ruby" });
      await view.settled(1);
      assert(isRed((await view.picture()).center));
      await view.clickCenter("left");
      await view.settled(2);
      assert(isGreen((await view.picture()).center));
      assert.equal(await blockOn(primary), "air");

      await primary.stop();
      const reloaded = view.page.waitForEvent("load");
      await follower.api.ok("POST", "/v1/promotion", {});
      await untilStatus(follower, ({ role }) => role === "primary");
      await reloaded;
      await view.settled(2);
      await view.clickCenter("right");
      await view.settled(3);
      assert.notEqual(await blockOn(follower), "air");
    }));
}
