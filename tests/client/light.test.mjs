// The client's reading of light, and its notices, against the real daemon.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Client, cellIndex, nodesIn, touchesLight, unpackLight } from "../../web-viewer/client/dist/index.js";
import { Random } from "../support/random.mjs";
import { daemonSuite, eventually } from "../support/suite.mjs";

await daemonSuite("the client's light", ({ api, daemon }) => {
  async function create() {
    const raw = await api.createWorld({ generator: "layers" });
    return { raw, world: new Client(daemon.url).world(raw.info.id) };
  }

  it("is the same by chunk, by batch and by voxel, at any revision", async () => {
    const { raw, world } = await create();
    await world.setVoxel([3, 0, 3], "voxeld:lantern");
    const { levels, etag } = await world.light([0, 0, 0]);
    assert.deepEqual(Buffer.from(levels), await raw.get("/light/0/0/0?format=raw"));
    assert.deepEqual(unpackLight(levels[cellIndex([5, 0, 3])]), { sky: 15, block: 13 });
    assert.deepEqual((await world.voxel([5, 0, 3], { light: true })).light, { sky: 15, block: 13 });
    assert.deepEqual((await world.voxel([5, 0, 3], { light: true, rev: 0 })).light, { sky: 15, block: 0 });

    const chunks = [
      [0, 0, 0],
      [0, -9, 0],
    ];
    const all = await world.lights(chunks);
    assert.deepEqual(
      all.entries.map((entry) => entry.levels),
      [levels, new Uint8Array(32768)],
    );
    const changed = await world.lights(chunks, { etags: [etag, null] });
    assert.deepEqual(
      changed.entries.map((entry) => entry.index),
      [1],
    );
  });

  it("comes in one request with meshes and voxels", async () => {
    const { world } = await create();
    await world.edit({ ops: [{ op: "box", min: [-9, 0, 3], max: [-8, 1, 4], block: "stone" }] });
    await world.setVoxel([-3, 0, 3], "voxeld:lantern");
    const [place, options] = [[-1, 0, 0], { rev: 1 }];
    const singles = [
      await world.light(place, options),
      await world.mesh(place, { ...options, lod: 1, ao: false }),
      await world.chunk(place, options),
    ];
    const wanted = [
      { kind: "light", node: [0, ...place] },
      { kind: "mesh", node: [1, ...place] },
      { kind: "chunk", node: [0, ...place] },
    ];
    const { revision, entries } = await world.blobs(wanted, { ...options, ao: false });
    assert.deepEqual([revision, entries.map(({ etag }) => etag)], [1, singles.map(({ etag }) => etag)]);
    const held = wanted.map((each, index) => ({ ...each, etag: `W/${entries[index].etag}` }));
    assert.deepEqual((await world.blobs(held, { ...options, ao: false })).entries, []);
    assert.equal((await world.blobs(held)).revision, 2);
    for (const node of [
      [0, 0.5, 0, 0],
      [0, 2 ** 32, 0, 0],
      [65536, 0, 0, 0],
      [0, 0, 0],
    ])
      await assert.rejects(world.blobs([{ kind: "mesh", node }]), RangeError);
  });

  it("is never stale for one who follows the notices", async (context) => {
    const { world } = await create();
    const box = { min: [-32, -32, -32], max: [63, 31, 31] };
    const chunks = [...nodesIn(box)].map(([, ...chunk]) => chunk);
    const read = async (some, rev) => (await world.lights(some, { rev })).entries.map((entry) => entry.levels);
    const held = await read(chunks, 0);
    const commits = [];
    const live = world.live({ ...box, since: 0, light: true, onCommit: (commit) => commits.push(commit) });
    context.after(() => live.close());

    const random = new Random(5);
    const rounds = 30;
    let reads = 0;
    for (let round = 0; round < rounds; round++) {
      // Roofs far above the box, pits, and lights, some of them outside it.
      const min = [random.int(-44, 70), [3000 + round, -6, 0][round % 3], random.int(-44, 40)];
      const max = round % 3 === 2 ? min : [min[0] + 9, min[1] + 5, min[2] + 9];
      const block = ["stone", "air", "voxeld:torch"][round % 3];
      const { revision } = await world.edit({ meta: round, ops: [{ op: "box", min, max, block }] });
      const marker = await world.setVoxel([0, -30, 0], round % 2 ? "dirt" : "sand");
      await eventually(() => live.revision >= marker.revision);
      for (const commit of commits.splice(0).filter((each) => each.revision <= revision)) {
        for (const [index, chunk] of chunks.entries()) {
          if (!touchesLight(commit, chunk)) continue;
          [held[index]] = await read([chunk], commit.revision);
          reads++;
        }
      }
      assert.deepEqual(held, await read(chunks, revision), `at revision ${revision}`);
    }
    assert.ok(reads > rounds / 2 && reads < (rounds * chunks.length) / 2, `${reads} chunks were read again`);
  });

  it("refuses to guess from a commit without a notice", () => {
    assert.throws(() => touchesLight({}, [0, 0, 0]), /light: true/);
  });
});
