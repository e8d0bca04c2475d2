// What blocks with boxes do to rays, sweeps, meshes, maps and files.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { boxQuery } from "../support/api.mjs";
import { ALL_STATES, createShapedWorld, exportOf, timeOfContact, typesIn } from "../support/shapes.mjs";
import { daemonSuite } from "../support/suite.mjs";

const LANTERN = {
  name: "lantern",
  boxes: [[0.25, 0.1, 0.25, 0.75, 0.5, 0.875]],
  light: 14,
  collides: false,
  cutout: true,
  meta: { hardness: 3 },
};
const DOWN = { origin: [0.5, 5, 0.5], direction: [0, -1, 0] };
const FALL = { min: [0.4, 5, 0.4], max: [0.6, 6, 0.6], move: [0, -10, 0] };
const voxel = (pos) => ({ min: pos, max: pos });
const row = (blocks, step = 1) => blocks.map((block, at) => ({ op: "set", pos: [at * step, 0, 0], block }));
const documentOf = (glb) => JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)));

let seed = 16;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

await daemonSuite("shapes", ({ api }) => {
  it("keep what they were given, and tell old clients the box round them", async () => {
    const world = await api.createWorld();
    const made = await world.post("/blocks", LANTERN);
    assert.deepEqual({ ...made, ...LANTERN }, made);
    assert.deepEqual(made.size, [0.5, 0.5, 0.75]);
    assert.deepEqual((await world.ok("PATCH", "/blocks/lantern", { color: "#123" })).meta, LANTERN.meta);
    assert.deepEqual((await world.ok("PATCH", "/blocks/lantern", { meta: [1] })).meta, [1]);
    assert.deepEqual(await (await world.fork()).get("/blocks"), await world.get("/blocks"));
    for (const key of ["boxes", "collides", "cutout", "light"])
      await world.refused("invalid", "PATCH", "/blocks/lantern", { [key]: LANTERN[key] });
  });

  it("name the fault in a bad type", async () => {
    const world = await createShapedWorld(api);
    for (const [type, cause] of [
      [{ boxes: [] }, /boxes is empty/],
      [{ boxes: [[0, 0, 0, 1, 1]] }, /boxes\[0\] must be \[x0/],
      [{ boxes: [[0, 0.5, 0, 1, 0.5, 1]] }, /the lesser/],
      [{ boxes: [[0, 0, 0, 16, 8, 16]] }, /boxes\[0\]\[3\]/],
      [{ boxes: Array(33).fill([0, 0, 0, 1, 1, 1]) }, /limit is 32/],
      [{ shape: "stair" }, /stairs/],
      [{ shape: "slab", size: [1, 1, 1] }, /keep one/],
      [{ shape: "slab", name: "step[type=up]" }, /bottom, top, double/],
      [{ shape: "slab", name: "slab[type=bottom]" }, /already has that state, as "slab"/],
      [{ shape: "slab", name: "stairs[type=top]" }, /another shape/],
      [{ meta: "m".repeat(4096) }, /limit is 4096/],
    ])
      assert.match((await world.send("POST", "/blocks", { name: "bad", ...type })).json.detail, cause);
  });

  it("stop rays and sweeps where brute force over their boxes does, in every state", async () => {
    const world = await createShapedWorld(api);
    await world.edit(row(ALL_STATES, 8));
    const types = await typesIn(world, { min: [0, 0, 0], max: [8 * ALL_STATES.length, 0, 0] });
    const probes = ALL_STATES.flatMap((_, at) =>
      Array.from({ length: 24 }, () => {
        const from = [0, 1, 2].map(() => 3 * random() - 1);
        const move = from.map((start) => 2 * (random() - start));
        return { x: 8 * at, from, move, side: random() / 4 };
      }),
    );
    const placed = ({ x, from }, shift) => from.map((start, axis) => start + shift[axis] + (axis ? 0 : x));
    const rays = probes.map((probe) => ({ origin: placed(probe, [0, 0, 0]), to: placed(probe, probe.move) }));
    const sweeps = probes.map((probe, at) => ({
      min: rays[at].origin,
      max: placed(probe, Array(3).fill(probe.side)),
      move: probe.move,
    }));
    const rayHits = (await world.post("/raycasts", { rays })).hits;
    const sweepHits = (await world.post("/sweeps", { sweeps })).hits;
    for (const [at, { x, from, move, side }] of probes.entries()) {
      const { name, boxes, collides } = types[x];
      const first = (max) => Math.min(...boxes.map((box) => timeOfContact(from, max, move, box)));
      const expected = [first(from), collides ? first(from.map((start) => start + side)) : Number.POSITIVE_INFINITY];
      for (const [which, hit] of [rayHits[at], sweepHits[at]].entries()) {
        const time = hit ? hit.distance / Math.hypot(...move) : Number.POSITIVE_INFINITY;
        assert.ok(time === expected[which] || Math.abs(time - expected[which]) < 1e-9, `${name}: ${time}, ${expected}`);
      }
    }
    assert.ok(rayHits.filter(Boolean).length > probes.length / 4 && rayHits.some((hit) => !hit));
  });

  it("let a walker through an open door, and not through a shut one", async () => {
    const world = await createShapedWorld(api);
    const sweeps = [{ min: [0.2, 0, 2], max: [0.8, 1.8, 2.6], move: [0, 0, -4] }];
    await world.set([0, 0, 0], "door");
    await world.set([0, 0, 0], "door[open=true]");
    assert.equal((await world.post("/sweeps", { sweeps, rev: 1 })).hits[0].distance, 1);
    assert.equal((await world.post("/sweeps", { sweeps })).hits[0], null);
  });

  it("are passed through where they are ignored, or do not collide", async () => {
    const world = await createShapedWorld(api);
    await world.post("/blocks", LANTERN);
    const pile = ["stone", "slab", "slab[type=top]", "lantern"];
    await world.edit(pile.map((block, y) => ({ op: "set", pos: [0, y, 0], block })));
    const stops = async (ignore) => [
      (await world.post("/raycasts", { rays: [DOWN], ignore })).hits[0].block,
      (await world.post("/sweeps", { sweeps: [FALL], ignore })).hits[0].block,
    ];
    assert.deepEqual(await stops([]), ["lantern", "slab[type=top]"]);
    assert.deepEqual(await stops(["lantern", "slab[waterlogged=false,type=top]"]), ["slab", "slab"]);
    assert.deepEqual(await stops(["lantern", "slab[*]", "voxeld:plank_stairs[*]"]), ["stone", "stone"]);
    const { heights } = await world.get("/heightmap?min=0,0,0&max=0,9,0&ignore=lantern,slab[*]");
    assert.deepEqual(heights.flat(), [0]);
  });

  it("hide no more of a map than they cover", async () => {
    const world = await api.createWorld({
      blocks: [
        { name: "black", color: "#000" },
        { name: "post", color: "#fff", boxes: [[0, 0, 0, 0.5, 1, 0.5]] },
      ],
    });
    await world.set([0, 0, 0], "black");
    await world.set([0, 1, 0], "post");
    assert.equal(PNG.sync.read(await world.get("/map/0/0/0.png")).data[0], 64);
  });

  it("go into glTF as their faces, and a plant as two cut-out planes", async () => {
    const world = await createShapedWorld(api);
    await world.edit(row(["slab[type=top]", "plant"], 2));
    const slab = documentOf(await exportOf(world, voxel([0, 0, 0]), "glb")).accessors[0];
    assert.deepEqual([slab.count, slab.min, slab.max], [24, [0, 0.5, 0], [1, 1, 1]]);
    const plant = documentOf(await exportOf(world, voxel([2, 0, 0]), "glb"));
    assert.deepEqual(
      [plant.accessors[0].count, plant.accessors[0].min, plant.accessors[0].max],
      [8, [0, 0, 0], [1, 1, 1]],
    );
    assert.equal(plant.materials[0].alphaMode, "MASK");
  });

  for (const format of ["schem", "vox"])
    it(`come back whole from a .${format} file`, async () => {
      const [world, other] = [await createShapedWorld(api), await api.createWorld()];
      await world.post("/blocks", { ...LANTERN, meta: undefined });
      await world.edit(row(["stairs[facing=east,shape=inner_left]", "lantern", "pillar[axis=x]"]));
      const box = { min: [0, 0, 0], max: [2, 0, 0] };
      await other.post("/imports?at=0,0,0", await exportOf(world, box, format));
      const looks = async (from) => (await typesIn(from, box)).map((type) => ({ ...type, id: 0, guid: "" }));
      assert.deepEqual(await looks(other), await looks(world));
    });

  it("leave water one body, whatever stands in it", async () => {
    const world = await createShapedWorld(api);
    const wet = ["water", "water", "slab[waterlogged=true]", "minecraft:water[level=3]", "minecraft:water", "water"];
    await world.edit([...row(wet), { op: "box", min: [0, 1, 0], max: [5, 1, 0], block: "water" }]);
    const { blocks } = await world.get("/blocks");
    const { quads } = await world.get("/meshes/0/0/0?format=json");
    const water = quads.filter(({ block }) => blocks[block].type === "liquid");
    const area = water.reduce((sum, { size }) => sum + size[0] * size[1] * size[2], 0);
    assert.equal(area, 2 * (6 * 2 + 6 + 2) - 3, "all the outside of the pool, less the slab's part");
  });

  it("leave no hole in water's surface where they stand in it", async () => {
    const world = await createShapedWorld(api);
    const names = ["minecraft:seagrass", "slab[waterlogged=true]", "slab[type=top,waterlogged=true]", "slab"];
    const slender = ["fence[waterlogged=true]", "ladder[waterlogged=true]"];
    await world.edit([...row([...names, names[0], ...slender]), { op: "set", pos: [4, 1, 0], block: "stone" }]);
    const { blocks } = await world.get("/blocks");
    const { quads } = await world.get("/meshes/0/0/0?format=json");
    const water = quads.filter(({ block }) => blocks[block].name === "water");
    const places = water.map(({ pos, face }) => `${pos} ${face}`);
    assert.deepEqual(places.sort(), ["0,0,0 +y", "1,0,0 +y", "5,0,0 +y", "6,0,0 +y"]);
  });

  it("count no invisible light as ground, though other gases are", async () => {
    const world = await api.createWorld({ blocks: [{ name: "fog", type: "gas" }] });
    await world.edit(row(["minecraft:light[level=3]", "fog"]));
    const { heights } = await world.get(`/heightmap?${boxQuery({ min: [0, 0, 0], max: [1, 0, 0] })}`);
    assert.deepEqual(heights.flat(), [null, 0]);
  });
});
