// If-Match and If-None-Match.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Client } from "../../web-viewer/client/dist/index.js";
import { conditionalWrites, etagOf, WRONG_ETAG } from "../support/conditional-writes.mjs";
import { operations } from "../support/contract.mjs";
import { daemonSuite, eventually } from "../support/suite.mjs";

const FAILED = "precondition_failed";
const statusOf = async (...call) => (await call[0].send(...call.slice(1))).status;

await daemonSuite("preconditions", ({ api, daemon }) => {
  for (const [method, path, bodyOf] of conditionalWrites) {
    it(`guard ${method} ~${path}`, async () => {
      const world = await api.createWorld();
      const etag = await etagOf(world, path);
      for (const list of [WRONG_ETAG, `W/${etag}`, etag.slice(1, -1), '"*"', ""])
        await world.refused(FAILED, method, path, bodyOf(1), { "If-Match": list });
      for (const list of [...(method === "POST" ? [] : ["*"]), etag, `${WRONG_ETAG}, W/${etag}`])
        await world.refused(FAILED, method, path, bodyOf(1), { "If-Match": etag, "If-None-Match": list });
      assert.equal(await etagOf(world, path), etag);
      await world.ok(method, path, bodyOf(1), { "If-Match": `"a,b", ${etag}`, "If-None-Match": WRONG_ETAG });
    });

    if (method === "DELETE") continue;
    it(`let one of many racing ${method} ~${path} win`, async () => {
      const world = await api.createWorld();
      const headers = { "If-Match": await etagOf(world, path) };
      const racing = Array.from({ length: 12 }, (_, index) =>
        statusOf(world, method, path, bodyOf(index + 1), headers),
      );
      assert.equal((await Promise.all(racing)).filter((status) => status !== 412).length, 1);
    });
  }

  it("guard the writes that are not about one thing, and the queries", async () => {
    const world = await api.createWorld();
    const job = { type: "pregenerate", world: world.info.name, min: [0, 0, 0], max: [0, 0, 0] };
    const { id } = await api.post("/v1/jobs", job);
    for (const [target, ...call] of [
      [api, "POST", "/v1/worlds", { name: "unmade" }],
      [api, "POST", "/v1/jobs", job],
      [api, "DELETE", `/v1/jobs/${id}`, undefined],
      [api, "POST", "/v1/promotion", {}],
      [api, "GET", "/v1/backup", undefined],
      [world, "POST", "/forks", { name: "unmade" }],
      [world, "POST", "/reverts", { select: { actor: "ana" } }],
      [world, "POST", "/raycasts", { rays: [{ origin: [0, 0, 0], direction: [1, 0, 0] }] }],
    ])
      await target.refused(FAILED, ...call, { "If-Match": WRONG_ETAG });
    await api.refused("world_not_found", "GET", "/v1/worlds/unmade");
    const unlisted = operations.filter(({ responses }) => !responses[412]).map(({ operationId }) => operationId);
    assert.deepEqual(unlisted, ["live"]);
  });

  it("take If-None-Match: * on a POST to be about what it makes", async () => {
    await api.ok("POST", "/v1/worlds", { name: "made-once" }, { "If-None-Match": "*" });
    await api.refused("name_taken", "POST", "/v1/worlds", { name: "made-once" }, { "If-None-Match": "*" });
  });

  it("tell a missing texture from one that is there", async () => {
    const world = await api.createWorld();
    const [, , png] = conditionalWrites.find(([, path]) => path.startsWith("/textures"));
    await world.refused(FAILED, "PUT", "/textures/new", png(1), { "If-Match": "*" });
    await world.ok("PUT", "/textures/new", png(1), { "If-None-Match": "*" });
    await world.refused(FAILED, "PUT", "/textures/new", png(2), { "If-None-Match": "*" });
    await world.ok("PUT", "/textures/new", png(2), { "If-Match": "*" });
  });

  it("come after other faults, and after a stored answer", async () => {
    const world = await api.createWorld();
    await world.refused("not_found", "PATCH", "/blocks/nothing", {}, { "If-Match": WRONG_ETAG });
    await world.refused("invalid", "PATCH", "", { colour: 1 }, { "If-Match": WRONG_ETAG });
    const headers = { "If-Match": await etagOf(world, "/voxels/0/0/0"), "Idempotency-Key": "once" };
    const put = () => world.ok("PUT", "/voxels/0/0/0", { block: "stone" }, headers);
    assert.deepEqual(await put(), await put());
  });

  it("keep a world that was edited, but not one that was only read", async () => {
    const world = await api.createWorld({ generator: "terrain", seed: 412 });
    const stale = await etagOf(world, "");
    await world.set([0, 500, 0], "stone");
    await world.refused(FAILED, "DELETE", "", undefined, { "If-Match": stale });
    const etag = await etagOf(world, "");
    await api.post("/v1/jobs", { type: "pregenerate", world: world.info.id, min: [320, 0, 0], max: [320, 63, 0] });
    await eventually(async () => (await statusOf(world, "GET", "", undefined, { "If-None-Match": etag })) === 200);
    await world.ok("DELETE", "", undefined, { "If-Match": etag });
  });

  it("judge a read by If-Match first", async () => {
    const main = api.world("main");
    for (const path of ["/blocks", "/chunks/0/0/0"]) {
      const etag = await etagOf(main, path);
      for (const [status, headers] of [
        [200, { "If-Match": etag, "If-Unmodified-Since": new Date(0).toUTCString() }],
        [412, { "If-Match": WRONG_ETAG, "If-None-Match": etag }],
        [304, { "If-Match": "*", "If-None-Match": `W/${etag}` }],
      ])
        for (const method of ["GET", "HEAD"])
          assert.equal(await statusOf(main, method, path, undefined, headers), status);
    }
  });

  it("are in the client", async () => {
    const world = new Client(daemon.url).world((await api.createWorld()).info.id);
    const ifMatch = await world.etag("/blocks/stone");
    await world.updateBlock("stone", { color: "#010203" }, { ifMatch });
    await assert.rejects(world.updateBlock("stone", { color: "#040506" }, { ifMatch }), { code: FAILED, status: 412 });
    await assert.rejects(world.setVoxel([0, 0, 0], "stone", { ifNoneMatch: "*" }), { code: FAILED });
    await assert.rejects(world.delete({ ifMatch }), { code: FAILED });
    await world.delete({ ifMatch: await world.etag() });
  });
});
