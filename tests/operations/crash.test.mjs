// The daemon is ended in the middle of concurrent edits. SIGKILL leaves the kernel's cache alone, so these tests show
// that commits are atomic and are answered only once written; tests/faults has the loss of power.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../support/random.mjs";
import { eventually } from "../support/suite.mjs";
import { Findings } from "./support/findings.mjs";
import { BUSY_DEPTH, Ledger } from "./support/ledger.mjs";
import { succeeds, withDaemon } from "./support/process.mjs";
import { patience, scaled, seed, together } from "./support/scale.mjs";

/** Writes to each world in both ways, calls `end` in mid-flow, and gives the edits whose connections broke. */
async function interrupt(ledgers, random, end) {
  const unanswered = [];
  const writeUntilCutOff = async (ledger) => {
    for (let status = 200; status === 200; ) {
      const edit = ledger.nextEdit();
      status = (await ledger.write(edit))?.status;
      if (!status) unanswered.push({ ledger, edit });
    }
  };
  const before = ledgers.map(({ acknowledged }) => acknowledged.size);
  const sockets = await Promise.all(ledgers.map(({ world }) => world.socket()));
  const writers = ledgers.flatMap((ledger, index) => [
    ledger.writeOnSocket(sockets[index], ledger.isBusy ? BUSY_DEPTH : 4),
    together(3, () => writeUntilCutOff(ledger)),
  ]);
  await eventually(() => ledgers.every(({ acknowledged }, index) => acknowledged.size > before[index]));
  await sleep(random.int(0, 40));
  await end();
  await Promise.all(writers);
  return unanswered;
}

function openLedgers(api, random) {
  const first = random.int(1, 99_999);
  return together(3, async (index) => new Ledger(await api.createWorld(), first + index, { isBusy: index === 2 }));
}

function killRepeatedly(random, findings) {
  return withDaemon({}, async ({ api, daemon }) => {
    const ledgers = await openLedgers(api, random);
    for (let round = 0; round < 8; round++) {
      const unanswered = await interrupt(ledgers, random, () => daemon.kill());
      findings.count("trials");
      await succeeds(["verify", "--data", daemon.dataDir]);
      await daemon.start();
      // Whether or not it got through the first time, a retry under the same key leaves it there once.
      for (const { ledger, edit } of unanswered) assert.equal((await ledger.write(edit))?.status, 200);
      for (const ledger of ledgers) await ledger.audit();
    }
    assert.ok(ledgers.every(({ refused }) => refused.size === 0));
    for (const { revision } of ledgers) findings.count("commits", revision);
  });
}

describe("a daemon that is ended during edits", patience, () => {
  it("has every acknowledged commit after SIGKILL, and no half of any", async (test) => {
    const findings = new Findings();
    // Verifying takes as long as the history is, so a soak goes through many directories.
    for (let index = 0; index < scaled(1, 250); index++) {
      await findings.attempt(`directory ${index}`, () => killRepeatedly(new Random(seed + index), findings));
    }
    findings.conclude(test, "Kills");
  });

  it("answers every edit that it applies before SIGTERM stops it", () =>
    withDaemon({}, async ({ api, daemon }) => {
      const random = new Random(seed);
      const ledgers = await openLedgers(api, random);
      for (let round = 0; round < scaled(5, 100); round++) {
        await interrupt(ledgers, random, () => daemon.stop());
        await daemon.start();
        for (const ledger of ledgers) {
          const unanswered = (await ledger.audit()).filter(({ meta }) => !ledger.acknowledged.has(meta.serial));
          assert.deepEqual(
            unanswered.map(({ revision }) => revision),
            [],
          );
        }
      }
    }));
});
