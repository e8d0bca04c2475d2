// What each op writes, against a plain array.
import assert from "node:assert/strict";
import { it } from "node:test";
import { boxQuery } from "../support/api.mjs";
import { assertSameIds, boxAt, changeOf, ID, LIMIT, Model, voxelsIn, voxelsOfRuns } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { randomOp, strataOf } from "../support/random-ops.mjs";
import { daemonSuite } from "../support/suite.mjs";

const SIZE = [40, 36, 44];
const PLACES = {
  "around the origin": [-21, -17, -38],
  "at the top of the range": SIZE.map((side) => LIMIT - side),
  "at the bottom of the range": [-LIMIT, -LIMIT, -LIMIT],
};
const EDITS = 100;

await daemonSuite("edits", ({ api }) => {
  for (const [seed, [place, corner]] of Object.entries(PLACES).entries()) {
    it(`agree with an array in voxels, receipts and diffs, ${place}`, async () => {
      const random = new Random(seed + 1);
      const bounds = boxAt(corner, SIZE);
      const layers = strataOf(bounds);
      const world = await api.createWorld({ generator: "layers", bounds, params: { layers } });
      const socket = await world.socket();
      await socket.subscribe();
      let model = Model.layered(bounds, layers);
      let revision = 0;

      for (let step = 0; step < EDITS; step++) {
        const ops = Array.from({ length: random.int(1, 3) }, () => randomOp(random, bounds));
        const dryRun = random.chance(0.1);
        const next = model.edited(ops);
        const expected = model.changeTo(next);
        const receipt = await world.edit(ops, { dry_run: dryRun });
        assert.deepEqual(changeOf(receipt), expected, `the receipt of ${JSON.stringify(ops)}`);

        if (!dryRun && expected.changed > 0) {
          const [commit] = await socket.commitsUntil(++revision);
          const heard = [...voxelsOfRuns(commit.chunks)];
          for (const [pos, id] of heard) model.set(pos, id);
          assert.equal(heard.length, expected.changed);
          assertSameIds(model.ids, next.ids, "the diff");
          model = next;
        }
        assert.equal(receipt.revision, revision);
        assertSameIds(await world.ids(bounds), model.ids, `after ${JSON.stringify(ops)}`);
      }
      assert.ok(revision > EDITS / 2, "most edits should change something");
    });
  }

  it("count a voxel whose centre lies on a shape's surface", async () => {
    const world = await api.createWorld();
    const changed = async (op) => (await world.edit([{ ...op, block: "stone" }], { dry_run: true })).changed;
    // 515 lattice points lie within 5 of the origin in space, and 81 in the plane.
    assert.equal(await changed({ op: "sphere", center: [0.5, 0.5, 0.5], radius: 5 }), 515);
    assert.equal(await changed({ op: "cylinder", from: [0.5, 0.5, 0.5], to: [0.5, 0.5, 3.5], radius: 5 }), 81 * 4);
    assert.equal(await changed({ op: "sphere", center: [0.5, 0.5, 0.5], radius: 5, sweep: [0, -7, 0] }), 515 + 81 * 7);
    assert.equal(await changed({ op: "box", min: [0, 0, 0], max: [4, 4, 4], hollow: true }), 5 ** 3 - 3 ** 3);
  });

  it("turn +x to -z in a copy, after the mirror", async () => {
    const world = await api.createWorld();
    const arrow = { min: [0, 0, 0], max: [2, 0, 0] };
    await world.edit([
      { op: "box", ...arrow, block: "wood" },
      { op: "set", pos: [2, 0, 0], block: "gold_ore" },
    ]);
    await world.edit([
      { op: "copy", ...arrow, to: [10, 0, 0], rotate: 90 },
      { op: "copy", ...arrow, to: [11, 0, 0], rotate: 90, mirror: "x" },
    ]);
    const { gold_ore: tip, wood } = ID;
    assert.deepEqual([...(await world.ids(boxAt([10, 0, 0], [2, 1, 3])))], [tip, wood, wood, wood, wood, tip]);
  });

  it("copy from another world and revision, matching block types by name", async () => {
    const draft = await api.createWorld({
      blocks: [
        { name: "brick", color: "#aa3311" },
        { name: "slab", size: [1, 0.5, 1] },
      ],
    });
    const target = await api.createWorld({ blocks: [{ name: "tile" }, { name: "brick" }] });
    const row = { min: [0, 0, 0], max: [2, 0, 0] };
    await draft.edit(["brick", "slab", "glass"].map((block, x) => ({ op: "set", pos: [x, 0, 0], block })));
    await draft.fill(row, "sand");
    const copy = [{ op: "copy", ...row, to: [5, 5, 5], source: { world: draft.info.name, rev: 1 } }];
    const types = (await target.get("/blocks")).blocks;

    assert.deepEqual((await target.edit(copy, { dry_run: true })).placed, { brick: 1, slab: 1, glass: 1 });
    await target.refused("invalid", "POST", "/edits", {
      ops: [...copy, { op: "set", pos: [0, 0, 0], block: "cheese" }],
    });
    assert.deepEqual((await target.get("/blocks")).blocks, types);

    await target.edit(copy);
    assert.deepEqual(await Promise.all([5, 6, 7].map((x) => target.blockAt([x, 5, 5]))), ["brick", "slab", "glass"]);
    const added = (await target.get("/blocks")).blocks.slice(types.length);
    assert.deepEqual(
      added.map(({ name, size }) => [name, size]),
      [["slab", [1, 0.5, 1]]],
    );
    await target.refused("world_not_found", "POST", "/edits", { ops: [{ ...copy[0], source: { world: "nowhere" } }] });
    await target.refused("revision_not_found", "POST", "/edits", { ops: [{ ...copy[0], source: { rev: 9 } }] });
  });

  it("give the net change, and make no revision of nothing", async () => {
    const world = await api.createWorld();
    const andBack = ["stone", "air"].map((block) => ({ op: "box", min: [0, 0, 0], max: [40, 3, 3], block }));
    assert.deepEqual(await world.edit(andBack, { actor: "ana" }), {
      revision: 0,
      changed: 0,
      removed: {},
      placed: {},
      chunks: [],
    });
    assert.equal((await world.edit([], { meta: { pose: 1 }, dry_run: true })).revision, 0);
    assert.equal((await world.edit([], { meta: { pose: 1 } })).revision, 1);
    assert.equal((await world.edit([], { meta: false })).revision, 2);
    assert.deepEqual(
      (await world.get("/edits")).commits.map(({ meta, min }) => [meta, min]),
      [
        [{ pose: 1 }, null],
        [false, null],
      ],
    );
  });

  it("overwrite a region across chunk borders", async () => {
    const random = new Random(9);
    const box = boxAt([-35, 30, -3], [37, 5, 41]);
    const world = await api.createWorld();
    const model = new Model(box);
    for (const pos of voxelsIn(box)) model.set(pos, random.int(0, 5));
    assert.deepEqual(
      changeOf(await world.ok("PUT", `/region?${boxQuery(box)}`, model.ids)),
      new Model(box).changeTo(model),
    );
    assertSameIds(await world.ids(box), model.ids);

    await world.refused("invalid", "PUT", `/region?${boxQuery(box)}`, model.ids.subarray(1));
    const unknown = await world.refused("invalid", "PUT", `/region?${boxQuery(box)}`, model.ids.slice().fill(4321, -1));
    assert.match(unknown.detail, /4321/);
    assert.equal(await world.revision(), 1);
  });

  it("keep to a world's bounds, and give cubic metres there", async () => {
    const bounds = boxAt([0, 0, 0], [10, 10, 10]);
    const world = await api.createWorld({
      generator: "layers",
      bounds,
      voxel_size: 0.5,
      params: { layers: [{ block: "stone", below: 99 }] },
    });
    assert.equal(await world.blockAt([10, 0, 0]), "air");
    assert.match((await world.refused("invalid", "PUT", "/voxels/10/0/0", { block: "sand" })).detail, /bounds/);
    const receipt = await world.fill({ min: [8, -LIMIT, -LIMIT], max: [LIMIT - 1, LIMIT - 1, LIMIT - 1] }, "sand");
    assert.deepEqual(receipt.cubic_metres, { removed: { stone: 25 }, placed: { sand: 25 } });
    assert.equal((await world.fill(boxAt([50, 0, 0], [5, 5, 5]), "sand")).changed, 0);
    assert.deepEqual((await world.summary(boxAt([-1, -1, -1], [12, 12, 12]))).counts, {
      air: 728,
      stone: 800,
      sand: 200,
    });
  });
});
