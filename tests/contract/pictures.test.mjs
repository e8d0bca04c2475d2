// Pictures, against the rays that the daemon casts through the same pixels.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";
import { PNG } from "pngjs";
import { begin, untilInProgress } from "../operations/support/long-work.mjs";
import { boxQuery } from "../support/api.mjs";
import { daemonBinary, startDaemon } from "../support/daemon.mjs";
import { daemonSuite } from "../support/suite.mjs";

/** Each has only some of red, green and blue, which no light changes. */
const PAINTS = [
  { name: "red", color: "#ff0000" },
  { name: "green", color: "#00ff00" },
  { name: "blue", color: "#0000ff", shape: "stairs" },
  { name: "yellow", color: "#ffff00", shape: "fence" },
  { name: "cyan", color: "#00ffff", size: [0.5, 0.75, 0.5] },
  { name: "white", color: "#ffffff" },
];
const HUES = { 100: "red", "010": "green", "001": "blue", 110: "yellow", "011": "cyan", 111: "white" };
const PLACED = ["red", "green", "blue[facing=east]", "blue[facing=north,half=top]", "yellow[east=true]", "cyan"];
const DEGREE = Math.PI / 180;

const add = (a, b, times = 1) => a.map((value, axis) => value + b[axis] * times);
const brightness = ([red, green, blue]) => red + green + blue;

function hueOf([red, green, blue, alpha]) {
  const most = Math.max(red, green, blue);
  return alpha ? HUES[[red, green, blue].map((value) => Number(value > 0.4 * most)).join("")] : undefined;
}

async function pictureOf(world, query) {
  const { data, width, height } = PNG.sync.read(await world.get(`/picture.png?${query}`));
  return { width, height, at: (x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))] };
}

function axesOf(yaw, pitch) {
  const [forward, right] = [
    [-Math.sin(yaw * DEGREE), 0, -Math.cos(yaw * DEGREE)],
    [Math.cos(yaw * DEGREE), 0, -Math.sin(yaw * DEGREE)],
  ];
  const [level, rise] = [Math.cos(pitch * DEGREE), Math.sin(pitch * DEGREE)];
  return { forward: add([0, rise, 0], forward, level), right, down: add([0, -level, 0], forward, rise) };
}

/** `rayAt` takes pixels from the middle of the picture. Returns the blocks that showed. */
async function assertShowsHits(world, query, rayAt, { rev, unlike = 0.003 } = {}) {
  const picture = await pictureOf(world, rev === undefined ? query : `${query}&rev=${rev}`);
  const { width, height } = picture;
  const pixels = Array.from({ length: width * height }, (_, index) => [index % width, Math.floor(index / width)]);
  const rays = pixels.map(([x, y]) => ({ ...rayAt(x + 0.5 - width / 2, y + 0.5 - height / 2), max_distance: 200 }));
  const { hits } = await world.post("/raycasts", { rays, rev });
  const expected = hits.map((hit) => hit?.block.split("[")[0]);
  const isSky = (index) => !hits[index] && query.includes("at=");
  const wrong = pixels.filter(([x, y], index) => !isSky(index) && hueOf(picture.at(x, y)) !== expected[index]);
  assert.ok(wrong.length <= unlike * pixels.length, `${query}: ${wrong.length} pixels differ, such as ${wrong[0]}`);
  return new Set(expected.filter(Boolean));
}

let seed = 5;
function below(end) {
  seed = (seed * 48271) % 2147483647;
  return seed % end;
}

/** Blocks strewn over a floor, 12 voxels a side. */
async function strew(world, min) {
  await world.fill({ min, max: add(min, [11, 0, 11]) }, "white");
  const places = Array.from({ length: 90 }, () => add(min, [below(12), 1 + below(11), below(12)]));
  return (await world.edit(places.map((pos, index) => ({ op: "set", pos, block: PLACED[index % 6] })))).revision;
}

function textureOf(side, pixelAt) {
  const png = new PNG({ width: side, height: side });
  for (let index = 0; index < side * side; index++)
    png.data.set(pixelAt(index % side, Math.floor(index / side)), 4 * index);
  return PNG.sync.write(png);
}

await daemonSuite("pictures", ({ api, daemon }) => {
  for (const [place, min, spareTypes] of [
    ["where eight chunks meet", [-6, -6, -6], 0],
    ["with wide ids at the end of the world", [2 ** 36 - 40, -(2 ** 36) + 26, 4090], 256],
  ]) {
    it(`show from an eye the blocks that rays hit, ${place}, in a fork's past`, async () => {
      const spares = Array.from({ length: spareTypes }, (_, index) => ({ name: `spare-${index}` }));
      const parent = await api.createWorld({ blocks: [...spares, ...PAINTS] });
      const rev = await strew(parent, min);
      const world = await parent.fork();
      await world.fill({ min, max: add(min, [11, 11, 11]) }, "red");
      for (const [from, yaw, pitch, width, height] of [
        [[14.25, 9.5, 16.125], 35, -20, 57, 35],
        [[5.25, 14.5, 6.75], 200, -80, 30, 40],
      ]) {
        const [eye, { forward, right, down }] = [add(min, from), axesOf(yaw, pitch)];
        const step = (2 * 0.62) / Math.min(width, height);
        const rayAt = (x, y) => ({ origin: eye, direction: add(add(forward, right, x * step), down, y * step) });
        const query = `at=${eye}&look=${yaw},${pitch}&width=${width}&height=${height}`;
        assert.equal((await assertShowsHits(world, query, rayAt, { rev })).size, PAINTS.length);
      }
    });
  }

  it("fit a box into the frame from each side", async () => {
    const world = await api.createWorld({ blocks: PAINTS });
    const box = { min: [26, -6, -38], max: [37, 5, -27] };
    await strew(world, box.min);
    const views = { iso: [-45, -30], top: [0, -90], north: [180, 0], east: [90, 0], south: [0, 0], west: [-90, 0] };
    for (const [view, [yaw, pitch]] of Object.entries(views)) {
      const { forward, right, down } = axesOf(yaw, pitch);
      const extent = (axis) => 12 * axis.reduce((sum, part) => sum + Math.abs(part), 0);
      const step = Math.max(extent(right) / 72, extent(down) / 64);
      const middle = add(add(box.min, [6, 6, 6]), forward, -30);
      const rayAt = (x, y) => ({ origin: add(add(middle, right, x * step), down, y * step), direction: forward });
      const query = `${boxQuery(box)}&view=${view}&width=72&height=64`;
      assert.equal((await assertShowsHits(world, query, rayAt, { unlike: view === "iso" ? 0.02 : 0 })).size, 6);
    }
  });

  it("cut a box out of the land, and take their shape from it", async () => {
    const world = await api.createWorld({ blocks: PAINTS });
    await world.fill({ min: [-9, -9, -9], max: [40, 40, 40] }, "green");
    await world.set([3, 4, 1], "red");
    const { at, height } = await pictureOf(world, "min=0,0,0&max=7,4,3&view=top&width=8");
    assert.deepEqual([height, hueOf(at(3, 1)), hueOf(at(4, 1))], [4, "red", "green"]);
    assert.ok(at(3, 1)[0] > 200, "the cut is in the sun");
  });

  it("show textures upright, the holes of cutouts, and a new texture at once", async () => {
    const sign = { name: "sign", textures: { all: "sign" }, cutout: true };
    const world = await api.createWorld({ blocks: [...PAINTS, sign] });
    await world.edit(["green", "sign"].map((block, z) => ({ op: "set", pos: [0, 0, z], block })));
    const [red, blue, clear] = [
      [255, 0, 0, 255],
      [0, 0, 255, 255],
      [255, 0, 0, 0],
    ];
    async function quarters(...pixels) {
      await world.ok(
        "PUT",
        "/textures/sign",
        textureOf(2, (x, y) => pixels[2 * y + x]),
        { "Content-Type": "image/png" },
      );
      const { at } = await pictureOf(world, "min=0,0,0&max=0,0,1&view=south&width=8&rev=1");
      return [at(2, 2), at(6, 2), at(2, 6), at(6, 6)].map(hueOf);
    }
    assert.deepEqual(await quarters(red, blue, clear, red), ["red", "blue", "green", "red"]);
    assert.deepEqual(await quarters(clear, red, blue, blue), ["green", "red", "blue", "blue"]);
  });

  it("have shadows, lamplight and night", async () => {
    const world = await api.createWorld({ blocks: [...PAINTS, { name: "lamp", light: 15 }] });
    await world.fill({ min: [0, 0, 0], max: [31, 0, 31] }, "white");
    await world.fill({ min: [20, 1, 10], max: [20, 8, 20] }, "white");
    await world.set([3, 1, 28], "lamp");
    const above = "min=0,0,0&max=31,9,31&view=top&width=32";
    const [day, night] = [await pictureOf(world, above), await pictureOf(world, `${above}&hour=0`)];
    assert.ok(brightness(day.at(16, 13)) < 0.8 * brightness(day.at(24, 13)), "the wall's shadow falls to the west");
    assert.ok(brightness(night.at(24, 13)) < 0.5 * brightness(day.at(24, 13)));
    assert.ok(brightness(night.at(4, 28)) > 2 * brightness(night.at(24, 13)));

    await world.fill({ min: [0, 20, 0], max: [8, 28, 8] }, "white");
    await world.fill({ min: [1, 21, 1], max: [7, 27, 7] }, "air");
    await world.set([4, 21, 4], "lamp");
    const wallAt = async (rev) => brightness((await pictureOf(world, `at=4.5,25,7&width=16&rev=${rev}`)).at(8, 4));
    assert.ok((await wallAt(6)) > 1.5 * (await wallAt(5)), "a closed room is dark without its lamp");
  });

  it("show what lies behind glass, and under water by its depth", async () => {
    const world = await api.createWorld({ blocks: PAINTS });
    await world.fill({ min: [0, -40, 0], max: [3, -1, 0] }, "red");
    await world.set([1, 0, 0], "glass");
    await world.set([2, -1, 0], "water");
    await world.fill({ min: [3, -39, 0], max: [3, -1, 0] }, "water");
    const { at } = await pictureOf(world, "min=0,-40,0&max=3,0,0&view=top&width=32");
    const [bare, glazed, shallow, deep] = [4, 12, 20, 28].map((x) => at(x, 4));
    assert.ok(glazed[0] > 150 && glazed[2] > bare[2] + 10, `${glazed}`);
    assert.ok(shallow[0] > deep[0] + 30 && shallow[2] > 30 && deep[2] > 2 * deep[0], `${shallow} and ${deep}`);
  });

  it("reach the horizon, and take in a wide box, through coarser levels", async () => {
    const world = await api.createWorld({ generator: "layers", blocks: PAINTS });
    await world.fill({ min: [-64, 0, -1664], max: [63, 127, -1537] }, "red");
    const { at } = await pictureOf(world, "at=0,64,0&width=64&height=36");
    assert.ok(at(32, 17)[0] > 1.5 * at(32, 17)[2] && at(40, 17)[2] > at(40, 17)[0]);
    const wide = await pictureOf(world, "min=-4096,-8,-4096&max=4095,255,4095&view=top&width=128");
    assert.deepEqual([hueOf(wide.at(64, 39)), wide.at(0, 0)[3]], ["red", 255]);
  });

  it("are the same bytes from one thread and plain C, and are revalidated", async () => {
    const path = "/picture.png?at=66,31,-22&look=20,-12&width=200&height=170&samples=4&rev=0";
    const plain = await startDaemon({ args: ["--simd", "scalar", "--threads", "1"] });
    try {
      const world = api.world((await api.world("main").get("")).id);
      const { bytes, headers } = await world.send("GET", path);
      assert.ok(bytes.equals(Buffer.from(await (await fetch(`${plain.url}/v1/worlds/main${path}`)).arrayBuffer())));
      assert.deepEqual([headers.get("cache-control"), headers.get("voxel-revision")], ["no-cache", "0"]);
      assert.equal((await world.send("GET", path, undefined, { "If-None-Match": headers.get("etag") })).status, 304);
    } finally {
      await plain.close();
    }
  });

  it("let other long reads by, and stop when their client leaves", async () => {
    const world = await api.createWorld({ blocks: [{ name: "net", textures: { all: "net" }, cutout: true }] });
    await world.ok(
      "PUT",
      "/textures/net",
      textureOf(1, () => [0, 0, 0, 0]),
      { "Content-Type": "image/png" },
    );
    const box = { min: [0, 0, 0], max: [63, 4095, 63] };
    await world.fill(box, "net");
    // Each of its rays goes through 4,096 holes, which would take an hour.
    const endless = await begin(daemon, "GET", `${world.prefix}/picture.png?${boxQuery(box)}&view=top&width=4096`);
    await untilInProgress(api, 1);
    assert.equal((await world.summary(box)).counts.net, 64 * 64 * 4096);
    assert.equal(endless.received, "");
    endless.destroy();
    await untilInProgress(api, 0);
  });

  it("say what is wrong with a request", async () => {
    const box = "min=0,0,0&max=9,9,9";
    for (const [code, query, words] of [
      ["invalid", "", /min and max, or a camera/],
      ["invalid", `${box}&at=0,0,0`, /min is for a picture of a box/],
      ["invalid", "look=0,0", /at /],
      ["invalid", "at=0,0,0&look=1,2,3", /yaw,pitch/],
      ["invalid", "at=0,0,0&look=0,91", /look\[1\]/],
      ["invalid", `${box}&view=up`, /iso/],
      ["invalid", `${box}&width=0`, /width/],
      ["too_large", `${box}&width=4097`, /4096 a side/],
      ["too_large", `${box}&width=3000&samples=4`, /samples/],
      ["too_large", "min=0,0,0&max=9,9,131072", /131073 voxels along z/],
    ])
      assert.match((await api.world("main").refused(code, "GET", `/picture.png?${query}`)).detail, words);
  });

  it("come as map tiles of 256 pixels, which are 64 of the small ones", async () => {
    const world = api.world("main");
    const large = PNG.sync.read(await world.get("/map/4/-1/0.png?size=256"));
    for (const [across, down] of [
      [0, 0],
      [7, 2],
    ]) {
      const part = new PNG({ width: 32, height: 32 });
      PNG.bitblt(large, part, 32 * across, 32 * down, 32, 32);
      assert.ok(part.data.equals(PNG.sync.read(await world.get(`/map/4/${across - 8}/${down}.png`)).data));
    }
    await world.refused("invalid", "GET", `/map/0/${2 ** 28}/0.png?size=256`);
  });

  it("are saved by a command, alone or as frames", async (test) => {
    const world = await api.createWorld({ blocks: PAINTS });
    for (const block of ["red", "green", "white", "red", "green"]) await world.set([0, 0, 0], block);
    const folder = mkdtempSync(join(tmpdir(), "voxeld-frames-"));
    test.after(() => rmSync(folder, { recursive: true }));
    const flags = ["--url", daemon.url, "--world", world.info.name, "--min", "0,0,0", "--max", "0,0,0", "--width", "8"];
    const picture = (...args) => promisify(execFile)(daemonBinary, ["picture", ...args, ...flags], { cwd: folder });
    assert.match((await picture("one.png", "--rev", "2")).stderr, /Wrote revision 2 to one.png/);
    assert.match((await picture("cut.png", "--from", "0", "--every", "3")).stderr, /revisions 0 to 5 as 3 frames/);
    await assert.rejects(picture("late.png", "--to", "6"), /--to must be .* 0 to 5/);
    await assert.rejects(picture("bad.png", "--view", "up"), /view must be/);
    const revisions = { "cut-0000.png": 0, "cut-0001.png": 3, "cut-0002.png": 5, "one.png": 2 };
    assert.deepEqual(readdirSync(folder).sort(), Object.keys(revisions));
    for (const [name, rev] of Object.entries(revisions))
      assert.deepEqual(
        readFileSync(join(folder, name)),
        await world.get(`/picture.png?min=0,0,0&max=0,0,0&width=8&rev=${rev}`),
      );
  });
});
