import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { it } from "node:test";
import nbt from "prismarine-nbt";
import { boxQuery } from "../support/api.mjs";
import { projectRoot } from "../support/daemon.mjs";
import { compounds, litematicFile, long, mceditFile, structureFile, xyz } from "../support/minecraft-files.mjs";
import { schemStates } from "../support/other-tools.mjs";
import { daemonSuite } from "../support/suite.mjs";

// Other people's files and their expected.json, which are not part of the project.
const samples = resolve(projectRoot, process.env.SAMPLE_FILES ?? "build/samples", "more");

// What the samples' table could only guess.
const BY_NEIGHBOURS = /\b(shape|powered|north|east|south|west)=\w+/g;

const boxAt = (min, size) => ({ min, max: min.map((at, axis) => at + size[axis] - 1) });
const row = (states) => states.map((state, x) => [[x, 0, 0], `minecraft:${state}`]);
const familyOf = (state) => state.split("[")[0];
const dataAt = async (world, pos) => (await world.get(`/voxels/${pos.join("/")}`)).data;

async function exported(world, box, format = "schem") {
  const { bytes, headers } = await world.send("GET", `/region?${boxQuery(box)}&format=${format}`);
  return { file: bytes, note: headers.get("voxel-note") };
}

/** The blocks other than air, as `[position, name]`. */
async function blocksIn(world, size) {
  const [{ blocks }, ids] = await Promise.all([world.get("/blocks"), world.ids(boxAt([0, 0, 0], size))]);
  const found = [];
  for (let i = 0; i < ids.length; i++) {
    if (!ids[i]) continue;
    found.push([
      [Math.floor(i / size[2] / size[1]), Math.floor(i / size[2]) % size[1], i % size[2]],
      blocks[ids[i]].name,
    ]);
  }
  return found;
}

/** It has that family, and those of its properties. */
function assertState(actual, expected) {
  const [found, wanted] = [actual, expected].map((state) => state.replace("minecraft:", "").split(/[[,\]]+/));
  assert.ok(found[0] === wanted[0] && wanted.every((part) => found.includes(part)), `${actual} is not ${expected}`);
}

// Each is a position, its id and meta, and what Minecraft shows there. North is -z.
const OLD_SCENES = {
  plain: [
    [[0, 0, 0], "35:14", "red_wool"],
    [[1, 0, 0], "17:5", "spruce_log[axis=x]"],
    [[2, 0, 0], "44:8", "smooth_stone_slab[type=top]"],
    [[3, 0, 0], "50:3", "wall_torch[facing=south]"],
    [[0, 1, 0], "251:9", "cyan_concrete"],
    [[1, 1, 0], "100:3", "red_mushroom_block[down=false,east=true,north=true,south=false,up=true,west=false]"],
  ],
  fences: [
    [[1, 0, 1], "85:0", "oak_fence[east=true,north=true,south=false,west=true]"],
    [[2, 0, 1], "1:0", "stone"],
    [[1, 0, 0], "188:0", "spruce_fence[east=false,north=false,south=true,west=false]"],
    [[1, 0, 2], "113:0", "nether_brick_fence[north=false]"],
    [[0, 0, 1], "107:4", "oak_fence_gate[facing=south,in_wall=false,open=true]"],
  ],
  "panes and walls": [
    [[0, 0, 0], "160:1", "orange_stained_glass_pane[east=true,south=false]"],
    [[1, 0, 0], "139:1", "mossy_cobblestone_wall[east=low,north=none,up=false,west=low]"],
    [[2, 0, 0], "139:0", "cobblestone_wall[east=none,up=true,west=tall]"],
    [[2, 1, 0], "4:0", "cobblestone"],
    [[0, 0, 1], "18:4", "oak_leaves[persistent=true]"],
  ],
  stairs: [
    [[0, 0, 0], "53:2", "oak_stairs[facing=south,half=bottom,shape=outer_left]"],
    [[0, 0, 1], "53:0", "oak_stairs[facing=east,shape=straight]"],
    [[3, 0, 0], "67:7", "cobblestone_stairs[facing=north,half=top,shape=inner_right]"],
    [[3, 0, 1], "67:4", "cobblestone_stairs[facing=east,half=top,shape=straight]"],
  ],
  halves: [
    [[0, 0, 0], "64:6", "oak_door[facing=west,half=lower,hinge=right,open=true]"],
    [[0, 1, 0], "64:9", "oak_door[facing=west,half=upper,hinge=right,open=true]"],
    [[1, 0, 0], "175:4", "rose_bush[half=lower]"],
    [[1, 1, 0], "175:10", "rose_bush[half=upper]"],
    [[2, 0, 0], "2:0", "grass_block[snowy=true]"],
    [[2, 1, 0], "78:2", "snow[layers=3]"],
    [[0, 0, 2], "54:2", "chest[facing=north,type=left]"],
    [[1, 0, 2], "54:2", "chest[facing=north,type=right]"],
  ],
  wire: [
    [[0, 0, 0], "55:9", "redstone_wire[east=up,north=none,power=9,south=side,west=none]"],
    [[1, 0, 0], "1:0", "stone"],
    [[1, 1, 0], "55:8", "redstone_wire[east=side,north=none,south=none,west=side]"],
    [[0, 0, 1], "93:6", "repeater[delay=2,facing=north,locked=true]"],
    [[1, 0, 1], "94:3", "repeater[facing=east,locked=false,powered=true]"],
  ],
  entities: [
    [[0, 0, 0], "26:8", "blue_bed[part=head]", { color: nbt.int(11) }],
    [[1, 0, 0], "176:4", "red_banner[rotation=4]", { Base: nbt.int(1) }],
    [[2, 0, 0], "144:5", "creeper_wall_head[facing=east]", { SkullType: nbt.byte(4) }],
    [[3, 0, 0], "140:0", "potted_allium", { Item: nbt.string("minecraft:red_flower"), Data: nbt.int(2) }],
    [[0, 0, 1], "12:0", "sand"],
    [[0, 1, 1], "25:0", "note_block[instrument=snare,note=24]", { note: nbt.byte(24) }],
  ],
};

const EVERY_TYPE = {
  Lock: nbt.string('"é\n'),
  Items: compounds([
    { Slot: nbt.byte(-1), id: nbt.string("minecraft:egg") },
    { Slot: nbt.byte(1) },
    { Slot: nbt.short(300) },
    { Slot: nbt.short(1) },
  ]),
  Seed: nbt.long(long(-(2n ** 63n) + 1n)),
  Age: nbt.long(long(5n)),
  Cost: nbt.int(7),
  Yaw: nbt.float(Math.fround(0.1)),
  Far: nbt.float(Infinity),
  Motion: nbt.list(nbt.double([2, 0.1])),
  Empty: compounds([]),
  Arrays: compounds([{ b: nbt.byteArray([-2]), i: nbt.intArray([1, 2]), l: nbt.longArray([long(2n ** 62n + 1n)]) }]),
};

await daemonSuite("Minecraft's files", ({ api, daemon }) => {
  const skip = !existsSync(join(samples, "expected.json")) && `there are no sample files in ${samples}`;
  it("gives every sample its expected blocks, counts and probes", { skip }, async () => {
    const all = Object.entries(JSON.parse(readFileSync(join(samples, "expected.json"))));
    const builds = all.filter(([name]) => /^(litematic|schematic|structure)\//.test(name));
    assert.ok(builds.length > 0);
    for (const [name, sample] of builds) {
      const world = await api.createWorld();
      const receipt = await world.post("/imports?at=0,0,0", readFileSync(join(samples, name)));
      const size = sample.bounds.max.map((at) => at + 1);
      assert.deepEqual([receipt.format, receipt.size, receipt.changed], [name.split(".")[1], size, sample.non_air]);
      const blocks = await blocksIn(world, size);
      const sums = [0, 1, 2].map((axis) => blocks.reduce((sum, [pos]) => sum + pos[axis], 0));
      assert.deepEqual(sums, sample.coordinate_sums, name);
      for (const [family, count] of sample.top5) {
        const states = Object.entries(receipt.placed).filter(([state]) => familyOf(state) === family);
        assert.equal(
          states.reduce((sum, [, placed]) => sum + placed, 0),
          count,
          `${family} in ${name}`,
        );
      }
      for (const { at, state, table_state } of sample.probes) {
        if (state) assert.equal(await world.blockAt(at), state);
        else assertState(await world.blockAt(at), table_state.replace(BY_NEIGHBOURS, ""));
      }
      if (!sample.top5_ids) assert.equal(receipt.added_blocks.length, sample.states, name);

      const leftOut = (kind) => Number(receipt.left_out.join(" ").match(`(\\d+) ${kind}`)?.[1] ?? 0);
      const { items } = await world.get(`/data?${boxQuery(sample.bounds)}&limit=1000`);
      assert.deepEqual([items.length, leftOut("entit")], [sample.block_entities, sample.entities], name);
    }
  });

  it("joins a litematic's regions, whichever way they run, and leaves the space between them alone", async () => {
    const dyes = ["red", "lime", "blue", "pink", "cyan"].map((dye) => `minecraft:${dye}_wool`);
    const pattern = Array.from({ length: 45 }, (_, i) => [
      [i % 5, Math.floor(i / 15), Math.floor(i / 5) % 3],
      dyes[((i * i) % 7) % 5],
    ]);
    const chest = "minecraft:chest[facing=east,type=single]";
    const more = {
      TileEntities: compounds([{ ...xyz([1, 0, 0]), Lock: nbt.string("key") }]),
      Entities: compounds([{}, {}]),
    };
    const file = litematicFile([
      { position: [-6, 2, 0], size: [-5, -3, 3], blocks: [...pattern] },
      { position: [-6, 0, 0], size: [2, 1, 1], blocks: [] },
      { position: [30, 2, 2], size: [-2, 1, 1], blocks: [[[1, 0, 0], chest]], more },
    ]);
    const world = await api.createWorld();
    await world.fill(boxAt([5, 0, 0], [2, 1, 1]), "sand");
    const receipt = await world.post("/imports?at=0,0,0&air=true", file);
    assert.deepEqual([receipt.size, receipt.occupied, receipt.removed.sand], [[41, 3, 3], 46, 1]);
    assert.match(receipt.left_out.join(), /^2 entities/);
    const expected = [...pattern, [[6, 0, 0], "sand"], [[40, 2, 2], chest]];
    assert.deepEqual((await blocksIn(world, receipt.size)).sort(), expected.sort());
    assert.deepEqual(await dataAt(world, [40, 2, 2]), { Lock: "key" });
  });

  it("places a structure whose box is far past any limit, and only the cells that it lists", async () => {
    const far = 2_000_000_000;
    const file = structureFile(
      [far + 9, far + 9, 9],
      [
        [[5, 5, 5], "minecraft:glass"],
        [[6, 5, 5], "minecraft:air"],
        [[far + 5, far + 5, 5], "minecraft:barrel", { id: nbt.string("minecraft:barrel") }],
      ],
    );
    const world = await api.createWorld({ generator: "layers" });
    const receipt = await world.post("/imports?at=0,-9,0&air=true", file);
    assert.deepEqual([receipt.size, receipt.removed], [[far + 1, far + 1, 1], { air: 1, stone: 2 }]);
    assert.deepEqual([await world.blockAt([1, -9, 0]), await world.blockAt([2, -9, 0])], ["air", "stone"]);
    assert.deepEqual(await dataAt(world, [far, far - 9, 0]), { id: "minecraft:barrel" });
    await world.post("/imports?at=0,0,0&trim=false", file);
    assert.equal(await world.blockAt([5, 5, 5]), "minecraft:glass");
  });

  it("gives old ids their states, with what their neighbours and block entities say", async () => {
    for (const [name, scene] of Object.entries(OLD_SCENES)) {
      const world = await api.createWorld();
      const entities = scene.flatMap(([pos, , , fields]) => (fields ? [{ ...xyz(pos), ...fields }] : []));
      const file = mceditFile([4, 2, 3], scene, { TileEntities: compounds(entities) });
      assert.equal((await world.post("/imports?at=0,0,0&trim=false", file)).changed, scene.length, name);
      for (const [pos, , state] of scene) assertState(await world.blockAt(pos), state);
    }
  });

  it("reads ids past 255 as either tool packs them, and by a file's own table", async () => {
    const blocks = ["300:2", "600:1", "7:1", "2001:3"].map((state, x) => [[x, 0, 0], state]);
    for (const more of [
      {
        SchematicaMapping: nbt.comp({
          "mod:ore": nbt.short(300),
          "minecraft:wool": nbt.short(600),
          "minecraft:sand": nbt.short(7),
        }),
      },
      {
        WEOffsetX: nbt.int(0),
        BlockIDs: nbt.comp({
          300: nbt.string("mod:ore"),
          600: nbt.string("minecraft:wool"),
          7: nbt.string("minecraft:sand"),
        }),
      },
    ]) {
      const world = await api.createWorld();
      const receipt = await world.post("/imports?at=0,0,0", mceditFile([4, 1, 1], blocks, more));
      assert.deepEqual(
        (await blocksIn(world, [4, 1, 1])).map(([, name]) => name),
        ["mod:ore[meta=2]", "minecraft:orange_wool", "minecraft:red_sand", "legacy:2001[meta=3]"],
      );
      assert.match(receipt.left_out.join(), /1 kind of block/);
    }
  });

  it("refuses a damaged file by its cause, and counts the block entities that it cannot keep", async () => {
    const world = await api.createWorld();
    const region = { position: [0, 0, 0], size: [40, 1, 1], blocks: [] };
    for (const [file, cause] of [
      [litematicFile([{ ...region, more: { BlockStates: nbt.longArray([long(0n)]) } }]), /fewer BlockStates/],
      [litematicFile([{ ...region, more: { BlockStates: nbt.longArray([long(0n), long(3n)]) } }]), /state 3/],
      [structureFile([1, 1, 1], row(["stone", "stone"])), /within its size/],
      [structureFile([1, 1, 1], row(["stone"]), 3578, { palette: compounds([]) }), /no state/],
      [mceditFile([2, 1, 1], [], { Data: nbt.byteArray([0]) }), /need 2 bytes/],
      [mceditFile([2, 1, 1], [], { Materials: nbt.string("Pocket") }), /Pocket/],
    ]) {
      assert.match((await world.refused("invalid", "POST", "/imports?at=0,0,0", file)).detail, cause);
    }
    const huge = { bytes: nbt.byteArray(Array(40_000).fill(0)) };
    const file = structureFile(
      [2, 1, 1],
      [
        [[0, 0, 0], "minecraft:chest", huge],
        [[1, 0, 0], "minecraft:air", {}],
      ],
    );
    const { revision, left_out } = await world.post("/imports?at=0,0,0", file);
    assert.equal(revision, 1);
    assert.match(left_out.join(), /1 block entity .* want of a block.*1 block entity .* too large/);
  });

  it("keeps a block entity readable, and gives it back with its NBT types, also after a script rewrote it", async () => {
    const world = await api.createWorld();
    const entity = { ...xyz([9, 9, 9]), id: nbt.string("minecraft:chest"), ...EVERY_TYPE };
    await world.post("/imports?at=7,8,9", structureFile([1, 1, 1], [[[0, 0, 0], "minecraft:chest", entity]]));
    const data = await dataAt(world, [7, 8, 9]);
    assert.deepEqual(
      [data.id, data.Items[0], data.Seed, data.Age, data.Yaw, data.x],
      ["minecraft:chest", { Slot: -1, id: "minecraft:egg" }, "-9223372036854775807", 5, 0.1, undefined],
    );
    await world.edit([{ op: "set", pos: [7, 9, 9], block: "minecraft:chest", data }]);

    const { parsed } = await nbt.parse((await exported(world, boxAt([6, 8, 9], [2, 2, 1]))).file, "big");
    const plain = (tags) => JSON.parse(JSON.stringify(tags, (_, value) => (value === Infinity ? "infinite" : value)));
    assert.deepEqual(
      plain(parsed.value.BlockEntities.value.value),
      plain([0, 1].map((y) => ({ Id: entity.id, ...EVERY_TYPE, Pos: nbt.intArray([1, y, 0]) }))),
    );
  });

  it("exports any JSON as the nearest NBT, and imports it again as it was", async () => {
    const world = await api.createWorld();
    const values = [{ on: true, none: null, big: 2 ** 40, reals: [1, 2.5], mixed: [1, "a"], x: 3 }, "🧱", [null]];
    await world.edit(values.map((data, x) => ({ op: "set", pos: [x, 0, 0], block: "minecraft:oak_wall_sign", data })));
    const { file } = await exported(world, boxAt([0, 0, 0], [3, 1, 1]));
    const [first] = (await schemStates(file)).fields.BlockEntities;
    assert.deepEqual(
      { ...first, big: String(first.big) },
      {
        Id: "minecraft:sign",
        Pos: [0, 0, 0],
        on: 1,
        big: String(2 ** 40),
        reals: [1, 2.5],
        mixed: [{ "": 1 }, { "": "a" }],
      },
    );
    await world.post("/imports?at=0,5,0", file);
    assert.deepEqual(await Promise.all(values.map((_, x) => dataAt(world, [x, 5, 0]))), values);
  });

  it("claims a version of the game that has every state, and says what may be misread", async () => {
    const world = await api.createWorld({ blocks: [{ name: "mygame:ore", color: "#ff0000" }] });
    const old = ["grass", "sign[rotation=1]", "cobblestone_wall[east=true,up=true]", "cauldron[level=2]"];
    await world.post("/imports?at=0,0,0", structureFile([4, 1, 1], row(old), 1631));
    await world.post("/imports?at=4,0,0", structureFile([1, 1, 1], row(["crafter"]), 3955));
    await world.edit(["minecraft:cherry_log", "mygame:ore"].map((block, x) => ({ op: "set", pos: [x, 1, 0], block })));
    const read = async (from, min, size) => {
      const { file, note } = await exported(from, boxAt(min, size));
      const { fields, states } = await schemStates(file);
      return { file, note, version: fields.DataVersion, states: [...states.values()].map((state) => state.slice(10)) };
    };

    await daemon.restart();
    const alone = await read(world, [0, -1, 0], [4, 2, 1]);
    assert.deepEqual([alone.version, alone.states, alone.note], [1631, old, null]);
    const mixed = await read(await world.fork(), [0, 0, 0], [5, 1, 1]);
    assert.deepEqual(
      [mixed.version, mixed.states],
      [
        3955,
        [
          "short_grass",
          "oak_sign[rotation=1]",
          "cobblestone_wall[east=low,up=true]",
          "water_cauldron[level=2]",
          "crafter",
        ],
      ],
    );
    assert.match(mixed.note, /3955.*1631/);
    const typed = await read(world, [0, 1, 0], [2, 1, 1]);
    assert.deepEqual([typed.version, typed.states], [3463, ["cherry_log", "red_concrete"]]);
    assert.match(typed.note, /mygame:ore became minecraft:red_concrete/);

    const Items = compounds([{ id: nbt.string("minecraft:wool"), Damage: nbt.short(3) }]);
    const TileEntities = compounds([{ ...xyz([0, 0, 0]), id: nbt.string("minecraft:chest"), Items }]);
    await world.post("/imports?at=0,2,0", mceditFile([1, 1, 1], [[[0, 0, 0], "54:2"]], { TileEntities }));
    assert.match((await read(world, [0, 2, 0], [1, 1, 1])).note, /^1 of the block entities is from before/);

    const other = await api.createWorld();
    await other.post("/imports?at=0,0,0", mixed.file);
    assert.equal((await read(other, [0, 0, 0], [4, 1, 1])).version, 1631);
  });

  it("puts an exported box back exactly where it was, with trim=false", async () => {
    const world = await api.createWorld();
    const box = boxAt([-300, -2, 5], [600, 5, 4]);
    await world.fill(boxAt([-3, 0, 6], [5, 1, 2]), "planks");
    const before = await world.ids(box);
    for (const format of ["schem", "vox", "npy"]) {
      const { file } = await exported(world, box, format);
      await world.fill(box, "sand");
      const { min, max } = await world.post(`/imports?at=${box.min}&trim=false&air=true`, file);
      assert.deepEqual({ min, max }, box, format);
      assert.deepEqual(await world.ids(box), before, format);
    }
  });
});
