// What lets browsers, proxies and the viewer keep what they have read.
import assert from "node:assert/strict";
import { it } from "node:test";
import { decodeBatch } from "../../web-viewer/client/dist/index.js";
import { daemonSuite } from "../support/suite.mjs";

await daemonSuite("caching", ({ api }) => {
  it("is immutable only for block ids asked for by world id and revision", async () => {
    const byName = await api.createWorld({ generator: "layers" });
    const byId = api.world(byName.info.id);
    const control = async (world, path) => (await world.send("GET", path)).headers.get("cache-control");
    for (const path of ["/chunks/0/0/0?", "/meshes/0/0/0?", "/region?min=0,0,0&max=1,1,1&"]) {
      assert.match(await control(byId, `${path}rev=0`), /immutable/);
      assert.equal(await control(byId, path.slice(0, -1)), "no-cache");
      assert.equal(await control(byName, `${path}rev=0`), "no-cache");
    }
    assert.equal(await control(byId, "/map/0/0/0.png?rev=0"), "no-cache");
  });

  it("changes an ETag with the content, not with the revision", async () => {
    const world = await api.createWorld({ generator: "layers" });
    const read = async () => (await world.send("GET", "/meshes/0/-1/0")).headers;
    const first = await read();
    await world.set([500, 0, 0], "stone");
    const unrelated = await read();
    assert.equal(unrelated.get("etag"), first.get("etag"));
    assert.deepEqual([unrelated.get("voxel-revision"), unrelated.get("voxel-world")], ["1", world.info.id]);
    await world.set([5, -1, 5], "air");
    assert.notEqual((await read()).get("etag"), first.get("etag"));
    await world.set([5, -1, 5], "grass");
    assert.equal((await read()).get("etag"), first.get("etag"));
  });

  for (const [kind, route] of Object.entries({ mesh: "meshes", chunk: "chunks" })) {
    it(`gives a batch of ${route} as the single reads do, without those the caller has`, async () => {
      const world = await api.createWorld({ generator: "layers" });
      const nodes = [
        [0, 0, -1, 0],
        [0, -3, -1, 2],
        [2, 5, -1, 5],
        [0, 0, 9, 0],
      ];
      const { entries } = decodeBatch(await world.post("/batch", { kind, nodes }));
      assert.deepEqual(
        entries.map(({ node }) => node),
        nodes,
      );
      for (const { node, etag, blob } of entries) {
        const single = await world.send("GET", `/${route}/${node.slice(1).join("/")}?lod=${node[0]}`);
        assert.deepEqual([etag, Buffer.from(blob)], [single.headers.get("etag"), single.bytes]);
      }

      await world.set([-80, -1, 70], "sand");
      const etags = entries.map(({ etag }, index) => (index === 3 ? null : etag));
      const again = decodeBatch(await world.post("/batch", { kind, nodes, etags }));
      assert.deepEqual([again.revision, again.entries.map(({ index }) => index)], [1, [1, 3]]);
      const earlier = decodeBatch(await world.post("/batch", { kind, nodes, etags, rev: 0 }));
      assert.deepEqual([earlier.revision, earlier.entries.map(({ index }) => index)], [0, [3]]);
    });
  }

  it("serves nothing of a deleted world to a new one of its name", async () => {
    const old = await api.createWorld({ name: "arena" });
    await old.set([0, 0, 0], "stone");
    assert.equal((await old.get("/meshes/0/0/0?format=json&rev=1")).quads.length, 6);
    await old.ok("DELETE", "");
    const fresh = await api.createWorld({ name: "arena" });
    await fresh.set([99, 0, 0], "stone");
    assert.equal((await fresh.get("/meshes/0/0/0?format=json&rev=1")).quads.length, 0);
    await api.world(old.info.id).refused("world_not_found", "GET", "/meshes/0/0/0?rev=1");
  });
});
