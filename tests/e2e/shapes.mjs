// Blocks that are not cubes: how they are drawn, picked and placed.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { ABOVE_ORIGIN, isBackground, isRed, RED_BLOCK } from "./browser.mjs";
import { chooseBlock } from "./building.mjs";

/** Two frames: one that is red on the left and clear on the right, and a blue one. */
function strip() {
  const png = new PNG({ width: 8, height: 16 });
  for (let pixel = 0; pixel < 128; pixel++)
    png.data.set(pixel >= 64 ? [0, 0, 255, 255] : [255, 0, 0, pixel % 8 < 4 ? 255 : 0], 4 * pixel);
  return PNG.sync.write(png);
}

export function shapeTests(bench) {
  it("draws boxes, crossed plants, and the first frame of a texture without its clear pixels", async () => {
    const cut = { cutout: true, textures: { all: "strip" } };
    const blocks = [
      { name: "step", color: RED_BLOCK.color, shape: "stairs" },
      { name: "screen", ...cut },
      { name: "weed", shape: "plant", ...cut },
    ];
    const world = await bench.createYard({ blocks });
    await world.putTexture("strip", strip());
    const view = await bench.open(world, { at: "0.5,10.5,4", look: "0,0", mode: "fly", view: "gaps" });
    /** Top left, top right, bottom left, bottom right. */
    async function quartersOf(block) {
      await view.settled((await world.setVoxel([0, 10, 0], block)).revision);
      const picture = await view.picture();
      const colors = [-10, 10].flatMap((y) =>
        [-10, 10].map((x) => picture.at(picture.width / 2 + x, picture.height / 2 + y)),
      );
      return colors.map((color) => (isRed(color) ? "#" : isBackground(color) ? "." : "?")).join("");
    }
    assert.equal(await quartersOf("step[facing=east]"), ".###");
    assert.equal(await quartersOf("step[facing=west,half=top]"), "###.");
    assert.equal(await quartersOf("screen"), "#.#.");
    // Only the nearer half of each plane has pixels, and both sides of the cross show one.
    assert.equal(await quartersOf("weed"), "####");
  });

  it("places the library's stairs as the user stands, joins a fence, and opens a door", async () => {
    const world = await bench.createYard({
      blocks: [
        { name: "rail", shape: "fence" },
        { name: "hatch", shape: "door" },
      ],
    });
    await world.setVoxel([-1, 0, 0], "rail");
    const view = await bench.open(world, ABOVE_ORIGIN);
    const propertiesAt = async (voxel) => (await world.block((await world.voxel(voxel)).block)).properties;
    let revision = 1;
    async function click(button) {
      await view.clickCenter(button);
      await view.settled(++revision);
    }

    await view.follow({ at: "4.87,12,0.5", look: "90,-70" });
    await chooseBlock(view, "voxeld:plank_stairs");
    await click("right");
    const { facing, half } = await propertiesAt([0, 0, 0]);
    assert.deepEqual([facing, half], ["west", "bottom"]);
    await click("left");
    await view.follow(ABOVE_ORIGIN);

    await chooseBlock(view, "rail");
    await click("right");
    assert.deepEqual([(await propertiesAt([0, 0, 0])).west, (await propertiesAt([-1, 0, 0])).east], ["true", "true"]);
    await view.button("Undo").click();
    await view.settled(++revision);

    await chooseBlock(view, "hatch");
    await click("right");
    await view.follow({ at: "0.5,1.5,4", look: "0,0" });
    await click("right");
    for (const y of [0, 1]) assert.equal((await propertiesAt([0, y, 0])).open, "true");
  });
}
