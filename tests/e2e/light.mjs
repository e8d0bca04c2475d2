// Sky light, block light and the time of day.
import assert from "node:assert/strict";
import { it } from "node:test";
import { ABOVE_ORIGIN } from "./browser.mjs";

/** The mean of each channel. */
async function colorOf(view) {
  const { data } = await view.picture();
  const sums = [0, 0, 0, 0];
  for (let index = 0; index < data.length; index++) sums[index % 4] += data[index];
  return sums.slice(0, 3).map((sum) => (4 * sum) / data.length);
}

const brightness = ([red, green, blue]) => (red + green + blue) / 3;

export function lightTests(bench) {
  it("keeps a sealed room dark until a torch or the sky lights it, also in the past", async () => {
    const world = await bench.createYard();
    const roof = { op: "box", min: [-6, 5, -6], max: [6, 5, 6] };
    await world.edit({ ops: [{ ...roof, min: [-6, -1, -6], block: "stone", hollow: true }] });
    const view = await bench.open(world, { at: "0.5,2.5,4.5", look: "0,-25", mode: "fly" });
    const dark = await colorOf(view);
    assert(brightness(dark) > 5 && brightness(dark) < 35, `a sealed room is ${dark}`);

    // Behind the eye, and in another chunk than most of what it lights.
    await view.settled((await world.setVoxel([0, 0, 5], "voxeld:torch")).revision);
    const lit = await colorOf(view);
    assert(brightness(lit) > 1.5 * brightness(dark) && lit[0] > 1.2 * lit[2], `by a torch it is ${lit}`);

    await view.settled((await world.edit({ ops: [{ ...roof, block: "air" }] })).revision);
    assert(brightness(await colorOf(view)) > 3 * brightness(dark));
    await view.follow({ rev: 1 });
    assert.deepEqual(await colorOf(view), dark);
  });

  it("is darker at night, which the link and the controls set", async () => {
    const view = await bench.open(await bench.createYard(), ABOVE_ORIGIN);
    const day = await colorOf(view);
    await view.follow({ hour: 23 });
    const night = await colorOf(view);
    assert(brightness(night) < 0.4 * brightness(day), `day is ${day}, and night ${night}`);

    await view.button("Time of day").click();
    await view.says("23:00");
    await view.page.getByRole("slider", { name: "Hour" }).fill("18.5");
    await view.reachesLink({ hour: 18.5 });
    await view.page.keyboard.press("Escape");
    await view.page.keyboard.press("KeyN");
    await view.settled();
    assert.deepEqual(await colorOf(view), day);
  });
}
