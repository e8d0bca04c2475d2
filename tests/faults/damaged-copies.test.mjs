// Bits flipped and pages zeroed in LMDB's files, aimed at each kind of part in turn.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Findings } from "../operations/support/findings.mjs";
import { patience, scaled, seed, together } from "../operations/support/scale.mjs";
import { Random } from "../support/random.mjs";
import { aimAt, tryDamagedCopy } from "./support/damaged-copy.mjs";
import { makeSpecimen } from "./support/specimen.mjs";

const KINDS = ["page", "page header", "leaf key", "child pointer", "value", "node header"];
KINDS.push("branch key", "meta page", "node offset", "overflow pointer", "overflow value");

const specimen = await makeSpecimen();

describe("a damaged copy", patience, () => {
  for (const [file, count, claim] of [
    ["worlds.mdb", scaled(6, 800), "misleads nobody, crashes nothing, and can be salvaged"],
    ["generated.mdb", scaled(2, 200), "changes no answer"],
  ]) {
    it(`of ${file} ${claim}`, async (test) => {
      const random = new Random(seed);
      const waiting = Array.from({ length: count }, (_, index) =>
        aimAt(specimen, file, KINDS[index % KINDS.length], random),
      );
      const findings = new Findings();
      await together(3, async () => {
        while (waiting.length > 0) await tryDamagedCopy(specimen, waiting.shift(), findings);
      });
      findings.conclude(test, `Damaged copies of ${file}`);
    });
  }
});

describe("the rig for damaged copies", patience, () => {
  const nothing = { name: "no damage", file: "worlds.mdb", part: { kind: "value" }, apply() {} };

  it("finds only the one answer that it was told wrongly, in an intact copy", async () => {
    const [read, ...rest] = specimen.reads;
    const findings = new Findings();
    await tryDamagedCopy({ ...specimen, reads: [{ ...read, content: "" }, ...rest] }, nothing, findings);
    assert.deepEqual(findings.faults, [`wrong reads: no damage: ${read.what}`]);
  });
});
