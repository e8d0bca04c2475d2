// Conditional writes that are sent to a follower.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { patience } from "../operations/support/scale.mjs";
import { conditionalWrites, etagOf, WRONG_ETAG } from "../support/conditional-writes.mjs";
import { eventually } from "../support/suite.mjs";
import { scenario } from "./support/scene.mjs";

describe("a follower", patience, () => {
  scenario("has the primary judge preconditions, with the follower's ETags", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const { api } = await scene.follower(broker, primary);
    const job = await api.post("/v1/jobs", { type: "pregenerate", world: "main", min: [0, 0, 0], max: [0, 63, 0] });
    const jobPath = `/v1/jobs/${job.id}`;
    await eventually(async () => (await api.get(jobPath)).state === "done");
    assert.equal(
      (await api.send("GET", jobPath, undefined, { "If-None-Match": await etagOf(api, jobPath) })).status,
      304,
    );

    const world = api.world("main");
    await eventually(async () => (await etagOf(world, "")) !== (await etagOf(primary.api.world("main"), "")));
    for (const [method, path, bodyOf] of conditionalWrites.toReversed()) {
      const present = method === "POST" ? await etagOf(world, path) : "*";
      for (const headers of [{ "If-Match": WRONG_ETAG }, { "If-Match": "" }, { "If-None-Match": present }])
        await world.refused("precondition_failed", method, path, bodyOf(1), headers);
      await world.ok(method, path, bodyOf(1), { "If-Match": await etagOf(world, path) });
    }
  });
});
