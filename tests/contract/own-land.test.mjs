// Heightmaps, palettes and veins, as a user meets them.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { boxQuery } from "../support/api.mjs";
import { bigEndian, GREY_ALPHA, INDEXED, pngFile, RGB, RGBA } from "../support/png-files.mjs";
import { daemonSuite } from "../support/suite.mjs";

const SIZE = { width: 43, height: 21 };
const grey = (x, z) => 3 + ((x * 5 + z * z) % 200);
const fineGrey = (x, z) => grey(x, z) * 256 + ((x * 37) % 256);
const BLOCKS = [{ name: "red_sand", color: "#ff0000" }, { name: "spice" }];

await daemonSuite("land of one's own", ({ api }) => {
  const upload = (form, pixel) => api.post("/v1/heightmaps", pngFile({ ...SIZE, ...form }, pixel));
  const hills = async (params, rest) => {
    const { id } = await upload({ bits: 16 }, fineGrey);
    return api.createWorld({ generator: "heightmap", params: { heightmap: id, ...params }, ...rest });
  };

  it("gives the same id to the same heights, however the PNG holds them", async () => {
    const plain = await upload({}, grey);
    assert.deepEqual(plain, { id: plain.id, ...SIZE, darkest: 3 / 255, lightest: 202 / 255 });
    const reversedGreys = Array.from({ length: 768 }, (_, i) => 255 - Math.floor(i / 3));
    const forms = [
      [{ bits: 16 }, (x, z) => grey(x, z) * 257],
      [{ interlaced: true }, grey],
      [{ chunks: { gAMA: bigEndian(100_000), tRNS: [0, 3], tEXt: Buffer.from("a\0b") } }, grey],
      [{ bits: 16, chunks: { gAMA: bigEndian(45_455) } }, (x, z) => grey(x, z) * 257],
      [{ type: GREY_ALPHA }, (x, z) => [grey(x, z), x]],
      [{ type: RGB, chunks: { sRGB: [0] } }, (x, z) => Array(3).fill(grey(x, z))],
      [{ type: RGBA, bits: 16, interlaced: true }, (x, z) => [...Array(3).fill(grey(x, z) * 257), z]],
      [{ type: INDEXED, chunks: { PLTE: reversedGreys, tRNS: [9, 9] } }, (x, z) => 255 - grey(x, z)],
    ];
    for (const [form, pixel] of forms) assert.deepEqual(await upload(form, pixel), plain, JSON.stringify(form));
    const narrow = { width: 1, height: 3 };
    const few = await upload({ ...narrow, bits: 2, interlaced: true }, (_, z) => z);
    assert.deepEqual(few, await upload(narrow, (_, z) => z * 85));
    assert.notEqual(few.id, (await upload({ width: 3, height: 1 }, (x) => x * 85)).id);
  });

  it("says what is wrong with a picture", async () => {
    const whole = pngFile(SIZE, grey);
    const refusals = [
      [
        "invalid",
        /colour image.*column 40 of row 7/,
        pngFile({ ...SIZE, type: RGB }, (x, z) => [9, 9, x === 40 && z === 7 ? 8 : 9]),
      ],
      ["invalid", /colour image/, pngFile({ ...SIZE, type: INDEXED, chunks: { PLTE: [1, 2, 2] } }, () => 0)],
      ["invalid", /not a PNG/, Buffer.from("II*\0 a TIFF file")],
      ["invalid", /not a PNG/, Buffer.alloc(0)],
      ["invalid", /damaged/, whole.subarray(0, whole.length - 20)],
      ["invalid", /damaged/, pngFile({ width: 8193, height: 8193 })],
      ["too_large", /2000000000 by 5 pixels.*8193/, pngFile({ width: 2e9, height: 5 })],
    ];
    for (const [code, cause, file] of refusals)
      assert.match((await api.refused(code, "POST", "/v1/heightmaps", file)).detail, cause);
  });

  it("puts each top voxel where the formula says, with air past the edge", async () => {
    const world = await hills({ low: -30, high: 400 });
    const { heights } = await world.get(`/heightmap?min=-1,-99,-1&max=43,999,21&ignore=water`);
    const top = (x, z) =>
      x < 0 || z < 0 || x > 42 || z > 20 ? null : Math.round(-30 + (430 * fineGrey(x, z)) / 65535) + 0;
    assert.deepEqual(
      heights,
      heights.map((row, x) => row.map((_, z) => top(x - 1, z - 1))),
    );
    const [x, y, z] = world.info.spawn;
    assert.equal(y, top(x, z) + 1);
    assert.equal((await world.set([-5, 0, -5], "stone")).changed, 1);
  });

  it("lets the sky down beside the picture, and into a shaft in it", async () => {
    const world = await hills({ veins: [{ block: "glass", in: "stone", below: -2000 }] });
    await world.fill({ min: [40, -900, 5], max: [40, 255, 5] }, "air");
    await world.fill({ min: [41, -1500, 5], max: [41, -1400, 5] }, "air");
    const sky = async (pos) => (await world.get(`/voxels/${pos.join("/")}?light=true`)).light.sky;
    const places = [
      [43, -1e6, 5],
      [40, -900, 5],
      [41, -1450, 5],
    ];
    assert.deepEqual(await Promise.all(places.map(sky)), [15, 15, 0]);
  });

  it("draws the palette on the map at every level, up to the picture's edge", async () => {
    const world = await hills({ high: 9, scale: 4, palette: { grass: "red_sand" } }, { blocks: BLOCKS });
    for (let lod = 0; lod < 8; lod++) {
      const { data } = PNG.sync.read(await world.get(`/map/${lod}/${171 >> (5 + lod)}/0.png`));
      const edge = (171 >> lod) % 32;
      const [inside, outside] = [edge, edge + 1].map((x) => [...data.subarray(4 * x, 4 * x + 4)]);
      assert.ok(inside[0] > 100 && inside[1] < 20 && inside[3] === 255 && outside[3] === 0, `level ${lod}: ${inside}`);
    }
    assert.ok((await world.get("")).generated_chunks < 32, "it dug down along the edge");
    await world.set([172, -5000, 0], "stone");
    assert.deepEqual((await world.get("/heightmap?min=172,-9000,0&max=173,99,0")).heights, [[-5000], [null]]);
  });

  it("gives terrain a palette and veins, which a fork keeps", async () => {
    const own = {
      palette: { grass: "red_sand" },
      veins: [{ block: "spice", in: "stone", above: -60, below: -20, amount: 1 }],
    };
    const plain = await api.createWorld({
      generator: "terrain",
      seed: 1,
      params: { palette: { dirt: "dirt" }, veins: [] },
    });
    assert.deepEqual(plain.info.params, (await api.get("/v1/worlds/main")).params);
    const dune = await api.createWorld({ generator: "terrain", seed: 1, blocks: BLOCKS, params: own });
    assert.deepEqual(dune.info.params, { ...plain.info.params, ...own });
    const counts = async (world, min, max) =>
      (await world.get(`/summary?${boxQuery({ min: [-64, min, -64], max: [63, max, 63] })}`)).counts;
    const { grass, stone, ...others } = await counts(plain, -60, 60);
    const { spice, ...found } = await counts(await dune.fork(), -60, 60);
    assert.deepEqual(found, { ...others, red_sand: grass, stone: stone - spice });
    const hosts = (await counts(plain, -60, -21)).stone;
    assert.ok(spice > hosts * 0.008 && spice < hosts * 0.012, `${spice} in ${hosts}`);
  });

  it("refuses parameters that cannot work, and says why", async () => {
    const { id: heightmap } = await upload({}, grey);
    const vein = (more) => ({ veins: [{ block: "spice", in: "stone", ...more }] });
    const ofTerrain = [
      [/palette\.grass.*mud/, { palette: { grass: "mud" } }],
      [/palette replaces "gras"/, { palette: { gras: "sand" } }],
      [/cannot replace "red_sand"/, { palette: { red_sand: "grass" } }],
      [/cannot replace "air"/, { palette: { air: "water" } }],
      [/planks, which the terrain generator never makes/, { palette: { planks: "sand" } }],
      [/stone must be a full, opaque block/, { palette: { stone: "glass" } }],
      [/veins\[0\]\.block.*mud/, vein({ block: "mud" })],
      [/match nothing: this land has no planks/, vein({ in: "planks" })],
      [/match nothing: this land has no coal_ore/, { ores: 0, ...vein({ in: "coal_ore" }) }],
      [/match nothing: the palette turns all stone into red_sand/, { palette: { stone: "red_sand" }, ...vein() }],
      [/match nothing: no y is at least -20 and under -200/, vein({ above: -20, below: -200 })],
      [/match nothing: this land has grass only from y/, vein({ in: "grass", below: -100 })],
      [/match nothing: this land has stone only under y = 481/, vein({ above: 500 })],
      [/match nothing.* from y = 0 to 9/, vein({ below: 0 }), { bounds: { min: [0, 0, 0], max: [9, 9, 9] } }],
      [/amount must be above 0/, vein({ amount: 0 })],
      [/not air/, vein({ in: "air" })],
      [/in place of itself/, vein({ block: "stone" })],
      [
        /may add up to 50/,
        {
          veins: [
            { block: "spice", in: "stone", amount: 100 },
            { block: "air", in: "spice", amount: 51 },
          ],
        },
      ],
      [/palette/, { palette: {} }, { generator: "density" }],
    ];
    const ofHeightmap = [
      [/heightmap must be the id/, { heightmap: undefined }],
      [/heightmap is unknown/, { heightmap: "0".repeat(32) }],
      [/high must be at least/, { low: 5, high: 4 }],
      [/match nothing: this land has no water/, vein({ in: "water" })],
      [/snow, which the heightmap generator never makes/, { palette: { snow: "sand" } }],
      [/bounds must reach the heightmap/, {}, { bounds: { min: [43, 0, 0], max: [99, 9, 9] } }],
    ].map(([cause, params, rest]) => [cause, { heightmap, ...params }, { generator: "heightmap", ...rest }]);
    for (const [cause, params, rest] of [...ofTerrain, ...ofHeightmap]) {
      const { detail } = await api.refused("invalid", "POST", "/v1/worlds", {
        name: "no",
        blocks: BLOCKS,
        params,
        ...rest,
      });
      assert.match(detail, cause);
    }
  });
});
