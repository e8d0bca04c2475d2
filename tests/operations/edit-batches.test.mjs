// Many edits in one request, each its own commit.
import assert from "node:assert/strict";
import { it } from "node:test";
import { assertHolds } from "../support/golden.mjs";
import { daemonSuite } from "../support/suite.mjs";
import { adminOf, holding, SECRET, sign } from "./support/tokens.mjs";

const RATE = 10;
const HERE = [0, 0, 0];
const setting = (block, rest, pos = HERE) => ({ ops: [{ op: "set", pos, block }], ...rest });
const inRow = (count, y = 0) => Array.from({ length: count }, (_, x) => setting("stone", { tick: x }, [x, y, 0]));
const batch = async (world, edits) => (await world.post("/edits/batch", { edits })).results;
const outcomes = (results) => results.map(({ code, revision }) => code ?? revision);

function define({ daemon }) {
  const admin = adminOf(daemon);

  it("applies each in order, with its own preconditions, and a refusal stops no other", async () => {
    const world = await admin.createWorld();
    const expecting = (block) => ({ expect: [{ pos: HERE, block }] });
    const results = await batch(world, [
      setting("stone", expecting("air")),
      setting("sand", expecting("air")),
      setting("cheese"),
      setting("dirt", { dry_run: true }),
      setting("voxeld:torch", expecting("stone")),
      setting("snow", { expect_unchanged: { min: HERE, max: HERE, since: 0 } }),
      { ops: [{ op: "data", pos: HERE, data: "lit" }], ...expecting("voxeld:torch") },
      setting("air", { expect: [{ pos: HERE, data_revision: 3 }] }),
      setting("air"),
    ]);
    const refused = "expectation_failed";
    assert.deepEqual(outcomes(results), [1, refused, "invalid", 1, 2, refused, 3, 4, 4]);
    assertHolds(results[1], { status: 409, conflict: { pos: HERE, block: "stone", expected: "air" } });
    assert.match(results[2].detail, /edits\[2\]\.ops\[0\]\.block.*cheese/);
    assert.deepEqual(results[4].added_blocks, ["voxeld:torch"]);
    assert.deepEqual(await batch(world, []), []);
  });

  it("answers a key again, from the same batch, another or a request of its own", async () => {
    const world = await admin.createWorld();
    const [first, second] = [setting("stone", { idempotency_key: "a" }), setting("sand", { idempotency_key: "b" })];
    const results = await batch(world, [first, second, first, { ...second, idempotency_key: "a" }]);
    assert.deepEqual(outcomes(results), [1, 2, 1, "idempotency_conflict"]);
    await daemon.restart();
    assert.deepEqual(outcomes(await batch(world, [second, first, setting("dirt")])), [2, 1, 3]);
    assert.equal((await world.post("/edits", setting("sand"), { "Idempotency-Key": "b" })).revision, 2);
    await world.refused("invalid", "POST", "/edits/batch", { edits: [first] }, { "Idempotency-Key": "c" });
  });

  it("takes 4,096, which are durable when it answers, and refuses more whole", async () => {
    const world = await admin.createWorld();
    await world.refused("too_large", "POST", "/edits/batch", { edits: inRow(4097) });
    const { json, headers } = await world.send("POST", "/edits/batch", { edits: inRow(4096) });
    await daemon.kill();
    await daemon.start();
    assert.ok(json.results.every(({ revision, changed }, index) => revision === index + 1 && changed === 1));
    assert.deepEqual([json.results.length, headers.get("voxel-revision")], [4096, "4096"]);
    assertHolds((await world.get("/edits?after=4094")).commits, [{ tick: 4094 }, { tick: 4095 }]);
  });

  it("keeps the order of each of several that come at once", async () => {
    const world = await admin.createWorld();
    const batches = await Promise.all([0, 1, 2, 3].map((y) => batch(world, inRow(200, y))));
    for (const revisions of batches.map(outcomes))
      assert.ok(revisions.every((revision, index) => revision > (revisions[index - 1] ?? 0)));
    assert.equal(new Set(batches.flatMap(outcomes)).size, 800);
  });

  it("holds each edit to the token, and counts each against the rate limit", async () => {
    const world = await admin.createWorld();
    const ana = holding(world, sign({ scope: "write", region: { min: HERE, max: [999, 0, 0] }, max_voxels: 1 }));
    const wide = { ops: [{ op: "box", min: HERE, max: [1, 0, 0], block: "sand" }] };
    const barred = [setting("sand", {}, [-1, 0, 0]), wide, setting("sand", { as: "ben" })];
    const results = outcomes(await batch(ana, [...barred, ...inRow(200)]));
    assert.deepEqual(results.slice(0, 4), ["forbidden", "forbidden", "forbidden", 1]);
    const made = results.filter(Number.isInteger).length;
    assert.ok(made >= 2 * RATE - barred.length && made < 6 * RATE, `${made} were made`);
    assert.equal(results.filter((code) => code === "rate_limited").length, 200 - made);
    assert.equal((await world.get("/edits?actor=ana")).commits.length, made);
  });
}

await daemonSuite("a batch of edits", define, { args: ["--rate-limit", `${RATE}`], env: { VOXELD_SECRET: SECRET } });
