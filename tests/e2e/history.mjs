// The timeline, and links into the past.
import assert from "node:assert/strict";
import { it } from "node:test";
import { ABOVE_ORIGIN, isRed, RED_BLOCK, until } from "./browser.mjs";

export function historyTests(bench) {
  it("lists, filters, steps through and reverts commits, and says when a link's revision is not there", async () => {
    const bounds = { min: [-16, -8, -16], max: [400, 23, 15] };
    const world = await bench.createWorld({ blocks: [RED_BLOCK], bounds });
    await world.edit({ ops: [-15, 399].map((x) => ({ op: "set", pos: [x, 0, 0], block: "ruby" })) });
    for (let revision = 2; revision <= 60; revision++)
      await world.setVoxel([revision, 0, 9], "sand", { actor: revision % 20 ? "ana" : "ben" });
    const view = await bench.open(world, { ...ABOVE_ORIGIN, rev: 99 });
    const { page } = view;
    await view.says("Revision 99 does not exist yet. This is the newest, 60.");
    const lists = (test) => until(() => page.locator("#commits .number").allTextContents(), test);
    const listsOnly = (numbers) => lists((listed) => listed.join() === numbers);

    await lists((listed) => listed.length === 50);
    await view.button("Older commits").click();
    await lists((listed) => listed.length === 60);
    assert(await page.locator("#log").evaluate((log) => log.scrollTop > 0));

    await page.route("**/edits?*", (route) => route.fulfill({ status: 200, body: "broken" }), { times: 1 });
    await page.getByLabel("Only this actor").fill("ben");
    await view.says("The history could not be read");
    await listsOnly("60,40,20");
    for (const [step, revision] of [
      ["Step back", 40],
      ["Step back", 20],
      ["Step forward", 40],
    ]) {
      await view.button(step).click();
      await view.reachesLink({ rev: revision, at: ABOVE_ORIGIN.at });
    }
    await view.button("Revert 40").click();
    await view.settled(61);
    assert.equal((await world.voxel([40, 0, 9])).block, "air");

    await page.getByLabel("Only this actor").fill("");
    await view.button("Import and download").click();
    await page.getByLabel("From").fill("3, 0, 9");
    await page.getByLabel("To", { exact: true }).fill("5, 0, 9");
    await page.getByLabel("In the selection").check();
    await listsOnly("5,4,3");
    await view.button("Revert all of these…").click();
    await view.says("That restores 3 voxels.");
    await view.button("Revert").click();
    await listsOnly("62,5,4,3");

    await page.getByLabel("From").fill("399, 0, 0");
    await page.getByLabel("To", { exact: true }).fill("399, 0, 0");
    await page.getByLabel("In the selection").check();
    await view.button("Go to 1").click();
    await view.settled(1);
    assert(isRed((await view.picture()).center), "the middle of this commit's box is empty");

    await world.update({ retention: { max_revisions: 10 } });
    const { oldest_revision } = await until(
      () => world.info(),
      (info) => info.oldest_revision > 0,
    );
    await view.follow({ rev: 2 });
    await view.says(`Revision 2 has been pruned. This is the oldest, ${oldest_revision}.`);
  });
}
