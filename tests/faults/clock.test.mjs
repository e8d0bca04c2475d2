// A time of day that is wrong for a while.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { readMetrics } from "../operations/support/metrics.mjs";
import { succeeds } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { eventually, prune } from "../support/suite.mjs";
import { withFaults } from "./support/injector.mjs";

const DAY_SECONDS = 86_400;

const commit = (world) => world.edit([], { meta: "a note" });
const secondsAhead = async (api) => (await readMetrics(api)).voxeld_clock_ahead_seconds;

/** Worlds are pruned in turn, so when one has been pruned twice, all the others have had their turn. */
async function awaitPruning(api) {
  for (let pass = 0; pass < 2; pass++) {
    await commit(api.world("main"));
    await commit(api.world("main"));
    await prune(api.world("main"), 1);
  }
}

describe("a clock that is a year ahead", patience, () => {
  it("prunes nothing early, is warned of, and is undone by reset-clock", () =>
    withFaults(async ({ api, daemon, faults }) => {
      const world = await api.createWorld({ retention: { max_age_seconds: 7 * DAY_SECONDS } });
      const commitAndKeepAll = async (when) => {
        await commit(world);
        await awaitPruning(api);
        assert.equal((await world.get("")).oldest_revision, 0, `history was pruned ${when}`);
      };
      for (let count = 0; count < 3; count++) await commit(world);
      const { commits: early } = await world.get("/edits");
      assert.equal(await secondsAhead(api), 0);
      assert.doesNotMatch(daemon.log, /clock/);

      faults.shiftClock(365 * DAY_SECONDS);
      await commitAndKeepAll("after the jump");
      assert.match(daemon.log, /warning .*clock/);
      assert.ok((await secondsAhead(api)) > 364 * DAY_SECONDS);
      await daemon.restart();
      await commitAndKeepAll("after a restart");
      await daemon.stop();
      faults.end("clock");
      daemon.log = "";
      await daemon.start();
      await commitAndKeepAll("once the clock was right");
      assert.match(daemon.log, /warning .*clock/);
      assert.ok((await secondsAhead(api)) > 364 * DAY_SECONDS);

      await daemon.stop();
      await succeeds(["reset-clock", "--data", daemon.dataDir]);
      await succeeds(["verify", "--data", daemon.dataDir]);
      await daemon.start();
      const before = Date.now();
      await commitAndKeepAll("after reset-clock");
      const { commits } = await world.get("/edits");
      const times = commits.map(({ time }) => Date.parse(time));
      assert.deepEqual(commits.slice(0, 3), early);
      assert.deepEqual(times, times.toSorted());
      assert.ok(times.at(-1) >= before && times.at(-1) <= Date.now(), "a new commit has not the true time");
      assert.equal(await secondsAhead(api), 0);

      await world.ok("PATCH", "", { retention: { max_age_seconds: 1 } });
      await eventually(async () => (await world.get("")).oldest_revision === commits.length);
    }));

  it("prunes nothing early if the daemon starts with it", () =>
    withFaults(async ({ api, daemon, faults }) => {
      const world = await api.createWorld({ retention: { max_age_seconds: 7 * DAY_SECONDS } });
      for (let count = 0; count < 3; count++) await commit(world);
      // The time is first stored by the pass that finds a retention by age.
      await awaitPruning(api);
      await daemon.stop();
      faults.shiftClock(365 * DAY_SECONDS);
      await daemon.start();
      await commit(world);
      await awaitPruning(api);
      assert.equal((await world.get("")).oldest_revision, 0);
      assert.match(daemon.log, /warning .*clock/);
    }));
});
