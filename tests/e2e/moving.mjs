// Flying, walking and orbiting, by keyboard, mouse, touch and map.
import assert from "node:assert/strict";
import { it } from "node:test";
import { isGreen, until } from "./browser.mjs";

const mapColor = (view, x, y) =>
  view.page
    .locator("#map-canvas")
    .evaluate((map, at) => [...map.getContext("2d").getImageData(...at, 1, 1).data], [x, y]);

export function movingTests(bench) {
  it("falls, steps onto a slab, stops at a wall and swims", async () => {
    const world = await bench.createYard({ blocks: [{ name: "slab", size: [1, 0.5, 1] }] });
    await world.edit({
      ops: [
        { op: "box", min: [-2, 0, -3], max: [2, 0, -2], block: "slab" },
        { op: "box", min: [-2, 0, -4], max: [2, 4, -4], block: "glass" },
        { op: "box", min: [8, -6, -2], max: [12, -1, 2], block: "water" },
      ],
    });
    const view = await bench.open(world, { at: "0.5,5,0.5", look: "0,0", mode: "fly" });
    await view.button("Walk").click();
    await view.cameraReaches(({ at }) => at[1] === 1.62);
    await view.page.keyboard.down("KeyW");
    await view.cameraReaches(({ at }) => at[1] === 2.12 && at[2] === -2.7);
    await view.page.keyboard.up("KeyW");

    await view.follow({ at: "10.5,-4.3,0.5" });
    await view.cameraReaches(({ at }) => at[1] === -4.38);
    // Higher than any jump from the bottom.
    await view.page.keyboard.down("Space");
    await view.cameraReaches(({ at }) => at[1] > 0);
  });

  it("neither builds on a walker, nor lifts one out of a tunnel", async () => {
    const world = await bench.createWorld({ bounds: { min: [-16, -8, -16], max: [127, 23, 15] } });
    const fill = (min, max, block) => world.edit({ ops: [{ op: "box", min, max, block }] });
    await fill([0, -7, 0], [0, -6, 5], "air");
    const view = await bench.open(world, { at: "0.2,-5.1,1.2", look: "0,0", mode: "walk" });
    await view.reachesLink({ at: "0.3,-5.38,1.2" });
    await view.settled();
    await view.clickCenter("right");
    await view.says("You are in the way");

    assert.equal((await fill([0, -7, 0], [0, -6, 1], "sand")).revision, 2);
    await view.reachesLink({ at: "0.3,-5.38,2.3" });

    await view.follow({ at: "120,1.62,0" });
    await fill([8, -7, 0], [9, -6, 1], "air");
    await view.settled(3);
    await view.follow({ at: "9,-5.2,1" });
    await view.reachesLink({ at: "9,-5.38,1" });
  });

  it("orbits a bounded world, keeping its distance from the middle, and fills the map with it", async () => {
    const world = await bench.createWorld({ bounds: { min: [0, -10, 0], max: [15, 9, 15] } });
    const view = await bench.open(world, {});
    assert.equal(await view.button("Orbit").getAttribute("aria-pressed"), "true");
    const radiusOf = ({ at }) => Math.hypot(at[0] - 8, at[1], at[2] - 8);
    const before = await view.cameraReaches(() => true);

    await view.page.mouse.move(60, 150);
    await view.page.mouse.down();
    await view.page.mouse.move(260, 160, { steps: 2 });
    await view.page.mouse.up();
    const after = await view.cameraReaches(({ look }) => look[0] < before.look[0] - 40);
    assert(Math.abs(radiusOf(after) - radiusOf(before)) < 0.1);
    assert.equal((await world.info()).revision, 0, "a drag is no click");

    await view.button("Map").click();
    await until(() => mapColor(view, 30, 30), isGreen);
  });

  it("travels to a click on the map, arrives above the ground there, and finds the way back", async () => {
    const world = await bench.createWorld();
    await world.edit({ ops: [{ op: "box", min: [1100, 100, -100], max: [1400, 131, 100], block: "snow" }] });
    const view = await bench.open(world, { at: "0,20,0", look: "0,0" });
    await view.button("Map").click();
    await until(
      () => mapColor(view, 222, 144),
      ([, , blue]) => blue > 180,
    );
    await view.page.locator("#map-canvas").click({ position: { x: 222, y: 144 } });
    const { at } = await view.cameraReaches(({ at: [x] }) => x > 0);
    assert(at[0] > 1200 && at[0] < 1300 && at[1] > 132 && at[1] < 200, `arrived at ${at}`);
    await view.says(`You are at ${at.map(Math.floor).join(", ")}`);
    assert.deepEqual(await mapColor(view, 66, 144), [255, 194, 96, 255], "the place that was left is marked");

    await view.button("Go back").click();
    await view.reachesLink({ at: "0,20,0" });
    await view.page.goBack();
    await view.says(`You are at ${at.map(Math.floor).join(", ")}`);
  });
}
