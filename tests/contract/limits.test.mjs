// Each limit, from just inside it and from just past it.
import assert from "node:assert/strict";
import { it } from "node:test";
import { boxQuery } from "../support/api.mjs";
import { boxAt, LIMIT } from "../support/model.mjs";
import { daemonSuite } from "../support/suite.mjs";

const sized = (...size) => boxAt([0, 0, 0], size);
const clear = (box) => ({ op: "box", ...box, block: "air" });

const TOO_LARGE = {
  "2²² a side, whose volume wraps in 64 bits": sized(2 ** 22, 2 ** 22, 2 ** 22),
  "the whole range": { min: [-LIMIT, -LIMIT, -LIMIT], max: [LIMIT - 1, LIMIT - 1, LIMIT - 1] },
  "1×1×2²⁷, which touches four million chunks": sized(1, 1, 2 ** 27),
  "one slice more than 2²⁷ voxels": sized(512, 512, 513),
};

await daemonSuite("limits", ({ api }) => {
  for (const [name, box] of Object.entries(TOO_LARGE)) {
    it(`refuse a box of ${name}`, async () => {
      const world = await api.createWorld();
      assert.match((await world.refused("too_large", "POST", "/edits", { ops: [clear(box)] })).detail, /\d/);
      await world.refused("too_large", "POST", "/edits", { ops: [clear(box)], dry_run: true });
      await world.refused("too_large", "POST", "/edits", { ops: [{ op: "copy", ...box, to: box.min }] });
      await world.refused("too_large", "GET", `/summary?${boxQuery(box)}`);
      await world.refused("too_large", "GET", `/region?${boxQuery(box)}`);
    });
  }

  it("count the voxels that all ops visit, changed or not", async () => {
    const world = await api.createWorld();
    const half = clear(sized(512, 512, 256));
    assert.equal((await world.edit([half, half])).changed, 0);
    await world.refused("too_large", "POST", "/edits", { ops: [half, half, clear(sized(1, 1, 1))] });
    const shapes = [
      { op: "sphere", center: [0, 0, 0], radius: 1e9 },
      { op: "sphere", center: [0, 0, 0], radius: 1, sweep: [1e4, 1e4, 1e4] },
      { op: "cylinder", from: [0, 0, 0], to: [1e4, 1e4, 1e4], radius: 1 },
    ];
    for (const shape of shapes)
      await world.refused("too_large", "POST", "/edits", { ops: [{ ...shape, block: "air" }] });
  });

  it("bound an edit that keeps going back over more chunks than it can hold open", async () => {
    const world = await api.createWorld();
    const passes = (count) => ({ ops: Array(count).fill(clear(sized(1, 1, 32 * 1024))) });
    assert.equal((await world.ok("POST", "/edits", passes(3))).changed, 0);
    assert.match((await world.refused("too_large", "POST", "/edits", passes(257))).detail, /back and forth/);
  });

  it("bound region reads and heightmaps", async () => {
    const world = await api.createWorld();
    await world.refused("too_large", "GET", `/region?${boxQuery(sized(512, 512, 257))}`);
    await world.refused("too_large", "GET", `/heightmap?${boxQuery(sized(2048, 1, 2049))}`);
    const deep = await api.createWorld({ generator: "layers" });
    await deep.refused("too_large", "GET", `/heightmap?min=0,${-(2 ** 27)},0&max=0,0,0&ignore=grass,dirt,stone`);
  });

  it("take 100,000 ops and no more", async () => {
    const world = await api.createWorld();
    const op = (index) =>
      `{"op":"set","pos":[${index % 100},${Math.floor(index / 100) % 100},${Math.floor(index / 1e4)}],"block":1}`;
    const body = (count) => `{"ops":[${Array.from({ length: count }, (_, index) => op(index))}]}`;
    assert.match((await world.refused("too_large", "POST", "/edits", body(100_001))).detail, /100,?000/);
    assert.equal((await world.post("/edits", body(100_000))).changed, 100_000);
  });

  it("take 4 KiB of meta and no more", async () => {
    const world = await api.createWorld();
    await world.edit([], { meta: "m".repeat(4094) });
    assert.match(
      (await world.refused("too_large", "POST", "/edits", { ops: [], meta: "m".repeat(4095) })).detail,
      /meta/,
    );
  });

  it("bound batches and rays", async () => {
    const world = await api.createWorld();
    const batch = (count) => ({ kind: "chunk", nodes: Array(count).fill([0, 0, 0, 0]) });
    await world.post("/batch", batch(1024));
    await world.refused("too_large", "POST", "/batch", batch(1025));

    const ray = { origin: [0, 0, 0], direction: [1, 0, 0], max_distance: 1 };
    assert.equal((await world.post("/raycasts", { rays: Array(65_536).fill(ray) })).hits.length, 65_536);
    await world.refused("too_large", "POST", "/raycasts", { rays: Array(65_537).fill(ray) });
    await world.post("/raycasts", { rays: [{ ...ray, max_distance: 16_384 }] });
    await world.refused("too_large", "POST", "/raycasts", { rays: [{ ...ray, max_distance: 16_385 }] });
    await world.refused("too_large", "POST", "/raycasts", { rays: [{ origin: [0, 0, 0], to: [0, 16_385, 0] }] });
    await world.refused("too_large", "POST", "/sweeps", { sweeps: [{ ...sized(1e6, 1e6, 1e6), move: [1, 0, 0] }] });
  });

  it("take a JSON body of 16 MiB and no more", async () => {
    const world = await api.createWorld();
    await world.post("/edits", '{"ops":[]}'.padEnd(2 ** 24));
    await world.refused("too_large", "POST", "/edits", '{"ops":[]}'.padEnd(2 ** 24 + 1));
  });

  it("take a socket message of 1 MiB and no more", async () => {
    const socket = await (await api.createWorld()).socket();
    socket.raw.send('{"type":"edit","ops":[]}'.padEnd(2 ** 20));
    await socket.expect("receipt");
    socket.raw.send('{"type":"edit","ops":[]}'.padEnd(2 ** 20 + 1));
    assert.equal(await socket.closed, 1009);
  });

  it("allow forks 64 deep and no more", async () => {
    let world = await api.createWorld();
    for (let depth = 0; depth < 64; depth++) {
      await world.set([depth, 0, 0], "stone");
      world = await world.fork();
    }
    assert.deepEqual((await world.summary(sized(64, 1, 1))).counts, { stone: 64 });
    await world.refused("too_large", "POST", "/forks", { name: "too-deep" });
  });
});
