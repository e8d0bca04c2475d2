// Idempotency keys on the requests that create a fork or a block type.
import assert from "node:assert/strict";
import { it } from "node:test";
import { daemonSuite, prune } from "../support/suite.mjs";

const KEY = { "Idempotency-Key": "once" };
const EDIT = { ops: [{ op: "set", pos: [0, 0, 0], block: "stone" }] };
let named = 0;
const newBody = () => ({ name: `made_${++named}` });
const isReplay = (reply) => reply.headers.get("idempotent-replay") === "true";
const answerOf = (reply) => [reply.status, reply.headers.get("location"), String(reply.bytes)];

await daemonSuite("keys of forks and block types", ({ api, daemon }) => {
  for (const path of ["/forks", "/blocks"]) {
    it(`${path} repeats its first answer, by name or id, and after a crash`, async () => {
      const [world, body] = [await api.createWorld(), newBody()];
      const first = await world.send("POST", path, body, KEY);
      assert.deepEqual([first.status, isReplay(first)], [201, false]);
      assert.deepEqual(await api.get(first.headers.get("location")), first.json);
      if (path === "/forks") await api.world(body.name).edit(EDIT.ops);
      else await world.ok("PATCH", `/blocks/${first.json.id}`, { color: "#123456" });

      await daemon.kill();
      await daemon.start();
      for (const same of [world, api.world(world.info.id)]) {
        const again = await same.send("POST", path, body, KEY);
        assert.deepEqual([...answerOf(again), isReplay(again)], [...answerOf(first), true]);
      }
      await world.refused("name_taken", "POST", path, body);
    });

    it(`${path} makes one when repeats race`, async () => {
      const [world, body] = [await api.createWorld(), newBody()];
      const replies = await Promise.all(Array.from({ length: 12 }, () => world.send("POST", path, body, KEY)));
      assert.equal(replies.filter((reply) => !isReplay(reply)).length, 1);
      for (const reply of replies) assert.deepEqual(answerOf(reply), answerOf(replies[0]));
    });

    it(`${path} shares its world's keys with edits, and no other world's`, async () => {
      const [world, edited] = [await api.createWorld(), await api.createWorld()];
      await world.post(path, newBody(), KEY);
      for (const other of ["/forks", "/blocks"])
        await world.refused("idempotency_conflict", "POST", other, newBody(), KEY);
      await world.refused("idempotency_conflict", "POST", "/edits", EDIT, KEY);
      await edited.post("/edits", EDIT, KEY);
      await edited.refused("idempotency_conflict", "POST", path, newBody(), KEY);
    });

    it(`${path} records no refusal, and does not judge a repeat's preconditions`, async () => {
      const [world, body] = [await api.createWorld(), newBody()];
      const stale = { ...KEY, "If-Match": '"0000000000000000"' };
      await world.refused("name_taken", "POST", path, { name: path === "/forks" ? "main" : "stone" }, KEY);
      assert.equal((await world.send("POST", path, body, stale)).status, 412);
      assert.equal((await world.send("POST", path, body, { "Idempotency-Key": "k".repeat(300) })).status, 400);
      assert.equal(isReplay(await world.send("POST", path, body, KEY)), false);
      assert.equal(isReplay(await world.send("POST", path, body, stale)), true);
    });
  }

  it("gives a key to one of a fork, a type and an edit that race for it", async () => {
    const world = await api.createWorld();
    for (let round = 0; round < 20; round++) {
      const key = { "Idempotency-Key": `race-${round}` };
      const paths = [0, 1, 2].map((place) => ["/forks", "/blocks", "/edits"][(round + place) % 3]);
      const replies = await Promise.all(
        paths.map((path) => world.send("POST", path, path === "/edits" ? EDIT : newBody(), key)),
      );
      const codes = replies.filter(({ status }) => status >= 300).map(({ json }) => json.code);
      assert.deepEqual(codes, ["idempotency_conflict", "idempotency_conflict"]);
    }
  });

  it("describes a fork of the past as a read of it does, and does not bring a deleted one back", async () => {
    const world = await api.createWorld({ generator: "terrain" });
    for (let height = 0; height < 4; height++)
      await world.set(world.info.spawn.with(1, world.info.spawn[1] + height), "glass");
    await prune(world, 3);
    const body = { ...newBody(), rev: 3 };
    const first = await world.post("/forks", body, KEY);
    const fork = api.world(first.id);
    const growing = { stored_chunks: 0, generated_chunks: 0 };
    assert.deepEqual({ ...(await fork.get("")), ...growing }, { ...first, ...growing });
    await fork.ok("DELETE", "");
    assert.deepEqual(await world.post("/forks", body, KEY), first);
    assert.equal((await api.world(body.name).send("GET", "")).status, 404);
  });
});
