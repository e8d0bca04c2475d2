// Expectations, idempotency and isolation: what a backend leans on when requests race, repeat or fail.
import assert from "node:assert/strict";
import { it } from "node:test";
import { boxAt } from "../support/model.mjs";
import { daemonSuite } from "../support/suite.mjs";

const ORE = [4, 2, 9];
const mineOre = (actor) => ({
  actor,
  expect: [{ pos: ORE, block: "iron_ore" }],
  ops: [{ op: "set", pos: ORE, block: "air" }],
});
const keyed = (key) => ({ "Idempotency-Key": key });
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

await daemonSuite(
  "transactions",
  ({ api, daemon }) => {
    it("let exactly one of 50 racers have the ore, over HTTP and sockets", async () => {
      const world = await api.createWorld();
      const sockets = await times(20, () => world.socket());
      for (let round = 0; round < 5; round++) {
        const { revision } = await world.set(ORE, "iron_ore");
        const answers = await times(50, async (racer) => {
          if (racer < 30) return (await world.send("POST", "/edits", mineOre(`racer-${racer}`))).json;
          sockets[racer - 30].send({ type: "edit", ...mineOre(`racer-${racer}`) });
          return sockets[racer - 30].take();
        });
        const winners = answers.filter((answer) => answer.code === undefined);
        assert.deepEqual(
          winners.map(({ removed }) => removed),
          [{ iron_ore: 1 }],
        );
        for (const { code, conflict } of answers.filter((answer) => answer !== winners[0])) {
          assert.deepEqual([code, conflict], ["expectation_failed", { pos: ORE, block: "air", expected: "iron_ore" }]);
        }
        const { commits } = await world.get(`/edits?after=${revision}`);
        assert.deepEqual(
          commits.map(({ actor }) => actor),
          [`racer-${answers.indexOf(winners[0])}`],
        );
      }
    });

    it("refuse an edit whose box has changed since, also if it changed back", async () => {
      const world = await api.createWorld();
      const guarded = (since) => ({ expect_unchanged: { min: [0, 0, 0], max: [9, 9, 9], since }, ops: [], meta: 1 });
      await world.edit(
        [
          [-1, 0, 0],
          [10, 9, 9],
        ].map((pos) => ({ op: "set", pos, block: "stone" })),
      );
      assert.equal((await world.post("/edits", guarded(0))).revision, 2);
      await world.set([9, 9, 9], "stone");
      assert.deepEqual((await world.refused("expectation_failed", "POST", "/edits", guarded(2))).conflict, {
        revision: 3,
      });
      await world.set([9, 9, 9], "air");
      await world.refused("expectation_failed", "POST", "/edits", guarded(2));
      assert.equal((await world.post("/edits", guarded(4))).revision, 5);
      await world.refused("revision_not_found", "POST", "/edits", guarded(99));
    });

    it("leave nothing of an edit whose last op is refused", async () => {
      const bounds = boxAt([0, 0, 0], [64, 64, 64]);
      const world = await api.createWorld({ bounds });
      const ops = [
        { op: "box", ...bounds, block: "stone" },
        { op: "set", pos: [64, 0, 0], block: "stone" },
      ];
      await world.refused("invalid", "POST", "/edits", { ops });
      assert.deepEqual((await world.set([0, 0, 0], "sand")).removed, { air: 1 });
      assert.deepEqual((await world.summary(bounds)).counts, { air: 64 ** 3 - 1, sand: 1 });
    });

    it("answer a repeated key with the first receipt, also after a crash", async () => {
      const world = await api.createWorld({ bounds: boxAt([0, 0, 0], [64, 64, 64]), voxel_size: 0.1 });
      await world.set(ORE, "iron_ore");
      const writes = [
        ["POST", "/edits", mineOre("ana")],
        ["PUT", "/voxels/1/1/1", { block: "sand" }],
        ["PUT", "/voxels/1/1/1", { block: "sand" }],
        ["PUT", "/region?min=31,0,0&max=32,0,0", new Uint16Array([1, 2])],
        ["POST", "/reverts", { select: { actor: "ana" } }],
      ];
      const firsts = [];
      for (const [index, write] of writes.entries()) firsts.push(await world.send(...write, keyed(`key-${index}`)));
      assert.deepEqual(
        firsts.map(({ json }) => json.changed),
        [1, 1, 0, 2, 1],
      );
      const { revision } = await world.fill(boxAt([0, 0, 0], [40, 9, 10]), "wood");

      const repeatAll = async () => {
        for (const [index, write] of writes.entries()) {
          const again = await world.send(...write, keyed(`key-${index}`));
          assert.deepEqual(again.json, firsts[index].json);
          assert.deepEqual(
            [firsts[index], again].map(({ headers }) => headers.get("idempotent-replay")),
            [null, "true"],
          );
        }
        assert.equal(await world.revision(), revision);
      };
      await repeatAll();
      await daemon.kill();
      await daemon.restart();
      await repeatAll();
    });

    it("apply 30 simultaneous copies of one keyed request once", async () => {
      const world = await api.createWorld();
      const receipts = await times(30, () => world.post("/edits", { ops: [], meta: "once" }, keyed("k")));
      assert.deepEqual(new Set(receipts.map(({ revision }) => revision)), new Set([1]));
      assert.equal(await world.revision(), 1);
    });

    it("refuse a key that comes with another request, but not in another world", async () => {
      const [world, other] = await times(2, () => api.createWorld());
      await world.ok("PUT", "/voxels/0/0/0", { block: "sand" }, keyed("k"));
      await world.refused("idempotency_conflict", "PUT", "/voxels/0/0/0", { block: "dirt" }, keyed("k"));
      await world.refused("idempotency_conflict", "PUT", "/voxels/0/0/1", { block: "sand" }, keyed("k"));
      await world.refused("idempotency_conflict", "POST", "/edits", { ops: [] }, keyed("k"));
      assert.equal((await other.ok("PUT", "/voxels/0/0/0", { block: "dirt" }, keyed("k"))).changed, 1);
    });

    it("do not use up a key on a dry run or an error", async () => {
      const world = await api.createWorld();
      await world.refused("expectation_failed", "POST", "/edits", mineOre("ana"), keyed("k"));
      await world.set(ORE, "iron_ore");
      await world.post("/edits", { ...mineOre("ana"), dry_run: true }, keyed("k"));
      assert.equal((await world.post("/edits", mineOre("ana"), keyed("k"))).revision, 2);
    });

    it("know a key again on another socket, under another message id", async () => {
      const world = await api.createWorld();
      await world.set(ORE, "iron_ore");
      for (const id of ["first", "second"]) {
        const socket = await world.socket();
        socket.send({ type: "edit", id, idempotency_key: "k", ...mineOre("ana") });
        const receipt = await socket.expect("receipt");
        assert.deepEqual([receipt.id, receipt.revision, receipt.removed], [id, 2, { iron_ore: 1 }]);
      }
    });

    it("never show a reader half of a commit", async () => {
      const world = await api.createWorld();
      const box = boxAt([-40, -8, -40], [80, 16, 80]);
      const blocks = ["air", "stone", "sand", "wood"];
      let writing = true;
      const readers = times(3, async () => {
        while (writing) {
          const { revision, counts } = await world.summary(box);
          assert.deepEqual(counts, { [blocks[revision % 4]]: 80 * 16 * 80 }, `revision ${revision}`);
        }
      });
      const writer = async () => {
        for (let revision = 1; revision <= 40; revision++) await world.fill(box, blocks[revision % 4]);
      };
      await Promise.all([
        readers,
        writer().finally(() => {
          writing = false;
        }),
      ]);
    });

    it("let reads, and edits of other worlds, finish while a huge edit is worked out", async () => {
      const [world, other] = await times(2, () => api.createWorld({ generator: "layers" }));
      const socket = await world.socket();
      const ops = [
        { op: "cylinder", from: [-80, -60, -70], to: [80, 60, 70], radius: 130, sweep: [9, 8, 7], block: "glass" },
      ];
      const finished = [];
      // The pong shows that the daemon has taken the edit before the others are sent.
      socket.send({ type: "edit", ops });
      socket.send({ type: "ping" });
      await socket.expect("pong");
      await Promise.all([
        socket.expect("receipt").then(() => finished.push("huge edit")),
        world.get("/meshes/0/-1/0?format=json").then(({ quads }) => finished.push(`read ${quads.length} quad`)),
        other.set([0, 0, 0], "stone", { dry_run: true }).then(() => finished.push("other edit")),
      ]);
      assert.equal(finished.pop(), "huge edit");
      assert.deepEqual(finished.sort(), ["other edit", "read 1 quad"]);
    });
  },
  { args: ["--threads", "4"] },
);
