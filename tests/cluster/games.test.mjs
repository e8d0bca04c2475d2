// Data, zones, batches and presence through followers.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { succeeds } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { holding, SECRET, sign } from "../operations/support/tokens.mjs";
import { assertHolds } from "../support/golden.mjs";
import { row, show, Watcher } from "../support/presence.mjs";
import { statusOf, untilCaughtUp, untilPublished, untilStatus } from "./support/nodes.mjs";
import { assertSameReply } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";

const CHEST = [2, 5, 0];
const PLOT = { min: [0, 0, 0], max: [9, 9, 9] };
const writing = (data, rest) => ({ ops: [{ op: "data", pos: CHEST, data }], ...rest });
const player = (node, sub) => holding(node.api.world("main"), sign({ sub, scope: "write" }));

async function startThree(scene, settings) {
  const broker = await scene.broker(settings);
  const primary = await scene.primary(broker, { secret: SECRET });
  const followers = await Promise.all([0, 1].map(() => scene.follower(broker, primary, { secret: SECRET })));
  return { broker, primary, followers };
}

describe("a game on followers", { ...patience, concurrency: true }, () => {
  scenario("has the primary's data, zones and spawn, also once one is promoted", async (scene) => {
    const { primary, followers } = await startThree(scene);
    const [near, far] = followers.map(({ api }) => api.world("main"));
    const socket = await far.socket();
    await socket.subscribe(PLOT);
    await near.ok("PATCH", "", { spawn: [1, 2, 3] });
    const zone = await near.ok("PUT", "/zones/plot", { ...PLOT, writers: ["ana"] });
    assert.deepEqual(await near.get("/zones/plot"), zone);
    assert.deepEqual((await far.get("/data")).items, []);

    const expect = [{ pos: CHEST, data_revision: 1 }];
    const edits = [writing(10), writing(9, { expect, idempotency_key: "take" }), writing(8, { expect })];
    const { results } = await player(followers[0], "ana").post("/edits/batch", { edits });
    assertHolds(results, [{ revision: 1 }, { revision: 2 }, { status: 409, conflict: { data_revision: 2 } }]);
    assertHolds(await near.get("/voxels/2/5/0"), { data: 9, data_revision: 2 });
    const retried = await player(followers[1], "ana").post("/edits/batch", { edits: [edits[1]] });
    assertHolds(retried.results, [{ revision: 2 }]);
    const ben = await player(followers[1], "ben").socket();
    ben.send({ type: "edit", ...writing(0) });
    assert.deepEqual((await ben.expect("error")).conflict, { zone: "plot", pos: CHEST, op: 0 });
    await far.post("/edits", writing(null, { as: "ana" }));
    const told = (await socket.commitsUntil(3)).map(({ actor, data }) => [actor, data]);
    assert.deepEqual(
      told,
      [10, 9, null].map((data) => ["ana", [{ pos: CHEST, data }]]),
    );
    await untilCaughtUp(primary, ...followers);
    for (const path of ["/data?rev=1", "/data", "/zones", "/edits", "/changes?from=2"])
      await assertSameReply([primary, ...followers], `/v1/worlds/main${path}`);

    await primary.stop();
    await succeeds(["promote", "--url", followers[0].url], { VOXELD_TOKEN: sign() });
    await untilStatus(followers[0], ({ role, ready }) => role === "primary" && ready);
    await player(followers[0], "ben").refused("forbidden", "POST", "/edits", writing(0));
    assert.deepEqual((await near.get("")).spawn, [1, 2, 3]);
    assert.equal((await near.get("/voxels/2/5/0?rev=2")).data, 9);
  });

  scenario("shows everyone on every daemon, outside the journal, and forgets those of one that dies", async (scene) => {
    const { broker, primary, followers } = await startThree(scene, { max_payload: 32768 });
    const nodes = [primary, ...followers];
    await untilPublished(primary);
    const stored = async () => (await broker.stream((await statusOf(primary)).stream)).state.last_seq;
    const before = await stored();
    const watchers = await Promise.all(nodes.map(({ api }) => Watcher.open(api.world("main"), PLOT)));
    const sockets = await Promise.all(nodes.map((node, index) => player(node, `player ${index}`).socket()));
    const allSee = (check) => Promise.all(watchers.map((watcher) => watcher.until(check)));
    for (const [index, socket] of sockets.entries()) await show(socket, row(1, index));
    const seen = await allSee(({ length }) => length === 3);
    for (const movers of seen) {
      movers.sort((a, b) => a.state - b.state);
      assertHolds(movers, [{ actor: "player 0" }, { actor: "player 1" }, { actor: "player 2" }]);
      assert.deepEqual(movers, seen[0]);
    }
    await show(sockets[1], row(1, "moved"));
    await allSee((movers) => movers.some(({ state }) => state === "moved"));
    sockets[0].close();
    await allSee(({ length }) => length === 2);

    // Together they pass the broker's max_payload.
    const herds = await Promise.all([0, 1, 2].map(() => player(followers[0], "herder").socket()));
    await Promise.all(herds.map((socket) => show(socket, row(20, "x".repeat(1000)))));
    await allSee(({ length }) => length === 32);
    assert.equal(await stored(), before);
    await followers[0].kill();
    for (const index of [0, 2]) assert.equal((await watchers[index].untilKeys("m0"))[0].actor, "player 2");
  });
});
