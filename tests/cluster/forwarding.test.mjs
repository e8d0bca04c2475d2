// Writes that are sent to a follower.
import assert from "node:assert/strict";
import { after, describe } from "node:test";
import { pregenerate, sampleRequest, samples } from "../operations/support/samples.mjs";
import { patience, together } from "../operations/support/scale.mjs";
import { holding, SECRET, sign } from "../operations/support/tokens.mjs";
import { assertSameIds } from "../support/model.mjs";
import { reservePort } from "../support/ports.mjs";
import { eventually } from "../support/suite.mjs";
import { startBroker } from "./support/broker.mjs";
import { labelsOf, writeNoise } from "./support/contents.mjs";
import { statusOf, untilStatus } from "./support/nodes.mjs";
import { assertSameWorlds } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";

const broker = await startBroker();
const options = { secret: SECRET };
const set = (pos, block = "stone") => ({ op: "set", pos, block });
const note = (label) => ({ ops: [], label, meta: label });

/** A new world, as the primary serves it and as a follower does. */
async function pair(scene) {
  const primary = await scene.primary(broker, options);
  const follower = await scene.follower(broker, primary, options);
  const direct = await primary.api.createWorld();
  return { primary, follower, direct, forwarded: follower.api.world(direct.info.name) };
}

describe("a write to a follower", { ...patience, concurrency: true }, () => {
  after(() => broker.close());

  scenario("is answered as the primary answers it, on every route, once the follower has it", async (scene) => {
    const { primary, follower } = await pair(scene);
    const writes = samples.filter(
      ({ scope, name }) => /write|admin/.test(scope) && !/backup|promotion|jobs/.test(name),
    );
    assert.ok(writes.length > 10);
    const shared = ({ status, headers, json }) => {
      const { id, guid, name, seed, created, parent, spawn, stored_chunks, generated_chunks, ...rest } = json ?? {};
      return [status, headers.get("content-type"), headers.get("voxel-revision"), headers.has("location"), rest];
    };
    for (const sample of writes) {
      const replies = [];
      for (const { api } of [primary, follower]) {
        const world = await primary.api.createWorld();
        await world.set([0, 0, 0], "wood");
        await sample.prepare?.(world);
        replies.push(await api.send(...sampleRequest(sample, world.info.name)));
      }
      const { sequence } = await statusOf(follower);
      assert.ok(replies[1].status < 300, `${sample.name}: ${replies[1].json?.detail}`);
      assert.deepEqual(shared(replies[1]), shared(replies[0]), sample.name);
      if (sample.name !== "DELETE ~") assert.equal(sequence, (await statusOf(primary)).sequence, sample.name);
    }
    await assertSameWorlds(primary, follower);
  });

  scenario("can be read there at once, with no revision given", async (scene) => {
    const { forwarded, follower } = await pair(scene);
    for (let x = 0; x < 30; x++) {
      await forwarded.set([x, 0, 0], "sand");
      assert.equal(await forwarded.blockAt([x, 0, 0]), "sand");
    }
    const socket = await forwarded.socket();
    for (let count = 0; count < 30; count++) {
      socket.send({ type: "edit", ...note("socket") });
      assert.equal((await socket.expect("receipt")).revision, await forwarded.revision());
    }
    const { box, ids } = await writeNoise(forwarded, 1, 96);
    assertSameIds(await forwarded.ids(box, 61), ids);
    const odd = await follower.api.createWorld({ name: "Zoë's a&b? #1+" });
    await odd.ok("PUT", `/region?min=0,0,0&max=0,0,0&label=${encodeURIComponent("ü &=+%")}`, Uint16Array.of(1));
    assert.deepEqual(await labelsOf(odd), ["ü &=+%"]);
    await forwarded.ok("DELETE", "");
    await forwarded.refused("world_not_found", "GET", "");
  });

  scenario("gets the primary's refusals unchanged", async (scene) => {
    const { direct, forwarded } = await pair(scene);
    for (const [code, ...request] of [
      ["invalid", "POST", "/edits", { ops: [set([0, 0, 0], "cheese")] }],
      ["invalid", "POST", "/edits", "{"],
      ["invalid", "POST", "/edits", ""],
      ["expectation_failed", "POST", "/edits", { ops: [], expect: [{ pos: [0, 0, 0], block: "sand" }] }],
      ["too_large", "POST", "/edits", { ops: [{ op: "box", min: [0, 0, 0], max: [9999, 9999, 9999], block: 1 }] }],
      ["name_taken", "POST", "/forks", { name: "main" }],
    ]) {
      assert.deepEqual(await forwarded.refused(code, ...request), await direct.refused(code, ...request));
    }
    assert.equal(await direct.revision(), 0);
  });

  scenario("runs a job on the primary", async (scene) => {
    const { primary, follower } = await pair(scene);
    const { id } = await follower.api.post("/v1/jobs", pregenerate("main", [63, 31, 63]));
    await eventually(async () => (await follower.api.get(`/v1/jobs/${id}`)).state === "done");
    assert.equal((await primary.api.get(`/v1/jobs/${id}`)).done, 4);
  });

  scenario("keeps its place among a socket's edits, refused or not", async (scene) => {
    const { direct, forwarded } = await pair(scene);
    const labels = Array.from({ length: 40 }, (_, index) => `edit ${index}`);
    const isRefused = (label) => label.endsWith("7");
    const socket = await forwarded.socket();
    for (const label of labels) {
      socket.send({ type: "edit", id: label, ...note(label), ops: [set([0, 0, 0], isRefused(label) ? "cheese" : 1)] });
    }
    for (const label of labels) assert.equal((await socket.expect(isRefused(label) ? "error" : "receipt")).id, label);
    assert.deepEqual(
      await labelsOf(direct),
      labels.filter((label) => !isRefused(label)),
    );
  });

  scenario("has the caller's rights and name, not the follower's", async (scene) => {
    const { direct, forwarded } = await pair(scene);
    const outside = { ops: [set([10, 0, 0]), set([11, 0, 0])] };
    await holding(forwarded).refused("unauthorized", "POST", "/edits", outside);
    await holding(forwarded, sign({ scope: "write" })).refused("forbidden", "DELETE", "");
    const region = { min: [0, 0, 0], max: [9, 9, 9] };
    for (const claims of [{ scope: "read" }, { region }, { max_voxels: 1 }]) {
      const limited = holding(forwarded, sign({ scope: "write", ...claims }));
      await limited.refused("forbidden", "POST", "/edits", outside);
      const socket = await limited.socket();
      socket.send({ type: "edit", ...outside });
      assert.equal((await socket.expect("error")).code, "forbidden");
    }
    await holding(forwarded, sign({ worlds: ["main"] })).refused("forbidden", "POST", "/edits", outside);
    assert.equal(await direct.revision(), 0);

    const zoe = holding(forwarded, sign({ scope: "write", sub: "Zoë", region }));
    await zoe.set([0, 0, 0], "stone", { actor: "bo" });
    const socket = await zoe.socket();
    socket.send({ type: "edit", actor: "bo", ops: [set([1, 0, 0])] });
    await socket.expect("receipt");
    socket.send({ type: "auth", token: sign({ scope: "write", sub: "Zoë" }) });
    await socket.expect("authenticated");
    socket.send({ type: "edit", ...outside });
    await socket.expect("receipt");
    assert.deepEqual(
      (await direct.get("/edits")).commits.map(({ actor }) => actor),
      ["Zoë", "Zoë", "Zoë"],
    );
  });

  scenario("is applied once under one idempotency key, whichever nodes it is sent to", async (scene) => {
    const { primary, direct, forwarded } = await pair(scene);
    const worlds = [forwarded, direct, (await scene.follower(broker, primary, options)).api.world(direct.info.id)];
    const key = { "Idempotency-Key": "once" };
    const receipts = await together(6, (index) => worlds[index % 3].post("/edits", note("http"), key));
    for (const receipt of receipts) assert.deepEqual(receipt, { ...receipts[0], revision: 1 });
    await forwarded.refused("idempotency_conflict", "POST", "/edits", note("another"), key);

    for (const [id, world] of worlds.entries()) {
      const socket = await world.socket();
      socket.send({ type: "edit", id, idempotency_key: "once more", ...note("socket") });
      const receipt = await socket.expect("receipt");
      assert.deepEqual([receipt.id, receipt.revision], [id, 2]);
    }
    assert.deepEqual(await labelsOf(direct), ["http", "socket"]);
  });

  scenario("is refused, and not kept for later, while there is no primary", async (scene) => {
    const { primary, follower, direct, forwarded } = await pair(scene);
    await forwarded.post("/edits", note("before"));
    const socket = await forwarded.socket();
    await primary.kill();
    await forwarded.refused("no_primary", "POST", "/edits", note("refused"));
    socket.send({ type: "edit", ...note("refused too") });
    assert.equal((await socket.expect("error")).code, "no_primary");

    await primary.start();
    await untilStatus(follower, (status) => status.primary === primary.url);
    socket.send({ type: "edit", ...note("after") });
    await socket.expect("receipt");
    assert.deepEqual(await labelsOf(direct), ["before", "after"]);
  });

  scenario("is unconfirmed, and not sent again, if the primary's answer is lost", async (scene) => {
    const primary = await scene.primary(broker, options);
    const proxy = await scene.proxy(primary);
    const follower = await scene.follower(broker, proxy, options);
    const found = () => untilStatus(follower, (status) => status.primary);
    await found();
    const world = await follower.api.createWorld();
    const socket = await world.socket();
    const key = { "Idempotency-Key": "k" };
    // Each loss is on a connection that has been used before, where an HTTP library is most apt to try again.
    const losing = async (write) => {
      await found();
      await world.post("/edits", { ops: [] });
      proxy.loseReply = (text) => {
        if (!text.includes('"placed"')) return false;
        proxy.loseReply = undefined;
        return true;
      };
      await write();
    };
    await losing(() => world.refused("unconfirmed", "POST", "/edits", note("plain")));
    await losing(() => world.refused("unconfirmed", "POST", "/edits", note("keyed"), key));
    await losing(async () => {
      socket.send({ type: "edit", ...note("socket") });
      assert.equal((await socket.expect("error")).code, "unconfirmed");
    });
    await found();
    assert.equal((await world.post("/edits", note("keyed"), key)).revision, 2);
    assert.deepEqual(await labelsOf(primary.api.world(world.info.id)), ["plain", "keyed", "socket"]);
  });

  scenario("finds the primary among candidates that are down, followers, or the follower itself", async (scene) => {
    const { primary, follower, direct } = await pair(scene);
    const [port, unused] = [await reservePort(), await reservePort()];
    const candidates = [{ url: `http://127.0.0.1:${unused}` }, { url: `http://127.0.0.1:${port}` }, follower, primary];
    const last = await scene.follower(broker, candidates, { ...options, port });
    assert.equal((await statusOf(last)).primary, primary.url);
    await last.api.world(direct.info.id).post("/edits", note("found"));
    assert.deepEqual(await labelsOf(direct), ["found"]);
  });
});
