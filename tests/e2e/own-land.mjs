// The form for a new world, with a heightmap, a palette and a vein.
import assert from "node:assert/strict";
import { it } from "node:test";
import { pngFile, RGB } from "../support/png-files.mjs";

export function ownLandTests(bench) {
  it("makes a world from a heightmap, with blocks of its own", async () => {
    const view = await bench.visit({ world: "own-land" });
    await view.says("There is no world named");
    const form = view.page.locator("#new-world");
    const field = (label) => form.getByLabel(label, { exact: true }).last();
    const choose = (buffer) =>
      form.getByLabel("A grey PNG").setInputFiles({ name: "a.png", mimeType: "image/png", buffer });
    await field("Name").fill("own-land");
    await form.getByLabel("Generator").selectOption("heightmap");
    await field("Highest ground").fill("6");
    await view.button("Replace a block").click();
    await form.getByLabel("Replace").selectOption("stone");
    await field("With").fill("basalt");
    await field("Colour").fill("#202020");
    await view.button("Add a vein").click();
    await field("Of").fill("gold_ore");
    await field("Below y").fill("-9");

    await choose(pngFile({ width: 1, height: 1, type: RGB }, () => [1, 2, 3]));
    await view.button("Create").click();
    await view.says("colour image");
    await choose(pngFile({ width: 2, height: 1 }, (x) => 40 + 11 * x));
    await Promise.all([view.page.waitForEvent("load"), view.button("Create").click()]);

    const world = bench.client.world("own-land");
    const { palette, veins } = (await world.info()).params;
    assert.deepEqual(palette, { stone: "basalt" });
    assert.deepEqual(veins, [{ block: "gold_ore", in: "basalt", below: -9, amount: 1 }]);
    assert.equal((await world.block("basalt")).color, "#202020");
    const column = async (x, ys) => Promise.all(ys.map(async (y) => (await world.voxel([x, y, 0])).block));
    assert.deepEqual(await column(0, [-4, -3]), ["basalt", "water"]);
    assert.deepEqual(await column(7, [6, 7]), ["grass", "air"]);
  });
}
