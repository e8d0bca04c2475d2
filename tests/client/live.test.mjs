// The client's socket against the real daemon, through a link that fails.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Client } from "../../web-viewer/client/dist/index.js";
import { boxAt } from "../support/model.mjs";
import { startProxy } from "../support/proxy.mjs";
import { daemonSuite, eventually, prune } from "../support/suite.mjs";

const set = (x) => ({ ops: [{ op: "set", pos: [x, 0, 0], block: "stone" }] });

await daemonSuite("the client's socket", ({ api, daemon }) => {
  /** A new world, and a socket on it through a proxy. What the socket hands over is noted in `heard`. */
  async function watch(context, options) {
    const world = await api.createWorld();
    const proxy = await startProxy(daemon);
    const heard = { commits: [], subscribed: [], states: [], errors: [], resyncs: [] };
    const live = new Client(proxy.url).world(world.info.name).live({
      onCommit: ({ revision }) => heard.commits.push(revision),
      onSubscribed: (subscribed) => heard.subscribed.push(subscribed),
      onState: (state) => heard.states.push(state),
      onError: (error) => heard.errors.push(error.code),
      onResync: (resync) => heard.resyncs.push(resync),
      ...options,
    });
    context.after(() => {
      live.close();
      proxy.close();
    });
    await eventually(() => live.revision === 0);
    return { world, proxy, live, heard };
  }

  it("hands over just the changed types if asked to, and all of them after a cut that hid a change", async (context) => {
    const told = [];
    const { world, proxy, live } = await watch(context, {
      blocks: "changed",
      onBlocks: (blocks) => told.push(["all", blocks.at(-1).name]),
      onBlocksChanged: (blocks) => told.push(["changed", ...blocks.map(({ name }) => name)]),
    });
    await world.post("/blocks", { name: "brick" });
    await world.post("/edits", set(1));
    await eventually(() => live.revision === 1);
    proxy.refusing = true;
    proxy.cut();
    await world.post("/blocks", { name: "tile" });
    proxy.refusing = false;
    await eventually(() => told.length === 2);
    await world.ok("PATCH", "/blocks/sand", { color: "#010203" });
    await eventually(() => told.length === 3);
    assert.deepEqual(told, [
      ["changed", "brick"],
      ["all", "tile"],
      ["changed", "sand"],
    ]);
  });

  for (const encoding of ["json", "binary"]) {
    it(`hears each commit once over a cut and a restart, in ${encoding}`, async (context) => {
      const { world, proxy, live, heard } = await watch(context, { encoding });
      assert.deepEqual(await live.edit(set(1)), {
        revision: 1,
        changed: 1,
        removed: { air: 1 },
        placed: { stone: 1 },
        chunks: [[0, 0, 0]],
      });
      proxy.refusing = true;
      proxy.cut();
      await world.post("/edits", set(2));
      await daemon.restart();
      await world.post("/edits", set(3));
      proxy.refusing = false;
      await eventually(() => live.revision === 3);
      await world.fill(boxAt([0, 0, 0], [200, 60, 60]), "sand");
      await eventually(() => live.revision === 4);
      assert.deepEqual(
        [heard.commits, heard.states],
        [
          [1, 2, 3, 4],
          ["open", "reconnecting", "open"],
        ],
      );
    });
  }

  it("notices a link that has gone silent", async (context) => {
    const { world, proxy, heard } = await watch(context, { heartbeatMs: 150 });
    proxy.stall();
    await world.post("/edits", set(1));
    await eventually(() => heard.commits.length === 1);
  });

  it("makes an edit once when its receipt is lost", async (context) => {
    const { world, proxy, live } = await watch(context);
    let lost = 0;
    proxy.loseReply = (text) => text.includes('"receipt"') && lost++ === 0;
    assert.equal((await live.edit({ ops: [], meta: "once" })).revision, 1);
    assert.deepEqual([await world.revision(), lost], [1, 2]);
  });

  it("rejects a refused or oversized edit, and carries on", async (context) => {
    const { live } = await watch(context);
    const conflict = { pos: [0, 0, 0], block: "air", expected: "sand" };
    await assert.rejects(live.edit({ ...set(0), expect: [{ pos: [0, 0, 0], block: "sand" }] }), {
      code: "expectation_failed",
      conflict,
    });
    await assert.rejects(live.edit({ ops: Array(30_000).fill(set(0).ops[0]) }), { code: "too_large" });
    assert.equal((await live.edit(set(0))).revision, 1);
  });

  it("moves its box, and says from which revision", async (context) => {
    const [near, far] = [0, 100].map((x) => boxAt([x, 0, 0], [10, 1, 1]));
    const { world, live, heard } = await watch(context, near);
    for (const x of [1, 101]) await world.post("/edits", set(x));
    live.move(far);
    await eventually(() => heard.subscribed.length === 2);
    for (const x of [2, 102]) await world.post("/edits", set(x));
    await eventually(() => live.revision === 4);
    assert.deepEqual(heard.commits, [1, 4]);
    assert.deepEqual(heard.subscribed[1], { worldId: world.info.id, revision: 2, box: far });
  });

  it("passes on a resync when what it missed is pruned", async (context) => {
    const { world, proxy, live, heard } = await watch(context);
    proxy.refusing = true;
    proxy.cut();
    for (const x of [1, 2, 3]) await world.post("/edits", set(x));
    await prune(world, 1);
    proxy.refusing = false;
    await eventually(() => heard.resyncs.length === 1);
    live.subscribe({ since: heard.resyncs[0].revision });
    await world.post("/edits", set(4));
    await eventually(() => live.revision === 4);
    assert.deepEqual(heard.commits, [4]);
  });

  it("closes for good when its world is deleted or never was", async (context) => {
    const { world, live, heard } = await watch(context);
    await world.ok("DELETE", "");
    await eventually(() => live.state === "closed");
    assert.deepEqual(heard.errors, ["world_not_found"]);
    const error = await new Promise((onError) => new Client(daemon.url).world("nowhere").live({ onError }));
    assert.equal(error.code, "world_not_found");
  });
});
