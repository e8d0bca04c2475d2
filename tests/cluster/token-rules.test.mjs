// A follower's own requests, under its primary's rules for tokens.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { patience } from "../operations/support/scale.mjs";
import { holding, SECRET, secondsFromNow, sign } from "../operations/support/tokens.mjs";
import { followerArgs, primaryArgs, untilCaughtUp } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";

describe("a follower", patience, () => {
  scenario("follows a primary that asks for an audience and a short lifetime", async (scene) => {
    const broker = await scene.broker();
    const start = async (args) => {
      const rules = ["--token-audience", "game", "--token-max-lifetime", "2m"];
      const node = await scene.node({ secret: SECRET, args: [...args, ...rules] });
      return Object.assign(node, { api: holding(node.api, sign({ aud: "game", exp: secondsFromNow(120) })) });
    };
    const primary = await start(primaryArgs(broker));
    const follower = await start(followerArgs(broker, primary));
    await untilCaughtUp(primary, follower);
    await follower.api.world("main").set([0, 500, 0], "planks");
    assert.equal(await primary.api.world("main").revision(), 1);
  });
});
