// The log: lists, times and ticks, reverts, forks and retention.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { boxAt } from "../support/model.mjs";
import { daemonSuite, eventually, prune } from "../support/suite.mjs";

const P = [0, -1, 0];
const Q = [40, -1, 0];
const AROUND = boxAt([-2, -3, -2], [48, 6, 6]);

await daemonSuite("history", ({ api, daemon }) => {
  /** A sets P to stone, then to wood, and Q to wood; B sets Q to glass. */
  async function quarrel() {
    const world = await api.createWorld({ generator: "layers" });
    await world.set(P, "stone", { actor: "A" });
    await world.set(P, "wood", { actor: "A" });
    await world.set(Q, "wood", { actor: "A" });
    await world.set(Q, "glass", { actor: "B" });
    return world;
  }

  for (const [conflicts, skipped, atQ] of [
    ["skip", 1, "glass"],
    ["force", 0, "grass"],
  ]) {
    it(`reverts A with ${conflicts}, and reverts the revert`, async () => {
      const world = await quarrel();
      const { hash } = await world.summary(AROUND);
      const revert = { select: { actor: "A" }, conflicts, actor: "moderator" };
      const rehearsal = await world.post("/reverts", { ...revert, dry_run: true });
      assert.equal((await world.summary(AROUND)).hash, hash);

      const receipt = await world.post("/reverts", revert);
      assert.deepEqual(rehearsal, { ...receipt, revision: 4, dry_run: true });
      assert.deepEqual([receipt.revision, receipt.skipped, receipt.changed], [5, skipped, 2 - skipped]);
      assert.deepEqual([await world.blockAt(P), await world.blockAt(Q)], ["grass", atQ]);

      await world.post("/reverts", { select: { after: 4, until: 5 } });
      assert.deepEqual(await world.summary(AROUND), { ...(await world.summary(AROUND, 4)), revision: 6, hash });
    });
  }

  it("reverts only the part of a commit inside a box, and makes no commit of nothing", async () => {
    const world = await api.createWorld();
    await world.fill(boxAt([0, 0, 0], [10, 1, 1]), "stone");
    assert.deepEqual((await world.post("/reverts", { select: { min: [7, 0, 0], max: [99, 0, 0] } })).removed, {
      stone: 3,
    });
    const { revision, changed } = await world.post("/reverts", { select: { actor: "nobody" } });
    assert.deepEqual([revision, changed], [2, 0]);
  });

  it("lists commits, filtered and in pages", async () => {
    const world = await api.createWorld();
    for (let x = 1; x <= 12; x++)
      await world.set([10 * x, 0, 0], "stone", { actor: x % 3 === 0 ? "ana" : "ben", tick: x });
    const listed = async (filter, after = 0) => {
      const { commits, next } = await world.get(`/edits?${filter}&limit=2&after=${after}`);
      assert.ok(commits.length <= 2);
      return [...commits.map(({ revision }) => revision), ...(next === null ? [] : await listed(filter, next))];
    };
    assert.deepEqual(await listed("until=7", 2), [3, 4, 5, 6, 7]);
    assert.deepEqual(await listed("actor=ana"), [3, 6, 9, 12]);
    assert.deepEqual(await listed("actor=ben&min=40,0,0&max=99,0,0"), [4, 5, 7, 8]);
    assert.deepEqual(await listed("actor=ana", 12), []);

    // The box around this commit's changes holds the filter's box, but none of the changes does.
    await world.edit(
      [
        [0, 50, 0],
        [8, 50, 0],
      ].map((pos) => ({ op: "set", pos, block: "sand" })),
      { label: "pair" },
    );
    assert.deepEqual(await listed("min=1,50,0&max=7,50,0"), []);
    const { commits } = await world.get("/edits");
    const { time: _, ...last } = commits.at(-1);
    const change = { changed: 2, removed: { air: 2 }, placed: { sand: 2 }, min: [0, 50, 0], max: [8, 50, 0] };
    assert.deepEqual(last, { revision: 13, actor: null, tick: null, label: "pair", meta: null, ...change });
    const times = commits.map(({ time }) => Date.parse(time));
    assert.deepEqual(
      times,
      [...times].sort((a, b) => a - b),
    );
  });

  it("finds the revision at a tick in forks whose parents have gone far on", async () => {
    const record = (world, ticks) =>
      world.socket().then(async (socket) => {
        for (const tick of ticks) socket.send({ type: "edit", id: tick, ops: [], tick, meta: 0 });
        for (const _ of ticks) await socket.expect("receipt");
      });
    const run = (first, count, step) => Array.from({ length: count }, (_, index) => first + index * step);
    const world = await api.createWorld();
    const [early, own] = [[10, 500, 20, 500, 30], run(7, 150, 5)];
    await record(world, [...early, ...run(0, 400, 3)]);
    const fork = await world.fork(early.length);
    await record(fork, own);
    for (const [child, ticks] of [
      [await world.fork(0), []],
      [await world.fork(1), [10]],
      [fork, [...early, ...own]],
      [await fork.fork(early.length + 3), [...early, ...own.slice(0, 3)]],
    ]) {
      for (const tick of [1e15, 0, 9, 10, 17, 29, 30, 499, 500, 501, 900]) {
        const expected = ticks.lastIndexOf(Math.max(...ticks.filter((each) => each <= tick))) + 1;
        assert.equal((await child.get(`/revision?tick=${tick}`)).revision, expected, `tick ${tick} of ${ticks.length}`);
      }
    }
  });

  it("finds the revision at a tick, where ticks repeat, go back or are missing", async () => {
    const world = await api.createWorld();
    for (const tick of [10, 20, 20, undefined, 40, 15]) await world.edit([], { tick, meta: 0 });
    const found = await Promise.all(
      [9, 10, 14, 15, 19, 20, 39, 40, 1e15].map((tick) => world.get(`/revision?tick=${tick}`)),
    );
    assert.deepEqual(
      found.map(({ revision }) => revision),
      [0, 1, 1, 6, 6, 3, 3, 5, 5],
    );
    const fork = await world.fork(3);
    await fork.edit([], { tick: 30, meta: 0 });
    const inFork = await Promise.all([15, 20, 40].map((tick) => fork.get(`/revision?tick=${tick}`)));
    assert.deepEqual(
      inFork.map(({ revision }) => revision),
      [1, 3, 4],
    );
  });

  it("finds the revision at a time, in any zone", async () => {
    const world = await api.createWorld();
    for (let count = 0; count < 3; count++) await world.edit([], { meta: 0 }).then(() => sleep(5));
    const at = async (time) => (await world.get(`/revision?time=${encodeURIComponent(time)}`)).revision;
    for (const { revision, time } of (await world.get("/edits")).commits) {
      assert.equal(await at(time), revision);
      assert.equal(await at(new Date(Date.parse(time) - 1).toISOString()), revision - 1);
      assert.equal(await at(new Date(Date.parse(time) + 7_200_001).toISOString().replace("Z", "+02:00")), revision);
    }
    assert.deepEqual([await at("2001-01-01T00:00:00Z"), await at("2200-01-01T00:00:00Z")], [0, 3]);
  });

  it("gives a fork its parent's settings, types and history, and nothing later", async () => {
    const settings = {
      generator: "layers",
      seed: 5,
      bounds: boxAt([-9, -9, -9], [64, 64, 64]),
      voxel_size: 0.25,
      position: [1, 2, 3],
    };
    const parent = await api.createWorld({ ...settings, blocks: [{ name: "brick", color: "#111111" }] });
    const texture = PNG.sync.write(new PNG({ width: 2, height: 2 }));
    await parent.ok("PUT", "/textures/brick", texture);
    await parent.set(P, "brick", { actor: "A" });
    await parent.set(Q, "sand");
    const fork = await parent.fork(1);
    for (const [name, value] of Object.entries(settings)) assert.deepEqual(fork.info[name], value);
    assert.deepEqual(fork.info.parent, { id: parent.info.id, name: parent.info.name, revision: 1 });
    assert.deepEqual((await fork.get("/edits")).commits, (await parent.get("/edits?until=1")).commits);

    await parent.ok("PATCH", "/blocks/brick", { color: "#222222" });
    await parent.ok("PUT", "/textures/brick", PNG.sync.write(new PNG({ width: 3, height: 3 })));
    await parent.post("/blocks", { name: "late" });
    await fork.post("/blocks", { name: "own" });
    assert.equal((await fork.set([1, 1, 1], "own")).revision, 2);
    assert.equal(await parent.blockAt([1, 1, 1]), "air");
    await parent.ok("DELETE", "");
    await daemon.restart();

    assert.deepEqual((await fork.get("/blocks")).blocks.slice(-2).map(({ name, color }) => [name, color])[0], [
      "brick",
      "#111111",
    ]);
    assert.deepEqual(await fork.get("/textures/brick"), texture);
    assert.deepEqual(await Promise.all([P, Q, [1, 1, 1]].map((pos) => fork.blockAt(pos))), ["brick", "grass", "own"]);
    assert.deepEqual((await fork.post("/reverts", { select: { actor: "A" } })).placed, { grass: 1 });
  });

  it("answers 410 for what pruning took, and still serves the rest", async () => {
    const world = await quarrel();
    await prune(world, 2);
    assert.equal((await world.get("")).oldest_revision, 3);
    assert.deepEqual([await world.blockAt(P, 3), await world.blockAt(Q, 3)], ["wood", "wood"]);
    assert.equal((await world.get("/edits")).commits.at(-1).revision, 4);
    assert.equal((await world.get("/changes?from=3")).changed, 1);
    await world.refused("pruned", "GET", "/changes?from=2");
    await world.refused("pruned", "GET", "/revision?time=2001-01-01T00:00:00Z");
    await world.refused("pruned", "POST", "/reverts", { select: { after: 0 } });
    await world.refused("pruned", "POST", "/edits", { ops: [{ op: "copy", ...AROUND, to: P, source: { rev: 1 } }] });
    await world.refused("pruned", "POST", "/edits", { ops: [], expect_unchanged: { ...AROUND, since: 1 } });
    assert.deepEqual((await world.post("/reverts", { select: { after: 3 } })).placed, { wood: 1 });
  });

  it("prunes by age, but never the newest revision", async () => {
    const world = await quarrel();
    const { hash } = await world.summary(AROUND);
    await world.ok("PATCH", "", { retention: { max_age_seconds: 0.05 } });
    await eventually(async () => (await world.get("")).oldest_revision === 4);
    await daemon.restart();
    assert.equal((await world.summary(AROUND, 4)).hash, hash);
    await world.refused("pruned", "GET", "/voxels/0/0/0?rev=3");
  });
});
