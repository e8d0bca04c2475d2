// A fork beside its parent, and tags and merges on the timeline.
import assert from "node:assert/strict";
import { it } from "node:test";
import { ABOVE_ORIGIN, RED_BLOCK, until, YARD } from "./browser.mjs";

export function mergingTests(bench) {
  it("outlines what a fork changed, merges it back, and shows merges and tags on the timeline", async () => {
    const parent = await bench.createWorld({ blocks: [RED_BLOCK], bounds: YARD });
    const fork = bench.client.world((await parent.fork({ name: "outlined-fork" })).id);
    await parent.setVoxel([3, 0, 0], "sand");
    const ops = [
      { op: "box", min: [0, 0, -1], max: [0, 1, 1], block: "ruby" },
      { op: "set", pos: [-3, -1, 0], block: "air" },
      { op: "set", pos: [3, 0, 0], block: "ruby" },
    ];
    await fork.edit({ ops });
    await fork.putTag("<b>built</b>");
    const view = await bench.open(fork, ABOVE_ORIGIN);
    const { page } = view;
    await page.locator("#world-button").click();
    await view.button("Compare with the parent, and merge").click();
    for (const text of ["7 voxels added or replaced", "1 voxel removed", "1 voxel in conflict"]) await view.says(text);
    for (const kind of ["added", "removed", "conflicting"])
      await until(() => page.locator(`#${kind}-outline path`).last().getAttribute("d"), Boolean);

    await view.button("Merge into the parent").click();
    await view.says("Choose which to keep.");
    await page.getByLabel("In a conflict").selectOption("parent");
    await view.button("Merge into the parent").click();
    await view.says("That changes 7 voxels there.");
    await view.button("Merge").click();
    await view.says("0 voxels in conflict");
    assert.deepEqual([(await parent.voxel([3, 0, 0])).block, (await parent.voxel([0, 1, 0])).block], ["sand", "ruby"]);

    await view.button("Merge the parent into this").click();
    await view.button("Merge").click();
    await view.says("0 voxels added or replaced");
    await view.button("Timeline").click();
    await view.says("merge: from");
    await view.says("<b>built</b>");
  });
}
