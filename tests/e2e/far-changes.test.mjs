// The viewer's land, kept up by a socket that tells of far commits only roughly, against land that is loaded afresh.
import assert from "node:assert/strict";
import { it } from "node:test";
import WebSocket from "ws";
import { boxAt, voxelsIn } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite, eventually } from "../support/suite.mjs";
import { importSources } from "./sources.mjs";

globalThis.WebSocket ??= WebSocket;
const { Client, EVERY_VOXEL, LAND_SUBSCRIPTION, LandStream, NearbyVoxels, RecentCommits } =
  await importSources("land/index.ts");

const BUDGET = { detail: 1, nodes: 1000, quads: 4_000_000 };

function watchLand(world, commits, revision) {
  const land = { stream: new LandStream(world, commits, EVERY_VOXEL, revision, BUDGET) };
  land.stream.published.listen((snapshot) => Object.assign(land, { snapshot }));
  land.stream.look([10, 20, 10], [0, 0, -1]);
  land.at = (wanted) =>
    eventually(() => land.snapshot?.isComplete && land.snapshot.revision === wanted && land.snapshot);
  return land;
}

const quadsByNode = ({ loaded }) => new Map(loaded.map(({ node, quads }) => [node.join(), quads.words]));

await daemonSuite("the viewer's far changes", ({ api, daemon }) => {
  it("leave no mesh stale, with few commits heard and no question asked", async () => {
    const { info } = await api.createWorld();
    const paths = [];
    const record = (url, init) => paths.push(url) && fetch(url, init);
    const world = new Client(daemon.url, { fetch: record }).world(info.id);
    const [commits, heard, random] = [new RecentCommits(), [], new Random(3)];
    await world.edit({ ops: [{ op: "box", min: [-40, 0, -40], max: [40, 3, 40], block: "stone" }] });
    const land = watchLand(world, commits, 1);
    const note = (revision, far, commit) => {
      commits.note(revision, far, commit);
      if (commit) heard.push(revision);
      land.stream.follow(revision);
    };
    const live = world.live({
      ...LAND_SUBSCRIPTION,
      ...(await land.at(1)).near,
      onSubscribed: (subscribed) => commits.begin(subscribed),
      onCommit: (commit) => note(commit.revision, commit.far, commit),
      onProgress: note,
    });
    try {
      await eventually(() => live.revision === 1);
      for (let revision = 2; revision <= 20; revision++) {
        const center = revision % 9 === 0 ? [revision, 9, 0] : [random.int(2500, 6000), 0, random.int(-3000, 3000)];
        await world.edit({ ops: [{ op: "sphere", center, radius: center[1] ? 3 : 70, block: "sand" }] });
      }
      const kept = quadsByNode(await land.at(20));
      assert.deepEqual(heard, [9, 18]);
      assert.ok(!paths.some((path) => path.includes("/changes")));
      const fresh = quadsByNode(await watchLand(world, new RecentCommits(), 20).at(20));
      const far = [...fresh].filter(([node, words]) => kept.has(node) && node.startsWith("7,") && words.length > 0);
      assert.ok(far.length >= 4);
      for (const [node, words] of fresh) if (kept.has(node)) assert.deepEqual(kept.get(node), words, node);
    } finally {
      live.close();
    }
  });

  it("keep the nearby voxels right, with no request after a small commit", async (context) => {
    const { info } = await api.createWorld();
    let requests = 0;
    const counted = new Client(daemon.url, { fetch: (url, init) => ++requests && fetch(url, init) }).world(info.id);
    const world = new Client(daemon.url).world(info.id);
    const [commits, box] = [new RecentCommits(), boxAt([-4, -4, -4], [8, 8, 8])];
    const voxels = new NearbyVoxels(counted, commits);
    const live = world.live({
      ...LAND_SUBSCRIPTION,
      ...boxAt([-128, -128, -128], [256, 256, 256]),
      onSubscribed: (subscribed) => commits.begin(subscribed),
      onCommit: (commit) => commits.note(commit.revision, commit.far, commit),
    });
    context.after(() => live.close());
    async function requestsToReach(rev) {
      const [before, { region }] = [requests, await world.region(box, { rev })];
      await eventually(() => live.revision >= rev);
      voxels.want([box], rev);
      if (voxels.isFetching) await new Promise((done) => voxels.changed.listen(done));
      assert.deepEqual(
        [...voxelsIn(box)].map((pos) => voxels.blockAt(pos)),
        [...region.ids],
      );
      return requests - before;
    }
    const fill = (min, side, block) => world.edit({ ops: [{ op: "box", ...boxAt(min, [side, side, side]), block }] });

    assert.equal(await requestsToReach(0), 1);
    await fill([-2, -2, -2], 4, "sand");
    await fill([-1, -3, 0], 3, "dirt");
    await fill([60, 0, 0], 20, "dirt");
    await fill([0, 0, 0], 1, "air");
    assert.deepEqual([await requestsToReach(1), await requestsToReach(4)], [0, 0]);
    // The cells that it first fetched, and holds no more.
    assert.equal(await requestsToReach(0), 1);
    await fill([-3, -3, -3], 7, "stone");
    assert.deepEqual([await requestsToReach(2), await requestsToReach(5)], [0, 1]);
  });
});
