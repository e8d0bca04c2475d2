// Edits, from this page and from elsewhere, and the history that they make.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { ABOVE_ORIGIN, isGreen, isRed, RED_BLOCK } from "./browser.mjs";

const AROUND_ORIGIN = { min: [-8, -8, -8], max: [8, 8, 8] };

export async function chooseBlock(view, name) {
  await view.button("All blocks").click();
  await view.page.getByLabel("Search blocks").fill(name);
  await view.page.locator("#block-list").getByRole("button", { name, exact: true }).click();
  await view.button("Close").click();
}

export function buildingTests(bench) {
  it("shows an edit of one page in the pixels of another", async () => {
    const world = await bench.createYard({ blocks: [RED_BLOCK] });
    const [builder, watcher] = [await bench.open(world, ABOVE_ORIGIN), await bench.open(world, ABOVE_ORIGIN)];
    assert(isGreen((await watcher.picture()).center));

    await chooseBlock(builder, "ruby");
    await builder.clickCenter("right");
    await watcher.settled(1);
    assert(isRed((await watcher.picture()).center));
    assert.equal((await world.voxel([0, 0, 0])).block, "ruby");

    await watcher.clickCenter("left");
    await builder.settled(2);
    assert(isGreen((await builder.picture()).center));
  });

  it("opens on the default terrain at the spawn point, and shows a new block placed there as with curl", async () => {
    const view = await bench.visit({});
    await view.settled(0);
    const before = await view.picture();
    assert(before.count(isGreen) > (before.width * before.height) / 10);
    assert(await view.page.getByText("W A S D", { exact: true }).isVisible());

    const main = `${bench.daemon.url}/v1/worlds/main`;
    const [x, y, z] = (await (await fetch(main)).json()).spawn;
    await fetch(`${main}/blocks`, { method: "POST", body: JSON.stringify(RED_BLOCK) });
    await fetch(`${main}/voxels/${x}/${y}/${z}`, { method: "PUT", body: '{"block":"ruby"}' });
    await view.settled(1);
    assert((await view.picture()).count(isRed) > before.count(isRed) + 8);
  });

  it("builds, undoes, scrubs, plays and forks through its own controls", async () => {
    const world = await bench.createYard({ blocks: [RED_BLOCK] });
    const view = await bench.open(world, ABOVE_ORIGIN);
    const { page } = view;
    const counts = async () => (await world.summary(AROUND_ORIGIN)).counts;
    const untouched = await view.picture();

    await chooseBlock(view, "ruby");
    await view.button("Place").click();
    await view.button("Box brush").click();
    await page.getByLabel("Brush size").fill("3");
    await view.clickCenter();
    await view.settled(1);
    assert.equal((await counts()).ruby, 27);
    assert.notEqual(await page.locator("#target-outline path").last().getAttribute("d"), "");
    const built = await view.picture();

    await view.button("Break").click();
    await view.button("Sphere brush").click();
    await view.clickCenter();
    await view.settled(2);
    assert((await counts()).ruby < 27);
    await view.button("Undo").click();
    await view.settled(3);
    assert.equal((await counts()).ruby, 27);

    await view.button("Timeline").click();
    await view.says("break (sphere)");
    assert.match(await page.locator("#commits").innerText(), /guest-\d+\s+place ruby \(box\) · 27 voxels/);
    await page.getByLabel("Revision", { exact: true }).fill("0");
    await view.settled(0);
    assert.equal((await view.picture()).countDifferent(untouched), 0);
    await view.clickCenter();
    await view.says("The past cannot be changed");
    await view.button("Play").click();
    await view.settled(3);
    await page.locator("#world-state.live").waitFor();

    await page.getByLabel("Revision", { exact: true }).fill("2");
    await view.settled(2);
    await view.button("Live").click();
    await view.settled(3);
    await page.getByLabel("Revision", { exact: true }).fill("1");
    await view.button("Fork from here").click();
    await page.locator("#question-answer").fill("MAIN");
    await view.button("Fork").click();
    await page.locator("#question[open] #question-problem", { hasText: /main/i }).waitFor();
    await page.locator("#question-answer").fill("second thoughts");
    await view.button("Fork").click();
    await page.locator("#world-name", { hasText: "second thoughts" }).waitFor();
    await view.settled(1);
    assert.equal((await bench.client.world("second thoughts").info()).parent.revision, 1);
    assert.equal((await view.picture()).countDifferent(built), 0);
  });

  it("breaks water, and undoes and redoes by the keys, also after a reload", async () => {
    const world = await bench.createYard();
    const view = await bench.open(world, ABOVE_ORIGIN);
    const column = async () => [(await world.voxel([0, -1, 0])).block, (await world.voxel([0, 0, 0])).block];
    await view.button("water").click();
    await view.clickCenter("right");
    await view.settled(1);
    await view.clickCenter("left");
    await view.settled(2);
    assert.deepEqual(await column(), ["grass", "air"]);

    await view.page.keyboard.press("Control+KeyZ");
    await view.settled(3);
    await view.page.reload();
    await view.settled(3);
    assert.deepEqual(await column(), ["grass", "water"]);
    await view.page.keyboard.press("Control+Shift+KeyZ");
    await view.settled(4);
    assert.equal((await world.commits({ after: 3 })).commits[0].label, "redo 3");
    assert.deepEqual(await column(), ["grass", "air"]);
  });

  it("shows an edit before its answer, says when that is overdue, and takes it back with the reason when it is refused", async () => {
    const world = await bench.createWorld({ blocks: [RED_BLOCK], bounds: { min: [-20, -4, -20], max: [20, 0, 20] } });
    await world.setVoxel([0, 0, 0], "leaves");
    const view = await bench.open(world, ABOVE_ORIGIN);
    const before = await view.picture();
    const held = new Promise((hold) => view.page.route("**/edits", hold, { times: 1 }));

    await view.page.mouse.move(640, 480);
    await view.clickCenter("left");
    const request = await held;
    await view.pictureBecomes((picture) => picture.countDifferent(before, 20) > 85);
    await view.says("1 edit not saved yet");
    assert.notEqual(await view.page.locator("#unsaved-outline path").last().getAttribute("d"), "");
    const warnsOfLeaving = () =>
      view.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    assert(await warnsOfLeaving());
    // The daemon refuses for real, as it would if someone had got there first.
    const edit = { ...request.request().postDataJSON(), expect: [{ pos: [0, 0, 0], block: "ruby" }] };
    await request.continue({ postData: JSON.stringify(edit) });
    await view.says(/The edit was not made: .*leaves/);
    await view.settled(1);
    assert.equal((await view.picture()).countDifferent(before), 0);
    assert(!(await warnsOfLeaving()));
  });

  it("never draws half of a commit", async () => {
    const world = await bench.createWorld({ blocks: [RED_BLOCK] });
    const view = await bench.open(world, { at: "0,40,0", look: "0,-89" });
    // The carpet lies in four chunks, one under each quarter of the screen. Every frame's quarters are recorded.
    await view.page.evaluate(() => {
      const canvas = document.getElementById("view");
      const sample = new OffscreenCanvas(2, 2).getContext("2d");
      window.framesSeen = new Set();
      new MutationObserver(() => {
        sample.drawImage(canvas, 0, 0, 2, 2);
        const { data } = sample.getImageData(0, 0, 2, 2);
        window.framesSeen.add([0, 4, 8, 12].map((at) => (data[at] > data[at + 1] ? "red" : "green")).join());
      }).observe(canvas, { attributeFilter: ["data-revision"] });
    });
    for (const [index, block] of ["ruby", "grass", "ruby"].entries()) {
      await world.edit({ ops: [{ op: "box", min: [-32, -1, -32], max: [31, -1, 31], block }] });
      await view.settled(index + 1);
    }
    const frames = await view.page.evaluate(() => [...window.framesSeen].sort());
    assert.deepEqual(frames, ["green,green,green,green", "red,red,red,red"]);
  });

  it("shows near edits at once and far ones together, and fetches light with the meshes", async () => {
    const world = await bench.createWorld({ blocks: [RED_BLOCK] });
    const view = await bench.open(world, ABOVE_ORIGIN);
    const { page } = view;
    await view.button("Timeline").click();
    // The page's timers wait for the test, so whatever it shows meanwhile has waited for none.
    await page.evaluate(() => {
      const held = new Map();
      const { setTimeout: set, clearTimeout: clear } = window;
      window.setTimeout = (run) => {
        const id = set(() => {});
        held.set(id, run);
        return id;
      };
      window.clearTimeout = (id) => held.delete(id) || clear(id);
      window.runTimers = () => {
        for (const [id, run] of [...held]) held.delete(id) && run();
      };
    });
    const batches = [];
    page.on("request", (request) => request.url().endsWith("/batch") && batches.push(request.postDataBuffer()));
    const has = (list, kind) =>
      list.subarray(16).some((byte, offset) => offset % 24 === 0 && ["chunk", "mesh", "light"][byte] === kind);
    const revisionsFetched = (...kinds) => [
      ...new Set(batches.filter((list) => kinds.every((kind) => has(list, kind))).map((list) => list.readUInt32LE(8))),
    ];
    let farX = 2000;
    const editFar = async (count) => {
      for (let index = 0; index < count; index++) await world.setVoxel([farX++, 0, 0], "ruby");
    };

    await editFar(1);
    await view.settled(1);
    await editFar(5);
    await world.setVoxel([0, 0, 0], "ruby");
    await view.settled(7);
    assert(isRed((await view.picture()).center));

    await editFar(5);
    await view.says("12 of 12");
    await page.evaluate(() => window.runTimers());
    await view.settled(12);
    // In the open sky, where only coarse nodes are loaded.
    await world.setVoxel([0, 200, 0], "ruby");
    await view.settled(13);
    assert.deepEqual(revisionsFetched("mesh"), [1, 7, 12, 13]);
    assert.deepEqual(revisionsFetched("mesh", "light"), [7, 13]);
    assert.deepEqual(revisionsFetched("chunk"), []);
  });

  it("downloads a selected box, and places the file where it is dropped", async () => {
    const source = await bench.createYard({ blocks: [RED_BLOCK] });
    await source.edit({ ops: [{ op: "box", min: [-2, -1, -2], max: [2, -1, 2], block: "ruby" }] });
    const view = await bench.open(source, ABOVE_ORIGIN);
    await view.button("Select").click();
    await view.clickCenter();
    await view.page.mouse.click(576, 416);
    await view.says("2 × 1 × 2 voxels");
    await view.page.getByLabel("From").fill("1, -1, 1");
    await view.page.getByLabel("To", { exact: true }).fill("-1, -1, -1");
    await view.page.getByLabel("Format").selectOption("vox");
    const [download] = await Promise.all([view.page.waitForEvent("download"), view.button("Download").click()]);
    assert.equal(download.suggestedFilename(), `${source.nameOrId}-1.vox`);

    await view.page.getByLabel("Format").selectOption("npy");
    const [array] = await Promise.all([view.page.waitForEvent("download"), view.button("Download").click()]);
    await view.says("another world may number its blocks differently");

    const target = await bench.createYard({ blocks: [{ name: "jade" }] });
    await Promise.all([
      view.page.waitForEvent("load"),
      view.page.goto(view.page.url().replace(source.nameOrId, target.nameOrId)),
    ]);
    await view.settled(0);
    await view.button("Import and download").click();
    await view.page.getByLabel("Turn").focus();
    const drop = (name, bytes) =>
      view.page.evaluate(
        ([fileName, content]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([new Uint8Array(content)], fileName));
          const event = new DragEvent("drop", {
            dataTransfer,
            bubbles: true,
            clientX: innerWidth / 2,
            clientY: innerHeight / 2,
          });
          document.getElementById("view").dispatchEvent(event);
        },
        [name, [...bytes]],
      );
    await drop("notes.txt", Buffer.from("not a model"));
    await view.says("notes.txt was not placed");
    await drop("rug.vox", readFileSync(await download.path()));
    await view.says("Placed rug.vox: 9 voxels.");
    await view.settled(1);
    assert(isRed((await view.picture()).center));
    const [{ min, max }] = (await target.commits()).commits;
    assert.deepEqual(
      [min, max],
      [
        [-1, 0, -1],
        [1, 0, 1],
      ],
    );
    await view.page.keyboard.press("Control+KeyZ");
    await view.settled(2);

    await drop("rug.npy", readFileSync(await array.path()));
    await view.says("Here they stand for: jade.");
    await view.button("Place it").click();
    await view.settled(3);
  });
}
