// What a client can do from version 1.1.0 on.
import assert from "node:assert/strict";
import { it } from "node:test";
import { texture } from "../../operations/support/samples.mjs";
import { assertHolds } from "../../support/golden.mjs";
import { eventually } from "../../support/suite.mjs";

const BOX = { min: [0, 0, 0], max: [3, 3, 3] };
const SPOT = [1, 0, 1];

/** `create(name)` makes a flat world, and `library` is the released client's module. */
export function defineTestsSince110({ api, client, create }, library) {
  it("decodes shaped meshes, light and hits to what the plain formats say", async () => {
    const [world, plain] = [await create("shaped"), api.world("shaped")];
    const stairs = (await client.library()).find(({ shape }) => shape === "stairs");
    await world.setVoxel(SPOT, library.stateName(stairs.name, { facing: "east" }));
    await world.setVoxel([3, 0, 1], "voxeld:torch");
    const [{ mesh }, types] = [await world.mesh([0, 0, 0]), await world.blocks()];
    const quads = Array.from({ length: mesh.quads.length / 2 }, (_, quad) => library.quadAt(mesh, quad));
    assertHolds((await plain.get("/meshes/0/0/0?format=json")).quads, quads, "quads");
    const top = quads.find(({ face, pos }) => face === "+y" && pos[0] === 1);
    assert.equal(library.expandQuad(top, types[top.block]).length, 2);

    const raw = await plain.get("/light/0/0/0?format=raw");
    for (const { levels } of [await world.light([0, 0, 0]), ...(await world.lights([[0, 0, 0]])).entries])
      assert.ok(raw.equals(levels));
    assert.deepEqual(library.unpackLight(raw[library.cellIndex([3, 1, 1])]), { sky: 15, block: 13 });
    const hits = await world.packedRaycasts(Float64Array.of(1.25, 4, 1.5, 0, -1, 0, 9));
    assertHolds(hits.at(0), { voxel: SPOT, block: top.block, normal: [0, 1, 0], distance: 3.5 }, "the hit");
  });

  it("follows data and movers, and keeps to zones", async (test) => {
    const world = await create("game");
    const replica = await world.replica({ ...BOX, presence: true });
    test.after(() => replica.close());
    const zone = await world.putZone("plot", { ...BOX, writers: ["ana"] });
    assert.deepEqual([await world.zones(), await world.zone("plot")], [[zone], zone]);
    const ops = [{ op: "set", pos: SPOT, block: "planks", data: { spice: 1 } }];
    const [refusal, receipt] = await world.editBatch(["ben", "ana"].map((as) => ({ as, ops })));
    assert.deepEqual([refusal.conflict.zone, receipt.data_changed], ["plot", 1]);
    await world.deleteZone("plot");
    await replica.reached((await world.setData(SPOT, 2)).revision);
    const item = { pos: SPOT, data: 2, data_revision: 2 };
    assertHolds([replica.dataAt(SPOT), ...(await world.data()).items], [item, item], "the data");
    replica.show([{ key: "me", pos: [1, 2, 3] }]);
    assertHolds(await eventually(() => [...replica.present.values()][0]), { key: "me", pos: [1, 2, 3] }, "the mover");
  });

  it("merges, tags, and makes land from a picture and a picture of land", async () => {
    const { id } = await client.addHeightmap(texture);
    await client.createWorld({ name: "relief", generator: "heightmap", params: { heightmap: id, low: 7 } });
    const world = client.world("relief");
    await client.world((await world.fork({ name: "draft" })).id).setVoxel([1, 7, 1], "sand");
    assertHolds(
      await world.merge({ source: { world: "draft" } }),
      { removed: { grass: 1 }, conflicts: 0 },
      "the merge",
    );
    await world.putTag("first", { rev: 0 });
    assert.deepEqual([await world.tags(), await world.revisionAt({ tag: "first" })], [[await world.tag("first")], 0]);
    await world.deleteTag("first");
    assert.equal(Buffer.from((await world.picture({ ...BOX, width: 32 })).bytes).toString("latin1", 1, 4), "PNG");
  });
}
