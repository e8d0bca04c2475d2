// What long work leaves to others: turns, pages and memory. `make bench ONLY=fairness` has the times.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { daemonSuite, eventually } from "../support/suite.mjs";
import {
  begin,
  createWetWorld,
  holdTurn,
  LONG_RAYS,
  lineOps,
  untilInProgress,
  untilMetric,
} from "./support/long-work.mjs";
import { readMetrics } from "./support/metrics.mjs";
import { peakMegabytes, residentMegabytes, withDaemon } from "./support/process.mjs";
import { patience, together } from "./support/scale.mjs";

/** None may have been answered yet. */
async function abandon(api, connections) {
  assert.deepEqual(connections.map(({ received }) => received).filter(Boolean), []);
  for (const connection of connections) connection.resetAndDestroy();
  await untilInProgress(api, 0);
}

await daemonSuite(
  "long work",
  ({ api, daemon }) => {
    it("in every slot for reads holds up no small read, resume or readiness check", async () => {
      const [wet, other] = [await createWetWorld(api), await api.createWorld()];
      await other.set([0, 0, 0], "sand");
      const body = JSON.parse(LONG_RAYS);
      const rays = (count) =>
        begin(daemon, "POST", `${wet.prefix}/raycasts`, { ...body, rays: body.rays.slice(-count) });
      const bulky = await together(2, () => rays(20_000));
      await untilInProgress(api, 2);
      const queued = await together(40, () => rays(3000));
      await untilMetric(api, 'queue_length{lane="bulk"}', (length) => length > 0);

      assert.equal(await other.blockAt([0, 0, 0]), "sand");
      await api.get("/readyz");
      const socket = await other.socket();
      await socket.subscribe({ since: 0 });
      assert.equal((await socket.commitsUntil(1)).length, 1);
      for (const connection of queued) connection.resetAndDestroy();
      await abandon(api, bulky);
    });

    it("in four worlds, with block changes behind it, holds up no edit or block change in another", async () => {
      const [other, ...busy] = await together(5, () => api.createWorld());
      const holders = await Promise.all(busy.map(holdTurn));
      let answered = 0;
      const changes = together(20, (index) => busy[0].post("/blocks", { name: `t${index}` }).then(() => answered++));
      await untilInProgress(api, 20);

      await other.post("/blocks", { name: "brick" });
      await other.set([0, 0, 0], "brick");
      await other.fork();
      assert.equal(answered, 0);
      for (const holder of holders) holder.close();
      await changes;
    });

    it("does not keep the commits beside it from reusing pages", async () => {
      const [commits, bytesEach] = [200, 8192];
      const wet = await createWetWorld(api);
      const read = await begin(daemon, "POST", `${wet.prefix}/raycasts`, LONG_RAYS);
      const { voxeld_nodes_generated_total: generated, voxeld_cache_hits_total: hits } = await readMetrics(api);
      await eventually(async () => {
        const now = await readMetrics(api);
        return now.voxeld_nodes_generated_total > generated || now.voxeld_cache_hits_total > hits;
      });
      const before = (await readMetrics(api)).voxeld_database_file_bytes;
      for (let x = 0; x < commits; x++) await Promise.all([wet.set([x, 99, 0], "sand"), sleep(4)]);
      const grown = (await readMetrics(api)).voxeld_database_file_bytes - before;
      await abandon(api, [read]);
      assert.ok(grown < commits * bytesEach, `each commit added ${grown / commits} bytes`);
    });

    it("that copies a texture does not overwrite one that is uploaded meanwhile", async () => {
      const [source, world] = await together(2, () => api.createWorld());
      const [copied, uploaded] = [4, 8].map((width) => PNG.sync.write(new PNG({ width, height: 4 })));
      await source.post("/blocks", { name: "marble", textures: { all: "veins" } });
      await source.ok("PUT", "/textures/veins", copied);
      await source.set([0, 0, 0], "marble");
      const copy = { op: "copy", min: [0, 0, 0], max: [0, 0, 0], to: [5, 0, 0], source: { world: source.info.name } };
      const editing = world.edit([copy, ...lineOps(2)]);
      await untilInProgress(api, 1);
      await sleep(50);
      await Promise.all([editing, world.ok("PUT", "/textures/veins", uploaded)]);
      assert.equal(await world.blockAt([5, 0, 0]), "marble");
      assert.deepEqual(await world.get("/textures/veins"), uploaded);
    });
  },
  { args: ["--threads", "1"] },
);

describe("resident memory", patience, () => {
  const CACHE_MB = 64;
  it("returns to under 1.5 times the cache after large requests", () =>
    withDaemon({ args: ["--cache-mb", `${CACHE_MB}`] }, async ({ api, daemon }) => {
      const main = api.world("main");
      await main.summary({ min: [0, -200, 0], max: [511, 55, 511] });
      await main.edit([{ op: "copy", min: [0, -100, 0], max: [383, 27, 383], to: [5000, -300, 5000] }]);
      await main.edit(Array.from({ length: 40_000 }, (_, x) => ({ op: "set", pos: [x % 200, 99, x >> 8], block: 1 })));
      await main.get("/changes?from=0&to=2&runs=false");
      assert.ok(peakMegabytes(daemon) > 2 * CACHE_MB, "the requests were not large");
      await eventually(() => residentMegabytes(daemon) < 1.5 * CACHE_MB);
    }));
});
