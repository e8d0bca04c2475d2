// Flying, walking and orbiting, by keyboard, mouse, touch and map.
import assert from "node:assert/strict";
import { it } from "node:test";
import { ABOVE_ORIGIN, until } from "./browser.mjs";

const SMALL = { viewport: { width: 320, height: 300 } };

export function movingTests(bench) {
  it("falls, steps onto a slab, stops at a wall and swims", async () => {
    const world = await bench.createWorld({ blocks: [{ name: "slab", size: [1, 0.5, 1] }] });
    await world.edit({
      ops: [
        { op: "box", min: [-2, 0, -3], max: [2, 0, -2], block: "slab" },
        { op: "box", min: [-2, 0, -4], max: [2, 4, -4], block: "glass" },
        { op: "box", min: [18, -6, -2], max: [22, -1, 2], block: "water" },
      ],
    });
    const view = await bench.open(world, { at: "0.5,5,0.5", look: "0,0" }, SMALL);
    await view.button("Walk").click();
    await view.cameraReaches(({ at }) => at[1] === 1.62);
    await view.page.keyboard.down("KeyW");
    await view.cameraReaches(({ at }) => at[1] === 2.12 && at[2] === -2.7);
    await view.page.keyboard.up("KeyW");

    await view.follow({ at: "20.5,-4.3,0.5" });
    await view.cameraReaches(({ at }) => at[1] === -4.38);
    // Higher than any jump from the bottom.
    await view.page.keyboard.down("Space");
    await view.cameraReaches(({ at }) => at[1] > 0);
  });

  it("orbits a bounded world, keeping its distance from the middle", async () => {
    const world = await bench.createWorld({ bounds: { min: [0, -10, 0], max: [39, 9, 39] } });
    const view = await bench.open(world, {}, SMALL);
    assert.equal(await view.button("Orbit").getAttribute("aria-pressed"), "true");
    const radiusOf = ({ at }) => Math.hypot(at[0] - 20, at[1], at[2] - 20);
    const before = await view.cameraReaches(() => true);

    await view.page.mouse.move(60, 150);
    await view.page.mouse.down();
    await view.page.mouse.move(260, 160, { steps: 2 });
    await view.page.mouse.up();
    const after = await view.cameraReaches(({ look }) => look[0] < before.look[0] - 40);
    assert(Math.abs(radiusOf(after) - radiusOf(before)) < 0.1);
    assert.equal((await world.info()).revision, 0, "a drag is no click");
  });

  it("travels to a click on the map, and arrives above the ground there", async () => {
    const world = await bench.createWorld();
    await world.edit({ ops: [{ op: "box", min: [1100, 100, -100], max: [1400, 131, 100], block: "snow" }] });
    const view = await bench.open(world, { at: "0,20,0", look: "0,0" });
    await view.button("Map").click();
    const blueOfSnow = (map) => map.getContext("2d").getImageData(222, 144, 1, 1).data[2];
    await until(
      () => view.page.locator("#map-canvas").evaluate(blueOfSnow),
      (blue) => blue > 180,
    );
    await view.page.locator("#map-canvas").click({ position: { x: 222, y: 144 } });
    const { at } = await view.cameraReaches(({ at: [x] }) => x > 0);
    assert(at[0] > 1200 && at[0] < 1300 && at[1] > 132 && at[1] < 200, `arrived at ${at}`);
  });

  it("builds, looks, moves and pinches by touch on a phone", async () => {
    const world = await bench.createWorld();
    const viewport = { width: 375, height: 667 };
    const view = await bench.open(world, ABOVE_ORIGIN, { viewport, hasTouch: true, isMobile: true });
    const { page } = view;
    for (const control of await page
      .locator("header button, #toolbar [aria-label]:visible:not(.swatch), #stick")
      .all()) {
      const { x, y, width, height } = await control.boundingBox();
      assert(
        x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height,
        await control.evaluate((e) => e.outerHTML),
      );
    }

    await view.button("sand").tap();
    await page.touchscreen.tap(187, 333);
    await view.settled(1);
    assert.equal((await world.voxel([0, 0, 0])).block, "sand");
    await view.button("Undo").tap();
    await view.settled(2);
    assert.equal((await world.voxel([0, 0, 0])).block, "air");

    const session = await page.context().newCDPSession(page);
    const touch = (type, ...points) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    await touch("touchStart", [200, 380]);
    await touch("touchMove", [200, 150]);
    await touch("touchEnd");
    await view.cameraReaches(({ look }) => look[1] > -30);

    await touch("touchStart", [160, 250], [220, 250]);
    await touch("touchMove", [100, 250], [280, 250]);
    await touch("touchEnd");
    await view.cameraReaches(({ at }) => at[2] < 0);

    const stick = await page.locator("#stick").boundingBox();
    await touch("touchStart", [stick.x + stick.width - 4, stick.y + stick.height / 2]);
    await view.cameraReaches(({ at }) => at[0] > 5);
    await touch("touchEnd");
    assert.equal((await world.info()).revision, 2, "no gesture was taken for a tap");
  });
}
