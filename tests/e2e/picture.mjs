// What is drawn: no gaps, the right shapes and textures, and the same picture anywhere in the world.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { isBackground, isGreen, isRed, RED_BLOCK, until } from "./browser.mjs";

const isBlue = ([r, g, b]) => b > 2 * r && b > 2 * g;

/** The same numbers on every run, from 0 up to `bound`. */
function randomSource(seed) {
  let state = seed;
  return (bound) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
}

export function pictureTests(bench) {
  it("shows no background from inside a sealed room of mixed blocks", async () => {
    const world = await bench.createWorld({ generator: "empty", blocks: [{ name: "slab", size: [1, 0.5, 1] }] });
    const random = randomSource(7);
    const room = { min: [-21, -9, -14], max: [18, 12, 25] };
    const ops = [{ op: "box", ...room, block: "stone", hollow: true }];
    // Patches of many sizes on the walls make T-junctions, and things in the room make uneven occlusion.
    for (let patch = 0; patch < 400; patch++) {
      const min = room.min.map((least, axis) => least + random(room.max[axis] - least));
      const max = min.map((least) => least + 1 + random(7));
      ops.push({ op: "box", min, max, block: ["dirt", "planks", "sand", "wood"][random(4)], only: ["stone"] });
      if (patch % 5 === 0)
        ops.push({ op: "set", pos: min, block: ["glass", "slab", "water", "leaves"][random(4)], only: ["air"] });
    }
    await world.edit({ ops });
    const view = await bench.open(world, { at: "0.3,40,0.2", look: "0,-60", view: "gaps" });
    assert((await view.picture()).count(isBackground) > 1000, "from outside there is background to see");

    for (let shot = 0; shot < 24; shot++) {
      const at = ["0.3,1.7,5.2", "-19.6,-7.6,23.5", "17.2,11.4,-12.3"][shot % 3];
      const look = `${random(3600) / 10},${random(1700) / 10 - 85}`;
      await view.follow({ at, look });
      assert.equal((await view.picture()).count(isBackground), 0, `at ${at}, looking ${look}`);
    }
  });

  it("shows no background through a cliff where levels meet", async () => {
    const world = await bench.createWorld();
    const random = randomSource(11);
    // A ragged cliff runs along z, and its face and top fall differently among the cells of each level.
    const ops = [];
    for (let z = -700; z < 100; z += 5)
      ops.push({ op: "box", min: [9 + random(14), 0, z], max: [60, 60 + random(9), z + 4], block: "stone" });
    await world.edit({ ops });
    const view = await bench.open(world, { at: "-20,45,0", look: "-25,0", view: "levels" });
    const levels = await view.picture();
    const hueOf = ([r, g, b]) => Math.round(Math.atan2(r - g, g - b) * 2);
    const hues = new Set(Array.from({ length: 100 }, (_, x) => hueOf(levels.at(100 + 2 * x, 125))));
    assert(hues.size >= 3, "the cliff is drawn at several levels");

    for (const at of ["-20,45,0", "-3,30,-83", "-70,50,-170", "30,90,40"]) {
      for (const yaw of [-25, -140]) {
        await view.follow({ at, look: `${yaw},0`, view: "gaps" });
        // Below the horizon there is only cliff and ground. Two rows under it lie past the end of the view.
        const picture = await view.picture();
        assert.equal(
          picture.count((color, _x, y) => y > 123 && isBackground(color)),
          0,
          `at ${at}, yaw ${yaw}`,
        );
      }
    }
  });

  it("draws land 8,000 voxels away, and edits there live", async () => {
    const world = await bench.createWorld({ blocks: [RED_BLOCK] });
    const view = await bench.open(world, { at: "0,300,0", look: "0,-1", view: "gaps" });
    assert.equal((await view.picture()).count(isRed), 0);
    await world.edit({ ops: [{ op: "box", min: [-128, 0, -8192], max: [127, 255, -8065], block: "ruby" }] });
    await view.settled(1);
    assert((await view.picture()).count(isRed) > 20);
  });

  it("draws a slab at its size, and an uploaded texture once a voxel and upright", async () => {
    const blocks = [
      { ...RED_BLOCK, size: [0.5, 0.25, 1] },
      { name: "flag", textures: { all: "flag" } },
    ];
    const world = await bench.createWorld({ generator: "empty", blocks });
    await world.setVoxel([0, 0, -1], "ruby");
    const view = await bench.open(world, { at: "0.5,0.125,2", look: "0,0" });
    const slab = await view.picture();
    const across = slab.count((color, _x, y) => y === 120 && isRed(color));
    const tall = slab.count((color, x) => x === 160 && isRed(color));
    assert(tall > 20 && Math.abs(across - 2 * tall) <= 2, `the slab is ${across} by ${tall} pixels`);
    await world.setVoxel([0, 0, -1], "leaves");
    await view.settled(2);
    const whole = (await view.picture()).count((color, _x, y) => y === 120 && isGreen(color));
    assert(Math.abs(whole - 2 * across) <= 2, `a whole block is ${whole} pixels wide, and the slab ${across}`);

    // Three pixels by five: red above, blue below.
    const flag = new PNG({ width: 3, height: 5 });
    for (let at = 0; at < 15; at++) flag.data.set(at < 6 ? [255, 0, 0, 255] : [0, 0, 255, 255], 4 * at);
    await world.edit({ ops: [{ op: "box", min: [-3, -3, -1], max: [3, 3, -1], block: "flag" }] });
    await world.putTexture("flag", PNG.sync.write(flag));
    await view.pictureBecomes(({ center }) => isBlue(center));
    await view.follow({ at: "0.5,0.5,2.35" });
    const wall = await view.picture();
    const column = Array.from({ length: 240 }, (_, y) =>
      isRed(wall.at(160, y)) ? "r" : isBlue(wall.at(160, y)) ? "b" : "",
    );
    assert.match(column.slice(4, -4).join(""), /^r+b+r+b+r+b+$/);
  });

  it("sees through glass and water, tints the view under water, and shows no sky from inside rock", async () => {
    const world = await bench.createYard({ blocks: [RED_BLOCK] });
    const wall = (z, block) => ({ op: "box", min: [-9, 0, z], max: [9, 9, z], block });
    await world.edit({ ops: [wall(-6, "ruby"), wall(-4, "glass")] });
    const view = await bench.open(world, { at: "0.5,4.5,0.5", look: "0,0", mode: "fly" });
    const [red, green, blue] = (await view.picture()).center;
    assert(red > green + 50 && green > 25, `red behind glass is ${[red, green, blue]}`);

    await world.edit({ ops: [{ op: "box", min: [-9, 0, -3], max: [9, 9, 5], block: "water" }] });
    const centerColor = async () => (await view.picture()).center;
    await until(centerColor, ([r, g, b]) => b / r > (1.5 * blue) / red && r > g);

    await view.follow({ at: "0.5,-6.5,0.5", look: "0,30" });
    await view.says("You are inside stone");
    await view.pictureBecomes((picture) => picture.count((color) => Math.max(...color) > 70) === 0);
  });

  it("gives the same picture at x = 6e10 as at 0, also for the smallest step", async () => {
    const world = await bench.createWorld();
    const far = 14_648_438 * 4096;
    const build = (x) => [
      { op: "sphere", center: [x + 3, 2, -12], radius: 5, block: "planks" },
      { op: "box", min: [x - 9, -3, -9], max: [x - 3, -1, -3], block: "water" },
    ];
    await world.edit({ ops: [...build(0), ...build(far)] });
    const view = await bench.open(world, {});
    const pictures = [];
    for (const x of [far, far + 0.03, 0, 0.03]) {
      await view.follow({ at: `${x},4,0`, look: "10,-20" });
      pictures.push(await view.picture());
    }
    assert(pictures[0].countDifferent(pictures[1], 8) > 500, "a step of 0.03 voxels shows");
    assert(pictures[0].countDifferent(pictures[2], 8) < 20);
    assert(pictures[1].countDifferent(pictures[3], 8) < 20);
  });

  it("keeps as few nodes after a long flight as before it", async () => {
    const view = await bench.open(await bench.createWorld(), { at: "16,20,16", look: "0,0" });
    await view.page.keyboard.press("KeyI");
    const loadedAt = async (x) => {
      await view.follow({ at: `${x},20,16` });
      await view.says(`${x}, 20, 16`);
      await view.page.getByText(/^0 nodes$/).waitFor();
      return Number(
        (await view.page.locator("#stats-list").innerText()).match(/Loaded\s.* ([\d,]+) nodes/)[1].replace(",", ""),
      );
    };
    const first = await loadedAt(17);
    for (const x of [300, 3000, 9000]) await loadedAt(x);
    const last = await loadedAt(4 * 4096 + 17);
    assert(first > 100 && last < 1.25 * first, `${first} nodes at first, and ${last} at last`);
  });
}
