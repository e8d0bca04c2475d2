// A disk that gives errors while it has plenty of room.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { BUSY_DEPTH, Ledger } from "../operations/support/ledger.mjs";
import { readMetrics } from "../operations/support/metrics.mjs";
import { succeeds } from "../operations/support/process.mjs";
import { patience, scaled, seed } from "../operations/support/scale.mjs";
import { exchange } from "../support/exchange.mjs";
import { eventually } from "../support/suite.mjs";
import { withFaults } from "./support/injector.mjs";

async function ledgerWithCommits(api) {
  const ledger = new Ledger(await api.createWorld(), seed);
  for (let count = 0; count < 3; count++) assert.equal((await ledger.write()).status, 200);
  return ledger;
}

function assertBlamesTheDisk({ status, json }) {
  assert.equal(status, 500, json.detail);
  assert.match(json.detail, /disk.*fail/);
  assert.doesNotMatch(json.detail, /room|delete/);
}

async function assertNothingLost(daemon, ledger) {
  await ledger.audit();
  await daemon.stop();
  await succeeds(["verify", "--data", daemon.dataDir]);
  await daemon.start();
  await ledger.audit();
}

describe("a failing disk", patience, () => {
  for (const fault of ["write", "sync"]) {
    it(`that refuses each ${fault} is not called full, and reads go on`, () =>
      withFaults(async ({ api, daemon, faults }) => {
        const ledger = await ledgerWithCommits(api);
        faults.begin(fault);
        assertBlamesTheDisk(await ledger.write());
        await ledger.audit();
        const metrics = await readMetrics(api);
        assert.equal(metrics.voxeld_disk_full, 0);
        assert.ok(metrics.voxeld_disk_failures_total > 0);
        faults.end(fault);
        assert.equal((await ledger.write()).status, 200);
        await assertNothingLost(daemon, ledger);
      }));

    it(`that refuses a ${fault} now and then leaves nothing of the refused edits in a busy world`, () =>
      withFaults(async ({ api, daemon, faults }) => {
        const ledger = new Ledger(await api.createWorld(), seed, { isBusy: true });
        const untilMore = (answered) => {
          const before = answered.size;
          return eventually(() => answered.size > before + BUSY_DEPTH);
        };
        let spellsLeft = scaled(12, 100);
        const writing = ledger.writeOnSocket(await ledger.world.socket(), BUSY_DEPTH, () => spellsLeft > 0);
        for (; spellsLeft > 0; spellsLeft--) {
          await untilMore(ledger.acknowledged);
          faults.begin(fault);
          await untilMore(ledger.refused);
          faults.end(fault);
        }
        await writing;
        await assertNothingLost(daemon, ledger);
      }));
  }

  it("that loses one write of the meta page costs only that write, and the probes tell the truth meanwhile", () =>
    withFaults(async ({ api, daemon, faults }) => {
      const ledger = await ledgerWithCommits(api);
      const statusOf = (path) =>
        exchange("GET", daemon.url + path).then(
          ({ status }) => status,
          () => "no answer",
        );
      faults.begin("meta");
      const refusal = await ledger.write();
      await eventually(async () => {
        const read = () => statusOf(`${ledger.world.prefix}/edits`);
        const [before, ...probes] = [await read(), await statusOf("/healthz"), await statusOf("/readyz")];
        const after = await read();
        assert.ok(before === 200 || after === 200 || !probes.includes(200), `reads give ${after}, probes ${probes}`);
        return [before, after, ...probes].every((status) => status === 200);
      });
      assertBlamesTheDisk(refusal);
      assert.equal((await ledger.write()).status, 200);
      await assertNothingLost(daemon, ledger);
    }));
});
