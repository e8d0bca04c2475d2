// The viewer's undo and its reading of the log, against the real daemon but without a browser.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { importSources } from "./sources.mjs";

const {
  Client,
  CommitLog,
  ConnectionError,
  NearbyVoxels,
  PAGE,
  RecentCommits,
  siteOf,
  takeBack,
  UndoStack,
  VoxeldError,
} = await importSources(
  "building/take_back.ts",
  "building/undo_stack.ts",
  "history/commit_log.ts",
  "history/commit_site.ts",
  "land/nearby_voxels.ts",
  "land/recent_commits.ts",
);

function memory() {
  let kept;
  return {
    read: () => kept,
    write(text) {
      kept = text;
    },
  };
}

describe("the viewer's history", () => {
  let daemon;
  let worldCount = 0;
  before(async () => {
    daemon = await startDaemon();
  });
  after(() => daemon.close());

  async function emptyWorld() {
    const client = new Client(daemon.url);
    return client.world((await client.createWorld({ name: `world-${++worldCount}`, generator: "empty" })).id);
  }

  /** Someone who builds and undoes as the viewer does. */
  function builder(world, actor, stored = memory()) {
    const stack = new UndoStack(stored);
    return {
      stack,
      fill: async (min, max, block) =>
        stack.record((await world.edit({ ops: [{ op: "box", min, max, block }], actor })).revision),
      step: (direction) => stack.step(direction, (revision) => takeBack(world, revision, { actor, label: direction })),
    };
  }

  const HERE = [0, 0, 0];
  const blockHere = async (world) => (await world.voxel(HERE)).block;

  it("undoes and redoes a commit of data alone, and spares data that another has written since", async () => {
    const world = await emptyWorld();
    const ana = builder(world, "ana");
    const voxels = [HERE, [1, 0, 0]];
    const write = (data, actor) => world.edit({ actor, ops: voxels.map((pos) => ({ op: "data", pos, data })) });
    const read = async () => (await world.data()).items.map(({ data }) => data);
    await ana.fill(...voxels, "planks");
    await write("old", "ben");
    const { revision } = await write("new", "ana");
    ana.stack.record(revision);
    await ana.step("undo");
    assert.deepEqual(await read(), ["old", "old"]);
    await ana.step("redo");
    assert.deepEqual(await read(), ["new", "new"]);

    for (const data of ["ben's", "new"]) await world.setData(HERE, data, { actor: "ben" });
    assert.deepEqual([(await ana.step("undo")).skipped, await read()], [1, ["new", "old"]]);
    const [commit] = (await world.commits({ after: revision - 1 })).commits;
    assert.deepEqual(await siteOf(world, commit, HERE), { min: voxels[0], max: voxels[1] });
  });

  it("undoes and redoes one's own edits of a voxel in order, also after a reload", async () => {
    const [world, stored] = [await emptyWorld(), memory()];
    for (const block of ["planks", "air", "planks", "sand"])
      await builder(world, "ana", stored).fill(HERE, HERE, block);
    const seen = [];
    for (const direction of [
      "undo",
      "undo",
      "undo",
      "undo",
      "undo",
      "redo",
      "redo",
      "undo",
      "redo",
      "redo",
      "redo",
      "redo",
    ]) {
      await builder(world, "ana", stored).step(direction);
      seen.push(await blockHere(world));
    }
    assert.equal(seen.join(" "), "planks air planks air air planks air planks air planks sand sand");
  });

  it("forgets what could be redone at the next edit", async () => {
    const ana = builder(await emptyWorld(), "ana");
    await ana.fill(HERE, HERE, "sand");
    await ana.step("undo");
    assert(ana.stack.can("redo"));
    await ana.fill(HERE, HERE, "stone");
    assert(!ana.stack.can("redo"));
  });

  it("leaves another's block that equals the one it replaced", async () => {
    const world = await emptyWorld();
    const [ana, ben] = [builder(world, "ana"), builder(world, "ben")];
    await ana.fill(HERE, HERE, "planks");
    for (const block of ["air", "planks"]) await ben.fill(HERE, HERE, block);
    const { changed, skipped } = await ana.step("undo");
    assert.deepEqual([changed, skipped, await blockHere(world)], [0, 1, "planks"]);
    assert(!ana.stack.can("undo") && !ana.stack.can("redo"));
  });

  it("restores exactly the rest of an edit across chunks, and redoes that", async () => {
    const world = await emptyWorld();
    const box = { min: [-3, -2, -40], max: [2, 2, 40] };
    const cells = async () => (await world.region(box)).region.ids;
    const [ana, ben] = [builder(world, "ana"), builder(world, "ben")];
    const bensWork = async () => {
      for (const block of ["air", "planks"]) await ben.fill([-1, 0, -33], [0, 0, 5], block);
      await ben.fill([2, 2, 30], [2, 2, 31], "glass");
    };
    await ben.fill([-3, -2, -20], [2, 0, 20], "stone");
    await ana.fill(box.min, box.max, "planks");
    await bensWork();
    const built = await cells();

    assert.equal((await ana.step("undo")).skipped, 2 * 39 + 2);
    const undone = await cells();
    await ana.step("redo");
    assert.deepEqual(await cells(), built);

    await ben.fill(box.min, box.max, "air");
    await ben.fill([-3, -2, -20], [2, 0, 20], "stone");
    await bensWork();
    assert.deepEqual(undone, await cells(), "it is as if only ben had built");
  });

  it("keeps a step that may yet succeed, and drops one that never can", async () => {
    const stack = new UndoStack(memory());
    stack.record(1);
    await assert.rejects(stack.step("undo", () => Promise.reject(new ConnectionError())));
    assert(stack.can("undo"));
    await assert.rejects(stack.step("undo", () => Promise.reject(new VoxeldError({ code: "pruned" }))));
    assert(!stack.can("undo"));
  });

  it("reads a long log from the middle to both ends, filtered or not, and survives a failed read", async () => {
    const world = await emptyWorld();
    const count = 12 * PAGE;
    await Promise.all(
      Array.from({ length: 20 }, async (_, lane) => {
        for (let x = lane; x < count; x += 20)
          await world.setVoxel([x, 0, 0], "sand", { actor: x % 97 ? "ana" : "ben" });
      }),
    );
    const revisionsOf = (commits) => commits.map(({ revision }) => revision);
    for (const filter of [{}, { actor: "ben" }, { min: [100, 0, 0], max: [220, 0, 0] }]) {
      const all = revisionsOf((await world.commits({ ...filter, limit: 1000 })).commits);
      const log = new CommitLog(world, filter, count);
      const assertWhole = () =>
        assert.deepEqual(
          revisionsOf(log.commits),
          all.filter((each) => each > log.after && each <= log.until),
        );
      await log.readAround(150, 0, count);
      assert.deepEqual(
        [log.before(150), log.beyond(150)],
        [all.findLast((each) => each < 150), all.find((each) => each > 150)],
      );
      world.commits = () => Promise.reject(new ConnectionError());
      await assert.rejects(log.readOlder(-1));
      await assert.rejects(log.readNewer(count + 1));
      delete world.commits;
      assertWhole();
      for (; log.until < count; assertWhole()) await log.readNewer(count);
      for (; log.after > 0; assertWhole()) await log.readOlder(0);
      assert.equal(log.commits.length, Math.min(all.length, 10 * PAGE));
    }
  });

  it("finds the near end of a wide commit, and the whole of a dense one", async () => {
    const world = await emptyWorld();
    await world.edit({ ops: [-9000, 9000].map((x) => ({ op: "set", pos: [x, 3, 7], block: "sand" })) });
    const floor = { min: [0, 0, 0], max: [199, 0, 199] };
    await world.edit({ ops: [{ op: "box", ...floor, block: "stone" }] });
    const [wide, dense] = (await world.commits()).commits;
    assert.deepEqual(await siteOf(world, wide, [100, 0, 0]), { min: [9000, 3, 7], max: [9000, 3, 7] });
    assert.deepEqual(await siteOf(world, dense, HERE), floor);
  });

  it("does not offer a walker the voxels of a place that changed while it was away", async () => {
    const world = await emptyWorld();
    const voxels = new NearbyVoxels(world, new RecentCommits());
    const here = [{ min: HERE, max: HERE }];
    voxels.want(here, 0);
    await new Promise((arrived) => voxels.changed.listen(arrived));
    voxels.want([], 0);
    assert.equal(voxels.blockAt(HERE), 0);
    voxels.want([], (await world.setVoxel(HERE, "sand")).revision);
    assert.equal(voxels.blockAt(HERE), undefined);
  });
});
