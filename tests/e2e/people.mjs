// What a game shares beside blocks: movers, data on voxels, and zones.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Client } from "../../web-viewer/client/dist/index.js";
import { SECRET, sign } from "../operations/support/tokens.mjs";
import { startDaemon } from "../support/daemon.mjs";
import { isRed, until, YARD } from "./browser.mjs";

const SIGN = [0, 0, 0];
const FACING_SIGN = { at: "0.5,0.5,2.5", look: "0,0", mode: "fly" };
const isWhite = (color) => color.every((channel) => channel > 252);
const letters = (picture) => picture.count((color, x, y) => isWhite(color) && Math.hypot(x - 160, y - 120) < 60);

export function peopleTests(bench) {
  it("shows movers, signs and data as text, names a zone, and leaves a public reader unseen", async (context) => {
    const daemon = await startDaemon({ args: ["--public-read"], env: { VOXELD_SECRET: SECRET } });
    context.after(() => daemon.close());
    const admin = new Client(daemon.url, { token: sign({ sub: "<i>game</i>" }) });
    const world = admin.world((await admin.createWorld({ name: "square", generator: "layers", bounds: YARD })).name);
    await world.setVoxel(SIGN, "planks", { data: { text: "<b>OLD</b>" } });
    await world.putZone("<u>plot</u>", { min: SIGN, max: SIGN, writers: ["ben"] });
    const game = world.live({ presence: true, onError() {} });
    context.after(() => game.close());
    game.show([{ key: "imp", pos: [-2, 0, -1], state: { name: "imp", color: "#ff0000", parts: [null, { from: 1 }] } }]);
    const visitors = () => [...game.present.values()].filter(({ key }) => key !== "imp");

    const token = sign({ sub: "ana", scope: "write" });
    const view = await bench.open(world, { ...FACING_SIGN, token }, { url: `${daemon.url}/` });
    const { page } = view;
    const [{ actor, pos }] = await until(visitors, ({ length }) => length === 1);
    assert.deepEqual([actor, pos], ["ana", [0.5, -1.12, 2.5]]);
    const written = letters(await view.pictureBecomes((picture) => picture.count(isRed) > 100));
    assert(written > 20, `${written} pixels of text`);
    await page.locator("#people-button").click();
    await view.says("<i>game</i>: imp");
    assert.equal(await page.locator("#people-list li").count(), 1);

    await view.clickCenter();
    await view.says("The zone “<u>plot</u>” is not yours to change (at 0, 0, 0).");
    await world.setData(SIGN, { spice: 10 });
    await view.says('"spice": 10');
    await view.settled(2);
    assert.equal(letters(await view.picture()), 0);

    await view.follow({ rev: 1 });
    await view.says("<b>OLD</b>");
    await view.pictureBecomes((picture) => letters(picture) === written && picture.count(isRed) === 0);
    await until(visitors, ({ length }) => length === 0);

    await page.goto(
      `${daemon.url}/#${new URLSearchParams({ world: "square", quality: "lowest", ...FACING_SIGN, token: "" })}`,
    );
    await until(
      () => page.locator("#account-name").textContent(),
      (name) => name.startsWith("guest"),
    );
    await view.settled(2);
    await view.pictureBecomes((picture) => picture.count(isRed) > 100);
    assert.deepEqual([visitors(), await page.locator("#world-state").textContent()], [[], "live"]);
  });
}
