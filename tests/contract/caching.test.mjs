// What lets browsers, proxies and the viewer keep what they have read.
import assert from "node:assert/strict";
import { it } from "node:test";
import { decodeBatch } from "../../web-viewer/client/dist/index.js";
import { LIMIT } from "../support/model.mjs";
import { NODE_LIST, nodeList } from "../support/node-list.mjs";
import { Random } from "../support/random.mjs";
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

  it("answers a node list as the single reads do, whether or not they are cached", async () => {
    const world = await api.createWorld({ generator: "layers" });
    const entries = [
      [1, 0, 0, -1, 0],
      [2, 0, 0, 0, 0],
      [0, 0, 0, 0, 0],
      [1, 3, -1, -1, 2],
      [0, 2, 5, -1, 5],
    ];
    const ask = async (list, options) => decodeBatch(await world.post("/batch", nodeList(list, options), NODE_LIST));
    async function check(revision, options) {
      const [first, second] = [await ask(entries, options), await ask(entries, options)];
      assert.deepEqual([first.kind, first.revision, first.entries.length], ["mixed", revision, entries.length]);
      assert.deepEqual(second, first);
      for (const [index, [kind, lod, ...place]] of entries.entries()) {
        const route = [`chunks/%?lod=${lod}&`, `meshes/%?lod=${lod}&ao=${!options?.flags}&`, "light/%?"][kind];
        const { headers, bytes } = await world.send("GET", `/${route.replace("%", place.join("/"))}rev=${revision}`);
        const blob = first.entries[index].blob;
        assert.deepEqual(first.entries[index], { index, node: [lod, ...place], etag: headers.get("etag"), blob });
        assert.deepEqual(Buffer.from(blob), bytes);
      }
      return entries.map((entry, index) => [...entry, first.entries[index].etag]);
    }
    const held = await check(0);
    await world.set([3, 0, 3], "stone");
    await check(1);
    await check(1, { flags: 1 });
    await check(0, { rev: 0 });
    const changedAt = async (rev) => (await ask(held, { rev })).entries.map(({ index }) => index);
    assert.deepEqual([await changedAt(0), await changedAt(1), await changedAt(1)], [[], [0, 1, 2], [0, 1, 2]]);
  });

  it("answers a node list whole, however long its cached reply", async () => {
    const world = await api.createWorld();
    const random = new Random(1);
    await world.edit(
      Array.from({ length: 300 }, () => ({ op: "set", pos: [0, 0, 0].map(() => random.int(0, 31)), block: 1 })),
    );
    const mesh = await world.get("/meshes/0/0/0");
    for (const count of [10, 200, 1024]) {
      const { entries } = decodeBatch(
        await world.post("/batch", nodeList(Array(count).fill([1, 0, 0, 0, 0])), NODE_LIST),
      );
      assert.equal(entries.filter(({ blob }) => mesh.equals(blob)).length, count);
    }
    assert.ok(200 * mesh.length > 256 << 10);
  });

  it("names what is wrong with a node list", async () => {
    const world = await api.createWorld();
    const edge = [1, 2, LIMIT / 128 - 1, -LIMIT / 128, 0];
    await world.post("/batch", nodeList([edge]), NODE_LIST);
    const changed = (place, value) => nodeList([edge, edge.with(place, value)]);
    for (const [code, list, cause] of [
      ["invalid", Buffer.from('{"kind":"mesh","nodes":[]}'), /version 1/],
      ["invalid", nodeList([]).subarray(0, 15), /16 bytes/],
      ["invalid", nodeList([edge], { count: 2 }), /40 bytes.*64/],
      ["too_large", nodeList([], { count: 1025 }), /1024/],
      ["invalid", nodeList([], { flags: 2 }), /flags/],
      ["invalid", nodeList([], { rev: -2 }), /rev/],
      ["revision_not_found", nodeList([], { rev: 1 }), /1/],
      ["invalid", changed(0, 3), /nodes\[1\].*kind/],
      ["invalid", changed(0, 2), /nodes\[1\].*level 0/],
      ["invalid", changed(1, 8), /nodes\[1\].*level/],
      ["invalid", changed(2, edge[2] + 1), /nodes\[1\].*coordinates/],
      ["invalid", changed(3, edge[3] - 1), /nodes\[1\].*coordinates/],
    ]) {
      assert.match((await world.refused(code, "POST", "/batch", list, NODE_LIST)).detail, cause);
    }
  });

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
