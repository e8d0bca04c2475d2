// Naming the states of a family, matching them, and turning them.
import assert from "node:assert/strict";
import { it } from "node:test";
import { ALL_STATES, createShapedWorld, exportOf, turnedBox, typesIn } from "../support/shapes.mjs";
import { daemonSuite } from "../support/suite.mjs";

const ORIGIN = [0, 0, 0];
const column = (x, height) => ({ min: [x, 0, 0], max: [x, height - 1, 0] });
const pile = (blocks) => blocks.map((block, y) => ({ op: "set", pos: [0, y, 0], block }));
const asSet = (boxes) => boxes.map(String).sort();

/** Copies the column at x to the next, and gives its types in the order of the source. */
async function turnColumn(world, x, height, turning) {
  const { notes } = await world.edit([{ op: "copy", ...column(x, height), to: [x + 1, 0, 0], ...turning }]);
  const types = await typesIn(world, column(x + 1, height));
  return { notes, types: turning.mirror === "y" ? types.reverse() : types };
}

await daemonSuite("states", ({ api }) => {
  it("are added on first use, once for all their spellings, and keep the first", async () => {
    const world = await createShapedWorld(api);
    const name = "stairs[half=top, facing=east]";
    assert.deepEqual((await world.set(ORIGIN, name, { dry_run: true })).added_blocks, [name]);
    assert.deepEqual((await world.set(ORIGIN, name)).added_blocks, [name]);
    for (const same of ["stairs[facing=east,half=top]", "STAIRS[shape=straight,Facing=East,half=top]"]) {
      assert.equal((await world.ok("PUT", "/voxels/0/0/0", { block: same })).changed, 0);
      assert.equal((await world.get(`/blocks/${encodeURIComponent(same)}`)).name, name);
    }
    assert.deepEqual((await world.set(ORIGIN, "stairs[facing=north]")).placed, { stairs: 1 });
    assert.equal(await world.blockAt(ORIGIN, 1), name);
  });

  it("are refused with the good properties and values, and other names are not parsed", async () => {
    const world = await createShapedWorld(api);
    for (const name of ["ore", "ore[rich]", "stairs[facing=up]", "voxeld:torch"]) await world.post("/blocks", { name });
    for (const name of ["ore[rich]", "stairs[facing=up]", "voxeld:torch"])
      assert.deepEqual((await world.set(ORIGIN, name)).placed, { [name]: 1 });
    for (const [block, cause] of [
      ["stairs[facing=down]", /ops\[0\].block.*facing cannot be down; its values are north, east, south, west/],
      ["stairs[color=red]", /no property color; it has facing, half, shape, waterlogged/],
      ["stairs[facing]", /family\[key=value/],
      ["stairs[half=top", /family\[key=value/],
      ["stairs[half=top,half=top]", /half twice/],
      ["stairs[*]", /family\[key=value/],
      ["ore[facing=east]", /no such block/],
      ["minecraft:oak_stiars", /no such block/],
      ["minecraft:oak_stairs[facing=sideways]", /north, east/],
      ["voxeld:nothing", /no such block/],
    ]) {
      const { detail } = await world.refused("invalid", "POST", "/edits", { ops: pile([block]) });
      assert.match(detail, cause);
    }
  });

  it("find the lower id where a world has two spellings", async () => {
    const names = ["minecraft:oak_stairs[facing=east,half=bottom]", "minecraft:oak_stairs[facing=east]"];
    const world = await api.createWorld({ blocks: names.map((name) => ({ name })) });
    await world.edit(pile([...names, "minecraft:oak_stairs[waterlogged=false,facing=east]"]));
    assert.deepEqual(
      (await typesIn(world, column(0, 3))).map(({ name }) => name),
      [...names, names[0]],
    );
  });

  it("are matched as a family by only and expect, also when the same edit adds them", async () => {
    const world = await createShapedWorld(api);
    const clear = (only) => ({ op: "box", ...column(0, 4), block: "air", only });
    const blocks = ["slab", "slab[type=top]", "stairs", "stone"];
    assert.deepEqual((await world.edit([...pile(blocks), clear(["slab[*]", "stone"])])).placed, { stairs: 1 });
    await world.edit(pile(blocks));
    assert.deepEqual((await world.edit([clear(["slab", "slab[type=double]"])])).removed, { slab: 1 });
    await world.set(ORIGIN, "dirt", { expect: [{ pos: [0, 1, 0], block: "slab[*]" }] });
    const late = { ops: pile(["sand"]), expect: [{ pos: [0, 2, 0], block: "slab[*]" }] };
    const { conflict } = await world.refused("expectation_failed", "POST", "/edits", late);
    assert.deepEqual(conflict, { pos: [0, 2, 0], block: "stairs", expected: "slab[*]" });
  });

  it("come from the library as it lists them, with their textures", async () => {
    const world = await api.createWorld();
    const { blocks } = await api.get("/v1/library");
    await world.edit(pile(blocks.map(({ name }) => name)));
    const types = await typesIn(world, column(0, blocks.length));
    assert.deepEqual(
      types.map(({ id: _id, guid: _guid, ...type }) => type),
      blocks,
    );
    for (const name of new Set(blocks.flatMap(({ textures }) => Object.values(textures))))
      await world.get(`/textures/${name}`);
  });

  it("turn into the state that has the turned boxes", async () => {
    const world = await createShapedWorld(api);
    const height = ALL_STATES.length;
    await world.edit(pile(ALL_STATES));
    const source = await typesIn(world, column(0, height));
    for (const mirror of [undefined, "x", "y", "z"])
      for (const rotate of [0, 90, 180, 270]) {
        const { notes, types } = await turnColumn(world, 0, height, { mirror, rotate });
        assert.equal(notes?.length, mirror === "y" ? 1 : undefined);
        for (const [at, { name, shape, boxes }] of source.entries()) {
          if (mirror === "y" && ["fence", "wall", "gate", "torch", "plant", "layer"].includes(shape)) continue;
          const expected = boxes.map((box) => turnedBox(box, { mirror, rotate }));
          assert.deepEqual(asSet(types[at].boxes), asSet(expected), `${name}, ${mirror}, ${rotate}`);
        }
      }
  });

  it("come back after four quarter turns, or two mirrors", async () => {
    const world = await createShapedWorld(api);
    const others = ["oak_sign[rotation=3]", "rail[shape=south_east]", "chest[facing=east,type=left]", "vine[up=true]"];
    const states = [...ALL_STATES, ...others.map((name) => `minecraft:${name}`)];
    await world.edit(pile(states));
    for (const turning of [{ rotate: 90 }, { mirror: "x" }, { mirror: "y" }, { mirror: "z" }]) {
      const times = turning.rotate ? 4 : 2;
      for (let x = 0; x < times; x++) await turnColumn(world, x, states.length, turning);
      assert.deepEqual(await world.ids(column(times, states.length)), await world.ids(column(0, states.length)));
    }
  });

  it("are spelt as their source was, when they turn", async () => {
    for (const [name, turning, expected] of [
      ["stairs", { rotate: 90 }, "stairs[facing=west]"],
      ["stairs[half=bottom,facing=east]", { mirror: "x" }, "stairs[half=bottom,facing=west]"],
      ["stairs[shape=outer_left]", { mirror: "x" }, "stairs[shape=outer_right]"],
      ["fence[north=true]", { rotate: 90 }, "fence[north=false,west=true]"],
      ["door[hinge=right,half=lower]", { mirror: "y" }, "door[hinge=right,half=upper]"],
      ["pillar[axis=x]", { rotate: 270 }, "pillar[axis=z]"],
      ["minecraft:oak_sign[rotation=1]", { rotate: 90 }, "minecraft:oak_sign[rotation=13]"],
      ["minecraft:oak_sign[rotation=1]", { mirror: "z" }, "minecraft:oak_sign[rotation=7]"],
      ["minecraft:rail[shape=north_east]", { rotate: 90 }, "minecraft:rail[shape=north_west]"],
      ["minecraft:rail[shape=north_south]", { rotate: 90 }, "minecraft:rail[shape=east_west]"],
      ["minecraft:vine[east=true]", { rotate: 180 }, "minecraft:vine[east=false,west=true]"],
    ]) {
      const world = await createShapedWorld(api);
      await world.set(ORIGIN, name);
      assert.equal((await turnColumn(world, 0, 1, turning)).types[0].name, expected);
    }
  });

  it("turn in imports and in copies from another world, and bring only the turned state", async () => {
    const source = await api.createWorld();
    await source.set(ORIGIN, "minecraft:oak_stairs[facing=east]");
    const copy = { op: "copy", ...column(0, 1), to: ORIGIN, rotate: 180, source: { world: source.info.name } };
    const file = await exportOf(source, column(0, 1), "schem");
    for (const bring of [(to) => to.edit([copy]), (to) => to.post("/imports?at=0,0,0&rotate=180", file)])
      assert.deepEqual((await bring(await api.createWorld())).added_blocks, ["minecraft:oak_stairs[facing=west]"]);
  });

  it("stay cubes if they were made as cubes", async () => {
    const name = "minecraft:oak_stairs[facing=east]";
    const world = await api.createWorld({ blocks: [{ name, color: "#123456" }] });
    await world.set(ORIGIN, name);
    const [turned] = (await turnColumn(world, 0, 1, { rotate: 90 })).types;
    assert.deepEqual(
      [turned.name, turned.boxes, turned.color],
      ["minecraft:oak_stairs[facing=north]", undefined, "#123456"],
    );
  });

  it("turn as cubes in an import too, where the world has them as cubes", async () => {
    const name = "minecraft:oak_stairs[facing=east]";
    const source = await api.createWorld();
    await source.set(ORIGIN, name);
    const file = await exportOf(source, column(0, 1), "schem");
    const world = await api.createWorld({ blocks: [{ name }, { name: "minecraft:oak_stairs[facing=west]" }] });
    for (const [rotate, facing] of [
      [90, "north"],
      [180, "west"],
    ]) {
      const { notes } = await world.post(`/imports?at=0,0,0&rotate=${rotate}`, file);
      const [turned] = await typesIn(world, column(0, 1));
      assert.deepEqual([turned.name, turned.boxes, notes], [name.replace("east", facing), undefined, undefined]);
    }
  });

  it("tell what cannot be turned, also when the answer is repeated", async () => {
    const world = await api.createWorld({ blocks: [{ name: "shelf", boxes: [[0, 0, 0, 1, 0.5, 0.5]] }] });
    await world.set(ORIGIN, "shelf");
    const edit = { ops: [{ op: "copy", ...column(0, 1), to: [1, 0, 0], rotate: 90 }] };
    const receipt = await world.post("/edits", edit, { "Idempotency-Key": "turn" });
    assert.match(receipt.notes[0], /"shelf" has no state that is turned that way/);
    assert.deepEqual(await world.post("/edits", edit, { "Idempotency-Key": "turn" }), receipt);
    assert.equal((await turnColumn(world, 0, 1, { mirror: "x" })).notes, undefined);
  });
});
