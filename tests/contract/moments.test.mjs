// Tags, labels, and the notes that tell when a write did less than it seems.
import assert from "node:assert/strict";
import { it } from "node:test";
import { exportOf } from "../support/shapes.mjs";
import { daemonSuite, prune } from "../support/suite.mjs";

await daemonSuite("moments", ({ api, daemon }) => {
  it("are named by tags, which move, last, and do not stop pruning", async () => {
    const world = await api.createWorld();
    for (const block of ["stone", "sand", "dirt"]) await world.set([0, 0, 0], block);
    await world.ok("PUT", "/tags/Day%201%2F2", { rev: 2 });
    await world.ok("PUT", "/tags/day%201%2F2", { rev: 1 });
    await world.ok("PUT", "/tags/after", {});
    await world.refused("precondition_failed", "PUT", "/tags/after", {}, { "If-None-Match": "*" });
    await prune(world, 1);
    await daemon.restart();
    assert.deepEqual((await world.get("/tags")).tags, [
      { name: "after", rev: 3 },
      { name: "day 1/2", rev: 1 },
    ]);
    assert.deepEqual(await world.get("/revision?tag=DAY%201/2"), { revision: 1 });
    await world.ok("DELETE", "/tags/after");
    await world.refused("not_found", "DELETE", "/tags/after");
    await world.refused("not_found", "GET", "/revision?tag=after");
    await world.refused("invalid", "PUT", `/tags/${"t".repeat(65)}`, {});
    assert.deepEqual((await (await world.fork()).get("/tags")).tags, []);
  });

  it("tell two machines in one shift apart", async () => {
    const world = await api.createWorld({ generator: "layers" });
    await world.set([0, -1, 0], "air", { actor: "digger", label: "early" });
    await world.set([0, -1, 0], "sand", { actor: "filler", label: "early" });
    await world.set([0, -9, 0], "air", { actor: "digger", label: "late" });
    const counts = async (query) => {
      const { removed, placed } = await world.get(`/changes?${query}`);
      return [removed, placed];
    };
    assert.deepEqual(await counts("from=0&actor=digger"), [{ grass: 1, stone: 1 }, { air: 2 }]);
    assert.deepEqual(await counts("from=3&to=0&actor=filler"), [{ sand: 1 }, { air: 1 }]);
    assert.deepEqual(await counts("from=0&label=early"), [{ grass: 1 }, { sand: 1 }]);
    assert.deepEqual(
      (await world.get("/edits?label=late")).commits.map(({ revision }) => revision),
      [3],
    );
  });

  it("come with a note where nothing was done", async () => {
    const world = await api.createWorld({ bounds: { min: [0, 0, 0], max: [9, 9, 9] } });
    assert.equal((await world.set([0, 0, 0], "stone", { actor: "Mallory" })).notes, undefined);
    assert.match((await world.post("/reverts", { select: { actor: "mallory" } })).notes[0], /No commit.*letter case/);
    const inside = { op: "set", pos: [1, 0, 0], block: "sand" };
    const outside = { op: "sphere", center: [50, 0, 0], radius: 2, block: "sand" };
    assert.match((await world.edit([inside, outside])).notes[0], /^ops\[1\] lies wholly outside/);
  });

  it("say where an import went, and what it left out", async () => {
    const world = await api.createWorld();
    await world.fill({ min: [0, 0, 0], max: [2, 0, 0] }, "stone");
    const file = await exportOf(world, { min: [0, 0, 0], max: [2, 0, 0] }, "vox");
    file[file.indexOf("XYZI") + 16 + 4 + 3] = 0;
    const { min, max, notes } = await world.post("/imports?at=5,6,7", file);
    assert.deepEqual(
      [min, max],
      [
        [5, 6, 7],
        [7, 6, 7],
      ],
    );
    assert.match(notes[0], /1 voxel of colour 0 was left out/);
  });
});
