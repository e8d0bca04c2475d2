import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { boxQuery } from "../support/api.mjs";
import { npyIds, schemStates, validGlb, voxColors } from "../support/other-tools.mjs";
import { daemonSuite } from "../support/suite.mjs";

const boxAt = (min, size) => ({ min, max: min.map((at, axis) => at + size[axis] - 1) });
const exported = (world, box, format, more = "") => world.get(`/region?${boxQuery(box)}&format=${format}${more}`);
const mapValues = (map, change) => new Map([...map].map(([key, value]) => [key, change(value)]));

/** Fills a box with a pattern of ids below `types` that has no symmetry. Gives those that are not air, by position. */
async function fillPattern(world, min, size, types) {
  const ids = Uint16Array.from({ length: size[0] * size[1] * size[2] }, (_, i) => ((i * i) % 1009) % types);
  ids[0] = ids[ids.length - 1] = 1;
  await world.ok("PUT", `/region?${boxQuery(boxAt(min, size))}`, ids);
  const position = (i) => [Math.floor(i / size[2] / size[1]), Math.floor(i / size[2]) % size[1], i % size[2]];
  return new Map([...ids].flatMap((id, i) => (id ? [[String(position(i)), id]] : [])));
}

/** Signed, so it is the true volume only if the surface is closed and faces outwards. */
function enclosedVolume(triangles) {
  const apex = triangles[0].corners[0].map((at) => at + 0.37);
  return triangles.reduce((sum, { corners }) => {
    const [a, b, c] = corners.map((corner) => corner.map((at, axis) => at - apex[axis]));
    const determinant = a.reduce(
      (d, at, i) => d + at * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]),
      0,
    );
    return sum + determinant / 6;
  }, 0);
}

/** The least corner, then the greatest. */
function extent(triangles) {
  const corners = triangles.flatMap((triangle) => triangle.corners);
  return [Math.min, Math.max].flatMap((pick) => corners.reduce((a, b) => a.map((at, axis) => pick(at, b[axis]))));
}

function assertClose(actual, expected, tolerance = 1e-4) {
  const close = [expected].flat().every((value, i) => Math.abs([actual].flat()[i] - value) <= tolerance);
  assert.ok(close, `${actual} is not ${expected}`);
}

const OWN_TYPES = [
  { name: "shale", color: "#55595e" },
  { name: "minecraft:stone", color: "#777777" },
  { name: 'tinted "pane"', color: "#ff2020", opacity: 0.4, size: [1, 1, 0.25] },
];

await daemonSuite("exporting files", ({ api }) => {
  it("gives the same voxels after export and import, 255, 256 and 257 wide", async () => {
    const world = await api.createWorld({ blocks: OWN_TYPES });
    const types = (await world.get("/blocks")).blocks.length;
    let row = 0;
    for (const size of [
      [255, 2, 3],
      [256, 2, 3],
      [257, 2, 3],
      [2, 257, 3],
      [3, 2, 257],
    ]) {
      const source = boxAt([-100, -100, -100], size);
      await fillPattern(world, source.min, size, types);
      for (const format of ["vox", "schem", "npy"]) {
        const target = boxAt([300 * ++row, 0, 0], size);
        const receipt = await world.post(`/imports?at=${target.min}`, await exported(world, source, format));
        assert.deepEqual([receipt.size, receipt.added_blocks], [size, []]);
        assert.deepEqual(await world.ids(target), await world.ids(source), `${format} of ${size}`);
      }
    }
  });

  it("is read alike by NumPy, vox-reader and prismarine-nbt, at an earlier revision", async () => {
    const world = await api.createWorld({ blocks: OWN_TYPES });
    const { blocks } = await world.get("/blocks");
    const size = [259, 3, 4];
    const box = boxAt([-7, 30, -2], size);
    const ids = await fillPattern(world, box.min, size, blocks.length);
    await world.fill(box, "sand");

    assert.deepEqual(npyIds(await exported(world, box, "npy", "&rev=1")), { dtype: "uint16", shape: size, ids });
    assert.deepEqual(
      voxColors(await exported(world, box, "vox", "&rev=1")),
      mapValues(ids, (id) => blocks[id].color),
    );

    const { name, fields, states } = await schemStates(await exported(world, box, "schem", "&rev=1"));
    assert.deepEqual([name, fields.Version, fields.Width, fields.Height, fields.Length], ["Schematic", 2, ...size]);
    assert.equal(fields.PaletteMax, Object.keys(fields.Palette).length);
    assert.ok(fields.DataVersion > 0);
    const stateOf = new Map([...ids].map(([pos, id]) => [blocks[id].name, states.get(pos)]));
    assert.deepEqual(
      states,
      mapValues(ids, (id) => stateOf.get(blocks[id].name)),
    );
    assert.deepEqual(
      ["stone", "grass", "wood", "minecraft:stone", 'tinted "pane"'].map((block) => stateOf.get(block)),
      ["stone", "grass_block", "oak_log", "stone", "red_stained_glass"].map((state) => `minecraft:${state}`),
    );
  });

  it("says when a format could only approximate, and refuses what it cannot hold", async () => {
    const blocks = Array.from({ length: 256 }, (_, i) => ({
      name: `shade${i}`,
      color: `#${(0x800000 + i).toString(16)}`,
    }));
    const world = await api.createWorld({ blocks });
    await world.edit(blocks.map(({ name }, x) => ({ op: "set", pos: [x, 0, 0], block: name })));
    const note = async (width, format) =>
      (await world.send("GET", `/region?min=0,0,0&max=${width - 1},0,0&format=${format}`)).headers.get("voxel-note");
    assert.equal(await note(255, "vox"), null);
    assert.match(await note(256, "vox"), /255 colours.*nearest/);
    assert.match(await note(3, "schem"), /lacks 3/);
    assert.match(await note(3, "glb&lod=1"), /whole cells/);

    await world.refused("too_large", "GET", "/region?min=0,0,0&max=65535,0,0&format=schem");
    for (const format of ["npy", "vox", "schem", "glb"]) {
      await world.refused("too_large", "GET", `/region?min=0,0,0&max=4095,4095,4095&format=${format}`);
    }
    await world.refused("invalid", "GET", "/region?min=0,0,0&max=1,1,1&format=vox&lod=1");
  });

  it("lets caches keep an array for good, but not what holds colours", async () => {
    const world = api.world((await api.createWorld()).info.id);
    await world.set([0, 0, 0], "stone");
    const headers = async (format) =>
      (await world.send("GET", `/region?min=0,0,0&max=1,1,1&rev=1&format=${format}`)).headers;
    assert.match((await headers("npy")).get("cache-control"), /immutable/);
    for (const format of ["vox", "schem", "glb"]) {
      const [first, second] = [await headers(format), await headers(format)];
      assert.deepEqual([first.get("cache-control"), first.get("etag")], ["no-cache", second.get("etag")]);
    }
  });

  it("closes a .glb at the box's cut faces, in metres, at any level and far from the origin", async () => {
    const world = await api.createWorld({ generator: "layers", voxel_size: 0.25, position: [100, 10, 0] });
    const far = 2 ** 36 - 256;
    const cut = await validGlb(await exported(world, boxAt([far + 5, -40, -35], [251, 60, 70]), "glb"));
    assertClose(extent(cut.triangles), [100 + (far + 5) / 4, 0, -35 / 4, 100 + 2 ** 34, 10, 35 / 4]);
    assertClose(enclosedVolume(cut.triangles), (251 * 40 * 70) / 64);

    for (const lod of [1, 4, 7]) {
      const { triangles } = await validGlb(
        await exported(world, boxAt([-128, -256, 0], [256, 384, 128]), "glb", `&lod=${lod}`),
      );
      assertClose(extent(triangles), [68, -54, 0, 132, 10, 32]);
      assertClose(enclosedVolume(triangles), 64 * 64 * 32, 1e-3);
    }
  });

  it("gives a .glb its textures, occlusion, transparency and small blocks", async () => {
    const world = await api.createWorld({ blocks: [...OWN_TYPES, { name: "poster", textures: { all: "poster" } }] });
    const picture = new PNG({ width: 3, height: 5 });
    picture.data.fill(200);
    picture.gamma = 0.8; // glTF forbids this chunk
    await world.ok("PUT", "/textures/poster", PNG.sync.write(picture));
    await world.fill(boxAt([0, 0, 0], [9, 1, 3]), "shale");
    await world.edit(
      ["poster", "water", 'tinted "pane"'].map((block, i) => ({ op: "set", pos: [1 + 2 * i, 1, 1], block })),
    );

    const { json, triangles, view } = await validGlb(await exported(world, boxAt([0, 0, 0], [9, 3, 3]), "glb"));
    const material = (name) => json.materials.find((candidate) => candidate.name === name);
    const of = (name) => triangles.filter(({ block }) => block === name);
    const image = json.images[json.textures[material("poster").pbrMetallicRoughness.baseColorTexture.index].source];
    assert.deepEqual(PNG.sync.read(Buffer.from(view(image.bufferView))).data, picture.data);
    assert.deepEqual([material("shale").alphaMode, material("water").alphaMode], [undefined, "BLEND"]);
    assert.equal(material('tinted "pane"').pbrMetallicRoughness.baseColorFactor[3], 0.4);
    assertClose(extent(of('tinted "pane"')), [5, 1, 1.375, 6, 2, 1.625]);
    const shaded = of("shale").filter((triangle) => triangle.shaded);
    assertClose(extent(shaded), [0, 1, 0, 3, 1, 3]);
  });

  it("gives one mesh as a .glb, with the quads of its JSON", async () => {
    const world = await api.createWorld({ generator: "terrain", seed: 1 });
    for (const query of ["lod=0", "lod=3", "lod=3&ao=false", "lod=7"]) {
      const side = 32 << query[4];
      const node = world.info.spawn.map((at, axis) => Math.floor((axis === 1 ? at - 1 : at) / side));
      const path = `/meshes/${node.join("/")}?${query}`;
      const { quads } = await world.get(`${path}&format=json`);
      const { triangles } = await validGlb(await world.get(`${path}&format=glb`));
      assert.ok(quads.length > 0);
      assert.equal(triangles.length, 2 * quads.length);
      assert.equal(
        triangles.some(({ shaded }) => shaded),
        !query.includes("ao=false"),
      );
      assert.ok(extent(triangles).every((at, i) => at >= node[i % 3] * side && at <= (node[i % 3] + 1) * side));
    }
  });

  it("gives a valid .glb of nothing", async () => {
    const world = await api.createWorld();
    for (const path of ["/meshes/0/0/0?format=glb", "/region?min=0,0,0&max=9,9,9&format=glb"]) {
      assert.deepEqual((await validGlb(await world.get(path))).triangles, []);
    }
  });
});
