// The keys, the focus, the help, and the layout on a phone.
import assert from "node:assert/strict";
import { it } from "node:test";
import { ABOVE_ORIGIN } from "./browser.mjs";

const PHONES = [
  { width: 667, height: 331 },
  { width: 320, height: 520 },
  { width: 375, height: 667 },
];

/** Runs in the page. The visible controls that are too small for a finger, or off the screen, or covered in a bar. */
function awkwardControls() {
  return [...document.querySelectorAll("button, a, select, input, #stick")]
    .filter((control) => control.checkVisibility({ visibilityProperty: true }))
    .filter((control) => {
      const { left, right, top, bottom, width, height } = (control.closest("label") ?? control).getBoundingClientRect();
      if (Math.min(width, height) < 44 || left < 0 || right > innerWidth) return true;
      if (control.closest("#panel, #log")) return false;
      const isCovered =
        document.elementFromPoint(left + width / 2, top + height / 2)?.closest("footer :is(button, input)") ?? control;
      return top < 0 || bottom > innerHeight || isCovered !== control;
    })
    .map((control) => control.outerHTML.slice(0, 80));
}

/** Runs in the page. */
function shareOfViewCovered() {
  const bars = [...document.querySelectorAll(".glass")].map((bar) => bar.getBoundingClientRect());
  return bars.reduce((area, { width, height }) => area + width * height, 0) / (innerWidth * innerHeight);
}

export function controlTests(bench) {
  it("gives the keys back after each field, keeps what was typed, and helps with the tool in hand", async () => {
    const view = await bench.open(await bench.createYard(), ABOVE_ORIGIN);
    const { page } = view;
    const press = (key) => page.keyboard.press(key);
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel);

    await view.button("Place").click();
    assert.match(await page.locator("#hint").innerText(), /Click\s*place/);
    await press("KeyH");
    assert.match(await page.locator("#help").innerText(), /Click\s*place.*Ctrl\+Shift\+Z.*timeline/s);

    await press("KeyB");
    await page.getByLabel("Search blocks").fill("snow");
    await press("Tab");
    await press("Enter");
    assert.equal(await page.locator("#block-list [aria-pressed=true]").getAttribute("title"), "snow");
    assert.equal(await focused(), "snow");
    await page.getByLabel("Search blocks").focus();
    await press("Escape");
    assert.equal(await focused(), "The world");

    await view.button("Box brush").click();
    await page.getByLabel("Brush size").fill("3");
    await press("Enter");
    assert.equal(await focused(), "The world");

    await view.button("Import and download").click();
    await page.getByLabel("From").fill("1, 2, 3");
    await page.getByLabel("To", { exact: true }).fill("4, 5, 6");
    for (const key of ["Escape", "Escape"]) await press(key);
    assert.equal(await page.locator("[name=max]").inputValue(), "4, 5, 6");
  });

  it("fits three phones, and builds, looks, moves and pinches by touch", async () => {
    const world = await bench.createYard();
    const view = await bench.open(world, ABOVE_ORIGIN, { viewport: PHONES[0], hasTouch: true, isMobile: true });
    const { page } = view;
    const press = (selector) => page.locator(selector).dispatchEvent("click");
    const assertHandy = async (state) => assert.deepEqual(await page.evaluate(awkwardControls), [], state);
    for (const viewport of PHONES) {
      await page.setViewportSize(viewport);
      const covered = await page.evaluate(shareOfViewCovered);
      assert(covered < 0.27, `the bars cover ${covered} of ${JSON.stringify(viewport)}`);
      await assertHandy("at rest");
      for (const opener of ["#tray-button", "#menu-button", "#timeline-button"]) {
        await press(opener);
        await assertHandy(opener);
        if (opener === "#tray-button") assert.equal(await page.locator("#hotbar button:visible").count(), 9);
        await press(opener);
      }
    }
    for (const panel of ["worlds", "account", "map", "blocks", "files", "stats"]) {
      await press(`:is(header, footer) [data-panel=${panel}]`);
      if (panel === "worlds") await page.locator("#world-list a").first().waitFor();
      await assertHandy(panel);
    }
    await view.button("Close").tap();
    assert.match(await page.locator("#tools").innerText(), /Break\s+Place\s+Select\s+Block\s+Undo\s+Redo/);

    await view.button("Block and brush").tap();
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
