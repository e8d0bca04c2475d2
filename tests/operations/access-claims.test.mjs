// What a token's claims allow, over HTTP and on sockets.
import assert from "node:assert/strict";
import { once } from "node:events";
import { it } from "node:test";
import WebSocket from "ws";
import { daemonSuite, eventually } from "../support/suite.mjs";
import { pregenerate } from "./support/samples.mjs";
import { adminOf, holding, SECRET, secondsFromNow, sign } from "./support/tokens.mjs";

const PLOT = { min: [0, 0, 0], max: [9, 9, 9] };
const set = (pos, block = "stone") => ({ op: "set", pos, block });
const copy = (source, to = [0, 0, 0]) => ({ op: "copy", min: [0, 0, 0], max: [1, 1, 1], to, source });
const writer = (world, claims) => holding(world, sign({ scope: "write", ...claims }));

/** Asserts that both ways in refuse the edit whole. */
async function refusedBothWays(world, ops) {
  const revision = await world.revision();
  await world.refused("forbidden", "POST", "/edits", { ops });
  await world.refused("forbidden", "POST", "/edits", { ops, dry_run: true });
  const socket = await world.socket();
  socket.send({ type: "edit", ops });
  assert.equal((await socket.expect("error")).code, "forbidden");
  socket.close();
  assert.equal(await world.revision(), revision);
}

function define({ api, daemon }) {
  const admin = adminOf(daemon);

  it("makes the subject the actor, whoever the edit names", async () => {
    const world = writer(await admin.createWorld(), { sub: "Zoë" });
    await world.set([0, 0, 0], "stone", { actor: "bo" });
    await world.ok("PUT", "/region?min=1,0,0&max=1,0,0&actor=bo", Uint16Array.of(1));
    const socket = await world.socket();
    socket.send({ type: "edit", actor: "bo", ops: [set([2, 0, 0])] });
    await socket.expect("receipt");
    assert.deepEqual(
      (await world.get("/edits")).commits.map(({ actor }) => actor),
      ["Zoë", "Zoë", "Zoë"],
    );
  });

  it("refuses an edit that reaches one voxel outside the region", async () => {
    const world = writer(await admin.createWorld(), { region: PLOT });
    for (const op of [
      set([-1, 0, 0]),
      { op: "box", min: [0, 0, 0], max: [9, 10, 9], block: "stone" },
      { op: "sphere", center: [9.5, 5.5, 5.5], radius: 1, block: "stone" },
      { op: "sphere", center: [5.5, 5.5, 5.5], radius: 1, sweep: [0, 0, 4], block: "stone" },
      { op: "cylinder", from: [5.5, 5.5, 5.5], to: [5.5, -0.6, 5.5], radius: 1, block: "stone" },
      copy(undefined, [9, 0, 0]),
      { op: "copy", min: [0, 0, 0], max: [4, 0, 0], to: [0, 0, 6], rotate: 90 },
    ]) {
      await refusedBothWays(world, [set([0, 0, 0]), op]);
    }
    assert.equal((await world.fill(PLOT, "stone")).changed, 1000);
  });

  it("counts max_voxels over all the ops of an edit", async () => {
    const world = writer(await admin.createWorld(), { max_voxels: 1000 });
    await refusedBothWays(world, [{ op: "box", ...PLOT, block: "stone" }, set([20, 0, 0])]);
    await refusedBothWays(world, [{ op: "box", min: [0, 0, 0], max: [1000, 0, 0], block: "air" }]);
    await refusedBothWays(world, [{ op: "copy", min: [0, 0, 0], max: [1000, 0, 0], to: [0, 5, 0] }]);
    assert.equal((await world.fill(PLOT, "stone")).changed, 1000);
  });

  it("lets a writer revert only their own commits", async () => {
    const world = await admin.createWorld();
    const [ana, bo] = [writer(world, { sub: "ana" }), writer(world, { sub: "bo" })];
    await ana.set([0, 0, 0], "stone");
    await bo.set([1, 0, 0], "sand");
    await ana.refused("forbidden", "POST", "/reverts", { select: { actor: "bo" } });
    assert.deepEqual((await ana.post("/reverts", { select: { after: 0 }, conflicts: "force" })).removed, { stone: 1 });
    assert.equal(await world.blockAt([1, 0, 0]), "sand");
    assert.deepEqual((await world.post("/reverts", { select: { actor: "bo" } })).removed, { sand: 1 });
  });

  it("keeps each subject's idempotency keys apart", async () => {
    const world = await admin.createWorld();
    for (const [index, sub] of ["ana", "bo"].entries()) {
      const receipt = await writer(world, { sub }).post("/edits", { ops: [], meta: 1 }, { "Idempotency-Key": "k" });
      assert.equal(receipt.revision, index + 1);
    }
  });

  it("copies only from worlds in the token, by name or id", async () => {
    const [source, target] = [await admin.createWorld(), await admin.createWorld()];
    await source.set([0, 0, 0], "gold_ore");
    const confined = writer(target, { worlds: [target.info.name] });
    for (const world of [source.info.name, source.info.id, "no-such-world"]) {
      await refusedBothWays(confined, [copy({ world })]);
    }
    const both = writer(target, { worlds: [target.info.name.toUpperCase(), source.info.id] });
    assert.deepEqual((await both.edit([copy({ world: source.info.name })])).placed, { gold_ore: 1 });
  });

  it("lets only an admin's copy add block types", async () => {
    const [source, target] = [await admin.createWorld({ blocks: [{ name: "shale" }] }), await admin.createWorld()];
    await source.set([0, 0, 0], "shale");
    const ops = [copy({ world: source.info.name })];
    await refusedBothWays(writer(target), ops);
    assert.deepEqual((await target.edit(ops)).placed, { shale: 1 });
  });

  it("forks only from and to worlds in the token", async () => {
    const world = await admin.createWorld();
    for (const worlds of [[world.info.name], ["branch"]]) {
      await holding(world, sign({ worlds })).refused("forbidden", "POST", "/forks", { name: "branch" });
    }
    await holding(world, sign({ worlds: [world.info.name, "branch"] })).post("/forks", { name: "branch" });
  });

  it("shows a confined token nothing of other worlds", async () => {
    const world = await admin.createWorld();
    const confined = holding(api, sign({ worlds: [world.info.id] }));
    assert.deepEqual(
      (await confined.get("/v1/worlds")).worlds.map(({ id }) => id),
      [world.info.id],
    );
    for (const name of ["main", "no-such-world"]) {
      await confined.refused("forbidden", "GET", `/v1/worlds/${name}`);
      await confined.refused("forbidden", "POST", "/v1/jobs", pregenerate(name));
    }
    await confined.refused("forbidden", "GET", "/v1/backup");
  });

  it("does not let an id claim follow a name to a new world", async () => {
    const first = await admin.createWorld({ name: "reborn" });
    await first.ok("DELETE", "");
    const second = await admin.createWorld({ name: "reborn" });
    await holding(second, sign({ worlds: [first.info.id] })).refused("forbidden", "GET", "");
  });

  it("keeps what a token read out of shared caches", async () => {
    const { id } = await admin.get("/v1/worlds/main");
    const { headers } = await admin.send("GET", `/v1/worlds/${id}/chunks/0/0/0?rev=0`);
    assert.match(headers.get("cache-control"), /^private,.*immutable/);
  });

  it("applies a new token to an open socket, and keeps the old if the new is refused", async () => {
    const world = await admin.createWorld();
    const socket = await holding(world, sign({ scope: "read" })).socket();
    const answerTo = async (message) => {
      socket.send(message);
      const { code, type } = await socket.take();
      return code ?? type;
    };
    const edit = { type: "edit", ops: [set([0, 0, 0])] };
    const auth = (...signing) => answerTo({ type: "auth", token: sign(...signing) });
    assert.equal(await answerTo(edit), "forbidden");
    assert.equal(await auth({}, { secret: "another" }), "unauthorized");
    assert.equal(await auth({ exp: secondsFromNow(-1) }), "unauthorized");
    assert.equal(await auth({ worlds: ["main"] }), "forbidden");
    assert.equal(await answerTo(edit), "forbidden");
    assert.equal(await auth({ scope: "write" }), "authenticated");
    assert.equal(await answerTo(edit), "receipt");
    assert.equal(await auth({ scope: "read" }), "authenticated");
    assert.equal(await answerTo(edit), "forbidden");
  });

  it("closes an idle socket when its token expires, unless it was renewed", async () => {
    const world = await admin.createWorld();
    const brief = holding(world, sign({ exp: secondsFromNow(3) }));
    const [renewed, expiring] = await Promise.all([brief.socket(), brief.socket()]);
    renewed.send({ type: "auth", token: sign() });
    await renewed.expect("authenticated");
    await Promise.all([renewed.subscribe(), expiring.subscribe()]);

    assert.equal((await expiring.expect("error")).code, "unauthorized");
    assert.equal(await expiring.closed, 1008);
    await brief.refused("unauthorized", "GET", "");
    await world.set([0, 0, 0], "stone");
    assert.equal((await renewed.commitsUntil(1)).length, 1);
  });

  it("takes a browser's token as a subprotocol, and neither echoes nor logs any token", async () => {
    const url = `${daemon.url.replace("http", "ws")}/v1/worlds/main/live`;
    const [good, bad] = [sign({ sub: "browser" }), sign({ sub: "browser" }, { secret: "another" })];
    const [refusal] = await once(new WebSocket(url, ["voxeld", `bearer.${bad}`]), "error");
    assert.match(refusal.message, /401/);
    const socket = new WebSocket(url, ["voxeld", `bearer.${good}`]);
    await once(socket, "open");
    assert.equal(socket.protocol, "voxeld");
    socket.send(JSON.stringify({ type: "auth", token: good }));
    await once(socket, "message");
    socket.terminate();

    await api.refused("unauthorized", "GET", `/v1/worlds?access_token=${good}`);
    await holding(api, good).ok("GET", "/v1/worlds", undefined, { "X-Request-Id": "the-last" });
    await eventually(() => daemon.log.includes("the-last"));
    assert.match(daemon.log, /live" status=101 .*subject="browser"/);
    for (const secret of [good.split(".")[2], bad.split(".")[2], SECRET]) assert.ok(!daemon.log.includes(secret));
  });
}

await daemonSuite("a token's claims", define, {
  args: ["--log-requests", "--log-level", "debug"],
  env: { VOXELD_SECRET: SECRET },
});
