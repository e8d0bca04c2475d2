// Every operation, parameter, reply type and socket message of openapi.yaml, at least once. The last tests fail if
// any was missed, so whatever is added to the description needs a line here.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { PNG } from "pngjs";
import { idsOf } from "../support/api.mjs";
import { description, exercised, messageSchemas, operations, resolved } from "../support/contract.mjs";
import { daemonBinary, projectRoot } from "../support/daemon.mjs";
import { BLOCKS, ID } from "../support/model.mjs";
import { daemonSuite, eventually, prune } from "../support/suite.mjs";

const BOX = "min=0,-2,0&max=3,1,3";
const ZONE = { min: [0, 0, 0], max: [9, 9, 9], writers: ["ana"] };
const png = PNG.sync.write(new PNG({ width: 4, height: 4 }));

function bodyExamples(operation) {
  const media = operation.requestBody?.content["application/json"];
  if (!media) return [];
  return [...Object.values(media.examples ?? {}).map(({ value }) => value), ...(resolved(media.schema).examples ?? [])];
}

/** The request that the description's own examples make for an operation. */
function exampleRequest(operation, world, extraQuery = []) {
  const valueFor = ({ name, example }) => (name === "world" ? world : (example ?? "none"));
  const path = operation.path.replace(/\{(\w+)\}/g, (_, name) =>
    valueFor(operation.parameters.find((parameter) => parameter.name === name && parameter.in === "path")),
  );
  const required = operation.parameters.filter((parameter) => parameter.in === "query" && parameter.required);
  const query = [...required.map((parameter) => `${parameter.name}=${valueFor(parameter)}`), ...extraQuery];
  if (operation.operationId === "getPicture") query.push(`${BOX}&width=8`);
  const own = operation.operationId === "merge" ? { source: { world } } : png;
  const body = operation.requestBody && (bodyExamples(operation)[0] ?? own);
  return [operation.method, query.length > 0 ? `${path}?${query.join("&")}` : path, body];
}

const plainOperations = operations.filter(({ path, operationId }) => path.startsWith("/v1") && operationId !== "live");

await daemonSuite("the contract", ({ api }) => {
  it("has the same routes in the daemon and in openapi.yaml", () => {
    const routes = execFileSync(daemonBinary, ["routes"], { encoding: "utf8" }).trim().split("\n");
    assert.deepEqual(routes.sort(), operations.map(({ method, path }) => `${method} ${path}`).sort());
  });

  it("serves health, the viewer and its own description", async () => {
    assert.deepEqual(await api.get("/healthz"), { status: "ok" });
    assert.deepEqual(await api.get("/readyz"), { status: "ok" });
    assert.deepEqual(await api.get("/"), await api.get("/index.html"));
    assert.match(String(await api.get("/docs")), /<html/);
    assert.equal(String(await api.get("/openapi.yaml")), readFileSync(join(projectRoot, "openapi.yaml"), "utf8"));
    await api.refused("not_found", "GET", "/nothing.js");
    await api.refused("not_found", "GET", "/v1/worlds/main/nothing");
    await api.refused("method_not_allowed", "DELETE", "/v1/worlds/main/edits");
  });

  it("serves metrics and a backup", async () => {
    assert.match(String(await api.get("/metrics")), /^# TYPE voxeld_/m);
    assert.equal((await api.send("GET", "/metrics", undefined, { "If-None-Match": "*" })).status, 304);
    assert.ok((await api.get("/v1/backup")).includes("main"));
  });

  it("is alone with no broker, and a promotion changes nothing", async () => {
    const [{ id }, standing] = await Promise.all([api.get("/v1/worlds/main"), api.get("/v1/replication")]);
    assert.deepEqual([standing.role, standing.stream, standing.ready], ["alone", null, true]);
    assert.deepEqual(await api.ok("POST", "/v1/promotion", { force: true }), standing);
    assert.equal((await api.get("/v1/worlds/main")).id, id);
  });

  it("creates, lists, changes and deletes worlds", async () => {
    assert.equal((await api.get("/v1/worlds/main")).generator, "terrain");
    const created = await api.send("POST", "/v1/worlds", { name: "Zoë's isle", generator: "density", seed: -5 });
    assert.equal(created.status, 201);
    assert.deepEqual(await api.get(created.headers.get("location")), created.json);
    await api.refused("name_taken", "POST", "/v1/worlds", { name: "MAIN" });

    const first = await api.get("/v1/worlds?limit=1");
    const second = await api.get(`/v1/worlds?limit=1&after=${encodeURIComponent(first.next)}`);
    assert.deepEqual(
      [...first.worlds, ...second.worlds].map(({ name }) => name),
      ["main", "Zoë's isle"],
    );
    assert.equal(second.next, null);

    const world = api.world(created.json.id);
    const { retention } = await world.ok("PATCH", "", { retention: { max_age_seconds: 60 } });
    assert.deepEqual(retention, { max_revisions: null, max_age_seconds: 60 });
    await world.ok("DELETE", "");
    await world.refused("world_not_found", "GET", "");
    assert.notEqual((await api.post("/v1/worlds", { name: "Zoë's isle" })).id, created.json.id);
  });

  it("takes a heightmap", async () => assert.equal((await api.post("/v1/heightmaps", png)).width, 4));

  it("keeps block types and textures", async () => {
    const world = await api.createWorld();
    const { blocks } = await world.get("/blocks");
    assert.deepEqual(
      blocks.slice(0, BLOCKS.length).map(({ name }) => name),
      BLOCKS,
    );
    assert.equal((await world.post("/blocks", { name: "brick", textures: { side: "brick" } })).id, blocks.length);
    await world.refused("name_taken", "POST", "/blocks", { name: "brick" });
    assert.equal((await world.ok("PATCH", "/blocks/brick", { color: "#a31" })).color, "#aa3311");
    assert.equal((await world.get("/blocks/brick")).color, "#aa3311");
    assert.deepEqual(await world.ok("PUT", "/textures/brick", png), { name: "brick", bytes: png.length });
    assert.deepEqual(await world.get("/textures/brick"), png);
  });

  it("reads in every format", async () => {
    const world = await api.createWorld({ generator: "layers" });
    assert.equal((await world.get("/chunks/0/-1/0?lod=0&rev=0"))[0], 1);
    assert.equal(idsOf(await world.get("/chunks/0/-1/0?format=raw"))[31 * 32], ID.grass);
    assert.equal((await world.get("/light/0/0/0?format=raw&rev=0"))[0], 15 << 4);
    assert.deepEqual((await world.get("/voxels/0/-9/0?light=true")).light, { sky: 0, block: 0 });
    assert.ok((await api.get("/v1/library")).blocks.some(({ name }) => name === "voxeld:torch"));
    assert.equal((await world.get("/chunks/0/-1/0/surface?rev=0")).counts.surface, 1024);
    assert.equal((await world.get("/meshes/0/-1/0?lod=2&rev=0"))[2], 2);
    const { quads } = await world.get("/meshes/0/-1/0?format=json&ao=false");
    assert.deepEqual(quads, [{ pos: [0, 31, 0], size: [32, 1, 32], face: "+y", block: ID.grass, ao: [0, 0, 0, 0] }]);
    assert.equal((await world.post("/batch", { kind: "chunk", nodes: [[0, 0, 0, 0]], rev: 0 })).readUInt32LE(4), 1);
    assert.deepEqual(await world.get("/voxels/0/-1/0?rev=0"), { block: "grass", id: ID.grass, revision: 0 });
    assert.equal((await world.get(`/region?${BOX}&rev=0`)).length, 2 * 64);
    assert.deepEqual((await world.get(`/summary?${BOX}&rev=0`)).counts, { air: 32, dirt: 16, grass: 16 });
    assert.equal((await world.get(`/heightmap?${BOX}&ignore=grass&rev=0`)).heights[3][3], -2);
    assert.equal(PNG.sync.read(await world.get("/map/0/0/0.png?rev=0")).width, 32);
    assert.equal(PNG.sync.read(await world.get("/map/0/0/0.png?size=256")).width, 256);
    assert.equal(PNG.sync.read(await world.get(`/picture.png?${BOX}&view=top&width=8&rev=0`)).height, 8);
    assert.equal(PNG.sync.read(await world.get("/picture.png?at=0,2,0&look=9,-9&height=9&samples=4&hour=6")).width, 16);
  });

  it("exports and imports", async () => {
    const world = await api.createWorld({ generator: "layers" });
    assert.equal((await world.get(`/heightmap?${BOX}&format=npy`)).toString("latin1", 1, 6), "NUMPY");
    assert.equal((await world.get("/meshes/0/-1/0?format=glb")).toString("latin1", 0, 4), "glTF");
    assert.equal((await world.get(`/region?${BOX}&format=glb&lod=1`)).toString("latin1", 0, 4), "glTF");
    for (const [index, format] of ["vox", "schem", "npy"].entries()) {
      const file = await world.get(`/region?${BOX}&format=${format}`);
      const options = "rotate=90&mirror=x&air=false&trim=true&actor=ana&as=ana&tick=1&label=in&meta=test&dry_run=false";
      const receipt = await world.post(`/imports?at=${10 * index},20,0&${options}`, file);
      assert.deepEqual([receipt.format, receipt.occupied, receipt.changed], [format, 32, 32]);
    }
  });

  it("writes, and tells of its history", async () => {
    const world = await api.createWorld();
    assert.equal((await world.ok("PUT", "/voxels/0/0/0", { block: "wood", actor: "ana", tick: 5 })).revision, 1);
    const sand = new Uint16Array(64).fill(ID.sand);
    assert.equal(
      (await world.ok("PUT", `/region?${BOX}&actor=ben&as=ben&tick=9&label=dune&dry_run=false`, sand)).changed,
      64,
    );
    const { commits } = await world.get(`/edits?after=0&until=2&actor=ben&${BOX}&limit=5`);
    assert.deepEqual(
      commits.map(({ revision, tick, label }) => [revision, tick, label]),
      [[2, 9, "dune"]],
    );
    assert.deepEqual(await world.get("/revision?tick=8"), { revision: 1 });
    assert.deepEqual(await world.get(`/revision?time=${commits[0].time}`), { revision: 2 });
    assert.equal((await world.get(`/changes?from=2&to=1&${BOX}&runs=false&lods=0,1`)).changed, 64);
    assert.equal((await world.post("/reverts", { select: { actor: "ben" } })).skipped, 0);
    const fork = await world.fork(1);
    assert.equal(fork.info.parent.revision, 1);
    await fork.set([9, 0, 0], "sand");
    assert.equal((await world.get(`/changes?from_world=${fork.info.name}`)).changed, 1);
    assert.equal((await world.post("/merges", { source: { world: fork.info.name } })).changed, 1);
    assert.equal((await world.get("/changes?from=0&actor=ben&label=dune")).changed, 64);
    assert.equal((await world.get("/edits?label=dune")).commits.length, 1);
    await world.ok("PUT", "/tags/dune", { rev: 2 });
    assert.deepEqual(await world.get("/revision?tag=dune"), { revision: 2 });
    await world.ok("DELETE", "/tags/dune");
  });

  it("keeps data and zones, and takes many edits at once", async () => {
    const world = await api.createWorld();
    const edits = [0, 1].map((z) => ({ ops: [{ op: "data", pos: [0, 0, z], data: z }] }));
    assert.equal((await world.post("/edits/batch", { edits })).results[1].revision, 2);
    const { items } = await world.get(`/data?${BOX}&rev=2&after=0,0,0&limit=1`);
    assert.deepEqual(items, [{ pos: [0, 0, 1], data: 1, data_revision: 2 }]);
    const zone = await world.ok("PUT", "/zones/Plot", ZONE);
    assert.deepEqual(await world.get("/zones?after=a&limit=1"), { zones: [zone], next: null });
    await world.ok("DELETE", "/zones/plot");
  });

  it("keeps a chosen spawn, also in a fork, until it is given up", async () => {
    const world = await api.createWorld({ generator: "layers", retention: { max_revisions: 9 } });
    const { spawn, retention } = await world.ok("PATCH", "", { spawn: [7, -8, 9] });
    assert.deepEqual([spawn, retention.max_revisions], [[7, -8, 9], 9]);
    assert.deepEqual((await world.ok("PATCH", "", { retention: null })).spawn, spawn);
    assert.deepEqual((await world.fork()).info.spawn, spawn);
    assert.deepEqual((await world.ok("PATCH", "", { spawn: null })).spawn, world.info.spawn);
  });

  it("counts cubic metres in the log, changes and summaries", async () => {
    const world = await api.createWorld({ voxel_size: 0.5 });
    await world.fill({ min: [0, 0, 0], max: [1, 1, 2] }, "sand");
    const volumes = { removed: { air: 1.5 }, placed: { sand: 1.5 } };
    assert.deepEqual((await world.get("/edits")).commits[0].cubic_metres, volumes);
    assert.deepEqual((await world.get("/changes?from=0")).cubic_metres, volumes);
    assert.deepEqual((await world.get(`/summary?${BOX}`)).cubic_metres, { air: 6.5, sand: 1.5 });
  });

  it("runs and cancels jobs", async () => {
    const world = await api.createWorld({ generator: "terrain" });
    const job = { type: "pregenerate", world: world.info.name, min: [-1, 0, 0], max: [32, 31, 63] };
    const { id } = await api.post("/v1/jobs", job);
    await eventually(async () => (await api.get(`/v1/jobs/${id}`)).state !== "running");
    const { state, done, total } = await api.ok("DELETE", `/v1/jobs/${id}`);
    assert.deepEqual({ state, done, total }, { state: "done", done: 6, total: 6 });
    await api.refused("world_not_found", "POST", "/v1/jobs", { ...job, world: "nowhere" });
    await api.refused("not_found", "GET", "/v1/jobs/none");
    await api.refused("not_found", "DELETE", "/v1/jobs/none");
  });

  it("speaks every socket message", async () => {
    const world = await api.createWorld();
    await assert.rejects(api.world("nowhere").socket(), { status: 404 });
    const socket = await world.socket();
    const ask = async (message, answer) => {
      socket.send({ ...message, id: 7 });
      assert.equal((await socket.expect(answer)).id, 7);
    };
    await ask({ type: "edit", ops: [{ op: "set", pos: [0, 0, 0], block: "stone" }] }, "receipt");
    await ask({ type: "edit", ops: [{ op: "set", pos: [0, 0, 0], block: "cheese" }] }, "error");
    await ask({ type: "ping" }, "pong");
    await ask({ type: "auth", token: "none is needed without a secret" }, "authenticated");
    await ask({ type: "subscribe", since: 0, min: [0, 0, 0], max: [9, 9, 9] }, "subscribed");
    await socket.expect("diff");
    await world.set([500, 0, 0], "stone");
    assert.equal((await socket.expect("progress")).revision, 2);
    await world.post("/blocks", { name: "brick" });
    assert.equal((await socket.expect("blocks")).blocks.at(-1).name, "brick");
    await ask({ type: "subscribe", blocks: "changed" }, "subscribed");
    await world.post("/blocks", { name: "tile" });
    assert.equal((await socket.expect("blocks_changed")).blocks.at(-1).name, "tile");
    await ask({ type: "presence", movers: [] }, "shown");
    await ask({ type: "subscribe", presence: true }, "subscribed");
    assert.deepEqual((await socket.expect("presence")).present, []);
    await ask({ type: "unsubscribe" }, "unsubscribed");
    socket.send({ type: "subscribe", since: 99 });
    assert.equal((await socket.expect("resync")).revision, 2);
  });

  it("accepts the examples that the description gives", async () => {
    for (const operation of plainOperations) {
      for (const body of bodyExamples(operation)) {
        const world = await api.createWorld({ generator: "layers" });
        await world.set([4, 2, 9], "iron_ore", { actor: "ana" });
        const [method, path] = exampleRequest(operation, world.info.name);
        await api.ok(method, path, body);
      }
    }
  });

  it("answers every GET with a 304 for its own ETag, and every HEAD like the GET", async () => {
    const { id } = await api.post("/v1/jobs", { type: "pregenerate", world: "main", min: [0, 0, 0], max: [0, 0, 0] });
    await eventually(async () => (await api.get(`/v1/jobs/${id}`)).state === "done");
    const world = await api.createWorld();
    await world.ok("PUT", "/tags/none", {});
    await world.ok("PUT", "/zones/none", ZONE);
    const special = {
      getChanges: `${world.prefix}/changes?from=0`,
      getJob: `/v1/jobs/${id}`,
      findRevision: `${world.prefix}/revision?tick=0`,
      listWorlds: "/v1/worlds?after=zzz",
    };
    for (const operation of operations.filter(({ responses }) => responses[304])) {
      // Each request changes the metrics.
      if (operation.operationId === "getMetrics") continue;
      const path = special[operation.operationId] ?? exampleRequest(operation, world.info.name)[1];
      const etag = (await api.send("GET", path)).headers.get("etag");
      assert.equal((await api.send("GET", path, undefined, { "If-None-Match": etag })).status, 304, path);
      assert.equal(
        (await api.send("GET", path, undefined, { "If-None-Match": '"0000000000000000"' })).status,
        200,
        path,
      );
      assert.equal((await api.send("HEAD", path)).status, 200, path);
    }
  });

  it("names an unknown parameter, an unknown field and an unknown world, in every operation", async () => {
    const { info } = await api.createWorld();
    for (const operation of plainOperations) {
      assert.match(
        (await api.refused("invalid", ...exampleRequest(operation, info.name, ["colour=1"]))).detail,
        /colour/,
      );
      const [method, path, body] = exampleRequest(operation, info.name);
      if (bodyExamples(operation).length > 0) {
        assert.match((await api.refused("invalid", method, path, { ...body, colour: 1 })).detail, /colour/);
      }
      if (!operation.path.includes("{world}")) continue;
      assert.match((await api.refused("world_not_found", ...exampleRequest(operation, "nowhere"))).detail, /nowhere/);
    }
  });

  it("answers 404 for a future revision and 410 for a pruned one, wherever rev is taken", async () => {
    const world = await api.createWorld();
    for (const block of ["stone", "dirt", "sand"]) await world.set([0, 0, 0], block);
    await prune(world, 1);
    const takesRevInQuery = ({ parameters }) => parameters.some(({ name }) => name === "rev");
    const takesRevInBody = ({ requestBody }) =>
      resolved(requestBody?.content["application/json"]?.schema)?.properties.rev;
    for (const [code, rev] of Object.entries({ revision_not_found: 4, pruned: 2 })) {
      for (const operation of operations.filter(takesRevInQuery)) {
        await api.refused(code, ...exampleRequest(operation, world.info.name, [`rev=${rev}`]));
      }
      for (const operation of operations.filter(takesRevInBody)) {
        const [method, path, body] = exampleRequest(operation, world.info.name);
        await api.refused(code, method, path, { ...body, ...(body.name && { name: "late" }), rev });
      }
    }
  });

  it("casts a ray blob, with its options in the query", async () => {
    const blob = Uint32Array.of(1, 0);
    const headers = { "content-type": "application/vnd.voxeld.rays" };
    const hits = await api
      .world("main")
      .post("/raycasts?hit=liquid&ignore=water&rev=0", new Uint8Array(blob.buffer), headers);
    assert.deepEqual([...hits], [1, ...Array(15).fill(0)]);
  });

  it("has exercised every operation's replies, parameters and errors", () => {
    const wanted = operations.flatMap(({ operationId, path, responses, parameters }) => {
      const successes = Object.keys(responses).filter((status) => status < 400);
      const types = (status) => (status === "101" ? [] : Object.keys(resolved(responses[status]).content ?? {}));
      const errors = [
        ...(path.startsWith("/v1") && operationId !== "live" ? [400] : []),
        ...(responses[404] ? [404] : []),
      ];
      return [
        ...[...successes, ...errors].map((status) => `${operationId} ${status}`),
        ...successes.flatMap((status) => types(status).map((type) => `${operationId} ${status} ${type}`)),
        ...parameters.filter((parameter) => parameter.in === "query").map(({ name }) => `${operationId} ?${name}`),
      ];
    });
    assert.deepEqual(
      wanted.filter((entry) => !exercised.has(entry)),
      [],
    );
  });

  it("has exercised every socket message", () => {
    const sent = [...messageSchemas("ClientMessage").keys()].map((type) => `sent ${type}`);
    const received = [...messageSchemas("ServerMessage").keys()].map((type) => `received ${type}`);
    assert.deepEqual(
      [...sent, ...received].filter((entry) => !exercised.has(entry)),
      [],
    );
  });

  it("describes every generator parameter, and no other", async () => {
    const params = { heightmap: { heightmap: (await api.post("/v1/heightmaps", png)).id, palette: { grass: "snow" } } };
    const worlds = await Promise.all(
      description.components.schemas.Generator.enum.map((generator) =>
        api.createWorld({ generator, params: params[generator] }),
      ),
    );
    const names = new Set(worlds.flatMap(({ info }) => Object.keys(info.params)));
    assert.deepEqual([...names].sort(), Object.keys(description.components.schemas.GeneratorParams.properties).sort());
  });
});
