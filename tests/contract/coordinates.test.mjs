// Where voxels lie: rounding down, the ends of the range, chunk borders, and what a restart keeps.
import assert from "node:assert/strict";
import { it } from "node:test";
import { idsOf } from "../support/api.mjs";
import { assertSameIds, boxAt, byCoordinates, ID, LIMIT, voxelsIn } from "../support/model.mjs";
import { facesOf } from "../support/quads.mjs";
import { daemonSuite } from "../support/suite.mjs";

/** A voxel coordinate, its chunk, and its place in that chunk. */
const TABLE = [
  [-33, -2, 31],
  [-32, -1, 0],
  [-1, -1, 31],
  [0, 0, 0],
  [31, 0, 31],
  [32, 1, 0],
  [-LIMIT, -(2 ** 31), 0],
  [LIMIT - 1, 2 ** 31 - 1, 31],
];

const onAxis = (axis, value, others) => [0, 1, 2].map((other) => (other === axis ? value : others));

await daemonSuite("coordinates", ({ api, daemon }) => {
  for (const [axis, name] of ["x", "y", "z"].entries()) {
    it(`rounds ${name} down in reads, meshes and diffs`, async () => {
      for (const [coordinate, chunkCoordinate, localCoordinate] of TABLE) {
        const [pos, chunk, local] = [
          onAxis(axis, coordinate, 5),
          onAxis(axis, chunkCoordinate, 0),
          onAxis(axis, localCoordinate, 5),
        ];
        const index = 1024 * local[0] + 32 * local[1] + local[2];
        const world = await api.createWorld();
        const socket = await world.socket();
        await socket.subscribe({ min: pos, max: pos });

        assert.deepEqual((await world.set(pos, "wood")).chunks, [chunk]);
        assert.equal(await world.blockAt(pos), "wood");
        assert.deepEqual([...(await world.ids({ min: pos, max: pos }))], [ID.wood]);
        const cells = idsOf(await world.get(`/chunks/${chunk.join("/")}?format=raw`));
        assertSameIds(cells, new Uint16Array(32768).fill(ID.wood, index, index + 1), `chunk of ${pos}`);

        const { quads } = await world.get(`/meshes/${chunk.join("/")}?format=json`);
        assert.deepEqual(
          facesOf(quads),
          ["+x", "+y", "+z", "-x", "-y", "-z"].map((face) => `${local} ${face} ${ID.wood}`),
        );

        const change = [{ chunk, runs: [[index, 1, ID.wood]] }];
        assert.deepEqual((await socket.commitsUntil(1))[0].chunks, change);
        assert.deepEqual((await world.get("/changes?from=0")).chunks, change);
        socket.close();
      }
    });

    it(`refuses ${name} one past the range, and does not wrap`, async () => {
      const world = await api.createWorld();
      for (const past of [LIMIT, -LIMIT - 1]) {
        const pos = onAxis(axis, past, 0);
        await world.refused("invalid", "GET", `/voxels/${pos.join("/")}`);
        await world.refused("invalid", "PUT", `/voxels/${pos.join("/")}`, { block: "stone" });
        await world.refused("invalid", "GET", `/region?min=${pos}&max=${pos}`);
        await world.refused("invalid", "POST", "/edits", { ops: [{ op: "set", pos, block: "stone" }] });
        await world.refused("invalid", "POST", "/edits", { ops: [{ op: "box", min: pos, max: pos, block: "stone" }] });
        await world.refused("invalid", "POST", "/raycasts", {
          rays: [{ origin: pos.map((value) => value + 0.5), direction: [1, 1, 1] }],
        });
      }
      for (const lod of [0, 3, 7]) {
        const count = 2 ** (31 - lod);
        for (const route of ["chunks", "meshes"]) {
          const path = (value) => `/${route}/${onAxis(axis, value, 0).join("/")}?lod=${lod}`;
          for (const value of [-count, count - 1]) await world.get(path(value));
          for (const value of [-count - 1, count, 2 ** 32, "18446744073709551616"])
            await world.refused("invalid", "GET", path(value));
        }
        await world.refused("invalid", "POST", "/batch", { kind: "mesh", nodes: [[lod, ...onAxis(axis, count, 0)]] });
      }
      assert.equal(await world.revision(), 0);
    });
  }

  it("cuts a shape off at the end of the range", async () => {
    const world = await api.createWorld();
    const center = [LIMIT - 0.5, -LIMIT + 0.5, 0.5];
    // The centre, and four of its six neighbours.
    assert.equal((await world.edit([{ op: "sphere", center, radius: 1, block: "stone" }])).changed, 5);
    assert.equal(await world.blockAt([-LIMIT, -LIMIT, 0]), "air");
    assert.equal(await world.blockAt([LIMIT - 1, LIMIT - 1, 0]), "air");
  });

  it("refreshes all eight meshes around (31,31,31), and no others", async () => {
    const world = await api.createWorld();
    const corners = [...voxelsIn(boxAt([0, 0, 0], [2, 2, 2]))];
    // In each of the seven other chunks, a block that the corner voxel hides a face of, or shades.
    const around = corners
      .slice(1)
      .map((chunk) => ({ op: "set", pos: chunk.map((value) => 31 + value), block: "stone" }));
    const around27 = [...voxelsIn(boxAt([-1, -1, -1], [3, 3, 3]))];
    const meshes = (of, query = "") =>
      Promise.all(around27.map((chunk) => of.get(`/meshes/${chunk.join("/")}?format=json${query}`)));

    for (const op of around) {
      const { revision } = await world.edit([{ op: "box", min: [31, 31, 31], max: [32, 32, 32], block: "air" }, op]);
      const before = await meshes(world);
      const socket = await world.socket();
      await socket.subscribe();
      await world.set([31, 31, 31], "stone");
      const [{ stale }] = await socket.commitsUntil(revision + 1);
      assert.deepEqual(
        stale.sort(byCoordinates),
        corners.map((chunk) => [0, ...chunk]),
      );

      const after = await meshes(world);
      const neverRead = await api.createWorld();
      await neverRead.edit([op, { op: "set", pos: [31, 31, 31], block: "stone" }]);
      assert.deepEqual(after, await meshes(neverRead));
      const changed = around27.filter((_, index) => JSON.stringify(before[index]) !== JSON.stringify(after[index]));
      assert.deepEqual(changed, [[0, 0, 0], op.pos.map((value) => value - 31)]);
      assert.deepEqual(await meshes(world, `&rev=${revision}`), before);
      socket.close();
    }
  });

  it("lists only its own mesh as stale for a voxel inside a chunk", async () => {
    const world = await api.createWorld();
    await world.set([-20, 7, 40], "stone");
    assert.deepEqual((await world.get("/changes?from=0&lods=0")).stale, [[0, -1, 0, 1]]);
  });

  it("leaves the other 32,767 voxels of a chunk never read as generated", async () => {
    const [edited, twin] = await Promise.all([1, 2].map(() => api.createWorld({ generator: "terrain", seed: 11 })));
    const column = { min: [7000, -1000, -7000], max: [7000, 1000, -7000] };
    const top = (await twin.get(`/heightmap?min=${column.min}&max=${column.max}&ignore=water`)).heights[0][0];
    const chunk = [7000, top - 1, -7000].map((value) => Math.floor(value / 32));
    await edited.set(
      chunk.map((value) => value * 32 + 3),
      "glass",
    );

    const path = `/chunks/${chunk.join("/")}?format=raw`;
    const expected = idsOf(await twin.get(path));
    assert.ok(new Set(expected).size > 1, "the chunk should be a mixed one");
    assertSameIds(idsOf(await edited.get(`${path}&rev=0`)), expected);
    expected[3 * 1024 + 3 * 32 + 3] = ID.glass;
    assertSameIds(idsOf(await edited.get(path)), expected);
  });

  for (const how of ["stop", "kill"]) {
    it(`has every acknowledged write after a ${how} and a restart`, async () => {
      const world = await api.createWorld({ generator: "terrain", blocks: [{ name: "brick" }] });
      const box = boxAt([-20, -20, -20], [40, 40, 40]);
      await world.post("/blocks", { name: "tile", color: "#123456" });
      await world.edit([{ op: "sphere", center: [0, 0, 0], radius: 9, block: "brick" }], { actor: "ana", meta: [1] });
      const state = () =>
        Promise.all([world.summary(box), world.summary(box, 0), world.get("/blocks"), world.get("/edits")]);
      const before = await state();
      const receipts = await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((x) => world.set([x, 2000, 0], "tile")));
      await daemon[how]();
      await daemon.restart();

      assert.equal((await world.get("")).id, world.info.id);
      assert.equal(await world.revision(), 9);
      for (const [x, { revision }] of receipts.entries())
        assert.equal(await world.blockAt([x, 2000, 0], revision), "tile");
      const after = await state();
      assert.deepEqual(
        [after[0].hash, after[1], after[2], after[3].commits[0]],
        [before[0].hash, before[1], before[2], before[3].commits[0]],
      );
    });
  }
});
