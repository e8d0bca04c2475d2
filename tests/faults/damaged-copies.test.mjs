// Bits flipped and pages zeroed in LMDB's files, aimed at each kind of part in turn.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Findings } from "../operations/support/findings.mjs";
import { patience, scaled, seed, together } from "../operations/support/scale.mjs";
import { Random } from "../support/random.mjs";
import { aimAt, tryDamagedCopy } from "./support/damaged-copy.mjs";
import { makeSpecimen } from "./support/specimen.mjs";

const KINDS = ["leaf key", "value", "node header", "page", "page header", "child pointer"];
KINDS.push("branch key", "meta page", "node offset", "overflow pointer", "overflow value");

const specimen = await makeSpecimen();

describe("a damaged copy", patience, () => {
  for (const [file, count, claim] of [
    ["worlds.mdb", scaled(3, 800), "misleads nobody, crashes nothing, and can be salvaged"],
    ["generated.mdb", scaled(1, 200), "changes no answer"],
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

  const { parts } = specimen.files["worlds.mdb"];
  /** Children come before their parents, so this is the leaf, or the pointer to it, with the last row of a world. */
  const lastOf = (kind, table, world) => {
    const key = parts.findLast((part) => part.kind === "leaf key" && part.table === table && part.keys[0][0] === world);
    return parts.find((part) => part.kind === kind && part.keys.includes(key.keys[0]));
  };
  const [MINE, TWIG, PRUNED, PIT, KEEP] = [0x82, 0x84, 0x85, 0x88, 0x89];
  const flip = (bytes, { at }) => bytes.writeUInt8(bytes[at] ^ 1, at);
  const pitsPointer = lastOf("child pointer", "versions", PIT);
  const keepsPointer = lastOf("child pointer", "blocks", KEEP);
  for (const [name, part, change] of [
    [
      "whose free list would have edits written far past its end",
      parts.find(({ kind, table }) => kind === "page header" && table === "(free list)"),
      (bytes, { at }) => bytes.writeUInt8(2, at + 5),
    ],
    [
      "that has lost the block types which only a fork's voxels tell of",
      lastOf("page", "blocks", PRUNED),
      (bytes, { at, size }) => bytes.fill(0, at, at + size),
    ],
    [
      "that has lost a type which a fork inherits",
      parts.find(({ kind, table, keys }) => kind === "value" && table === "blocks" && keys[0][0] === PRUNED),
      flip,
    ],
    ["that has lost a type as it was when a fork inherited it", lastOf("value", "former_blocks", KEEP), flip],
    ["that has lost the record of a merge", lastOf("value", "merges", KEEP), flip],
    ["that has lost a tag", lastOf("value", "tags", KEEP), flip],
    [
      "that has lost the name of a table of format 2",
      parts.find(({ kind, table, keys }) => kind === "leaf key" && table === "(tables)" && `${keys[0]}` === "tags"),
      (bytes, { at }) => bytes.write("3", at + 3),
    ],
    [
      "in which another world's sound page hides a world's block types",
      lastOf("child pointer", "blocks", MINE),
      (bytes, { at, size }) => bytes.copy(bytes, at, keepsPointer.at, keepsPointer.at + size),
    ],
    [
      "in which one table points into another",
      lastOf("child pointer", "blocks", PRUNED),
      (bytes, { at, size }) => bytes.copy(bytes, at, pitsPointer.at, pitsPointer.at + size),
    ],
    [
      "in which a page's header hides its last row",
      lastOf("page header", "textures", TWIG),
      (bytes, { at }) => bytes.writeUInt16LE(bytes.readUInt16LE(at + 12) - 2, at + 12),
    ],
  ]) {
    it(`${name} crashes nothing, and salvage tells what it costs`, async () => {
      const findings = new Findings();
      const damage = { name, file: "worlds.mdb", part, apply: (bytes) => change(bytes, part) };
      await tryDamagedCopy(specimen, damage, findings);
      assert.deepEqual(findings.faults, []);
      assert.equal(findings.counts.harmless, undefined);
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
