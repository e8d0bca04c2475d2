// Block types added while a world runs, and how their kind and size show in meshes and queries.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { boxQuery } from "../support/api.mjs";
import { boxAt, ID, Model, voxelsIn } from "../support/model.mjs";
import { FACE_STEPS, facesOf, visibleFaces } from "../support/quads.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite } from "../support/suite.mjs";

const SLAB = { name: "slab", size: [1, 0.5, 1] };
const POST = { name: "post", size: [0.25, 1, 0.25] };
const SMOKE = { name: "smoke", type: "gas" };

function image(width, height, shade) {
  const png = new PNG({ width, height });
  png.data.fill(shade);
  return PNG.sync.write(png);
}

await daemonSuite("block types", ({ api, daemon }) => {
  it("belong to one world, and keep every field over a restart", async () => {
    const [world, other] = await Promise.all([api.createWorld(), api.createWorld()]);
    const fields = { name: "Honey", guid: "123e4567-e89b-42d3-a456-426614174000", type: "liquid", color: "#e0a010" };
    const more = { size: [1, 0.875, 1], opacity: 0.8, speed: 0.25, meta: 1 };
    Object.assign(more, { collides: false, cutout: true, light: 3, light_filter: "clear" });
    const { id } = await world.post("/blocks", {
      ...fields,
      ...more,
      textures: { all: "comb", side: "drip", "+z": null },
    });
    await world.ok("PATCH", `/blocks/${id}`, { textures: { "-y": null, "+x": "spout" } });
    await world.ok("PUT", "/textures/comb", image(8, 8, 200));
    await daemon.restart();

    const textures = { "+x": "spout", "-x": "drip", "+y": "comb", "-z": "drip" };
    assert.deepEqual((await world.get("/blocks")).blocks[id], { id, ...fields, ...more, textures });
    assert.deepEqual(await world.get("/textures/comb"), image(8, 8, 200));
    await other.refused("invalid", "PUT", "/voxels/0/0/0", { block: "honey" });
    await other.refused("not_found", "GET", "/textures/comb");
  });

  it("never change their type, size or opacity", async () => {
    const world = await api.createWorld();
    for (const change of [{ type: "gas" }, { size: [1, 0.5, 1] }, { opacity: 0.5 }]) {
      assert.match(
        (await world.refused("invalid", "PATCH", "/blocks/stone", change)).detail,
        new RegExp(Object.keys(change)[0]),
      );
    }
    await world.refused("not_found", "PATCH", "/blocks/cheese", { speed: 1 });
  });

  it("have built-in textures that a world may replace with a sound PNG", async () => {
    const [world, other] = await Promise.all([api.createWorld(), api.createWorld()]);
    const names = new Set((await world.get("/blocks")).blocks.flatMap(({ textures }) => Object.values(textures)));
    for (const name of names) assert.ok(PNG.sync.read(await world.get(`/textures/${name}`)).width > 1, name);

    const builtIn = await world.get("/textures/stone");
    await world.refused("invalid", "PUT", "/textures/stone", Buffer.from("GIF89a"));
    await world.refused("invalid", "PUT", "/textures/stone", builtIn.subarray(0, builtIn.length / 2));
    await world.refused("too_large", "PUT", "/textures/stone", image(1025, 1, 0));
    await world.ok("PUT", "/textures/stone", image(3, 5, 9));
    assert.deepEqual(await world.get("/textures/stone"), image(3, 5, 9));
    assert.deepEqual(await other.get("/textures/stone"), builtIn);
  });

  it("show the faces that the rule gives, in meshes and surfaces, across chunk borders", async () => {
    const random = new Random(3);
    const world = await api.createWorld({ blocks: [SLAB, POST, SMOKE] });
    const { blocks } = await world.get("/blocks");
    const palette = [ID.air, ID.stone, ID.stone, ID.glass, ID.water, ...blocks.slice(-3).map(({ id }) => id)];
    const model = new Model(boxAt([-6, -6, -6], [12, 12, 12]));
    for (const pos of voxelsIn(model.bounds)) model.set(pos, random.pick(palette));
    await world.ok("PUT", `/region?${boxQuery(model.bounds)}`, model.ids);

    for (const chunk of [
      [0, 0, 0],
      [-1, -1, -1],
      [0, -1, 0],
    ]) {
      const expected = visibleFaces(model, blocks, chunk);
      for (const ao of [true, false]) {
        assert.deepEqual(facesOf((await world.get(`/meshes/${chunk.join("/")}?format=json&ao=${ao}`)).quads), expected);
      }
      const { voxels } = await world.get(`/chunks/${chunk.join("/")}/surface`);
      const open = voxels.flatMap(({ pos, block, faces }) =>
        Object.keys(FACE_STEPS).flatMap((face, bit) => (faces & (1 << bit) ? [`${pos} ${face} ${block}`] : [])),
      );
      assert.deepEqual(open.sort(), expected);
    }
  });

  it("stop rays and boxes only where a small block is", async () => {
    const world = await api.createWorld({ blocks: [SLAB, POST] });
    await world.edit([
      { op: "set", pos: [0, 0, 0], block: "slab" },
      { op: "set", pos: [3, 0, 0], block: "post" },
    ]);
    const east = (y, z) => ({ origin: [-2, y, z], direction: [1, 0, 0] });
    const { hits } = await world.post("/raycasts", {
      rays: [{ origin: [0.5, 3, 0.5], direction: [0, -1, 0] }, east(0.25, 0.5), east(0.75, 0.5), east(0.75, 0.25)],
    });
    assert.deepEqual(hits, [
      { voxel: [0, 0, 0], block: "slab", normal: [0, 1, 0], point: [0.5, 0.5, 0.5], distance: 2.5 },
      { voxel: [0, 0, 0], block: "slab", normal: [-1, 0, 0], point: [0, 0.25, 0.5], distance: 2 },
      { voxel: [3, 0, 0], block: "post", normal: [-1, 0, 0], point: [3.375, 0.75, 0.5], distance: 5.375 },
      null,
    ]);

    const sweeps = [
      { min: [0.25, 2.5, 0.25], max: [0.75, 4, 0.75], move: [0, -4, 0] },
      { min: [0.25, 0.5, 0.25], max: [0.75, 2, 0.75], move: [5.25, 0, 0] },
      { min: [0.25, 0.5, 0], max: [0.75, 2, 0.375], move: [8, 0, 0] },
    ];
    assert.deepEqual((await world.post("/sweeps", { sweeps })).hits, [
      { fraction: 0.5, distance: 2, normal: [0, 1, 0], voxel: [0, 0, 0], block: "slab" },
      { fraction: 0.5, distance: 2.625, normal: [-1, 0, 0], voxel: [3, 0, 0], block: "post" },
      null,
    ]);
  });

  it("are hit according to their kind", async () => {
    const world = await api.createWorld({ blocks: [SMOKE] });
    await world.edit(
      ["smoke", "water", "glass"].map((block, index) => ({ op: "set", pos: [2 + 2 * index, 0, 0], block })),
    );
    const expectations = [
      [undefined, "glass"],
      [["solid", "liquid"], "water"],
      [["gas"], "smoke"],
    ];
    for (const [hit, block] of expectations) {
      const rays = await world.post("/raycasts", { rays: [{ origin: [0.5, 0.5, 0.5], to: [9, 0.5, 0.5] }], hit });
      const sweeps = await world.post("/sweeps", {
        sweeps: [{ min: [0, 0, 0], max: [1, 1, 1], move: [9, 0, 0] }],
        hit,
      });
      assert.deepEqual([rays.hits[0].block, sweeps.hits[0].block], [block, block]);
    }
  });
});
