// Power cuts. A shim records a run, and the files are then built as a cut at some point could have left them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Findings } from "../operations/support/findings.mjs";
import { scratchFolder } from "../operations/support/process.mjs";
import { patience, scaled, seed } from "../operations/support/scale.mjs";
import { Random } from "../support/random.mjs";
import { ALL_KEPT, ALL_LOST, buildAfterCut, randomFate } from "./support/disk.mjs";
import { assertSurvived, recordStory } from "./support/story.mjs";

const first = await recordStory(seed);
const disk = join(scratchFolder(), "disk");

function build(story, events, fate) {
  rmSync(disk, { recursive: true, force: true });
  buildAfterCut(story.inode, events, fate, disk);
}

/** Cuts the power after `cut` events, on a disk that takes no notice of those of the kind `ignored`. */
function survive(story, { home, allowed }, cut, fate, ignored) {
  const events = story.events.slice(0, cut).filter(({ kind }) => kind !== ignored);
  build(story, events, fate);
  return assertSurvived(story, join(disk, home), allowed(cut));
}

describe("a power cut", patience, () => {
  it("loses nothing that was acknowledged, and leaves a directory that verifies and serves", async (test) => {
    const findings = new Findings();
    for (let round = 0; round < scaled(1, 10); round++) {
      const story = round === 0 ? first : await recordStory(seed + round);
      const random = new Random(seed + round);
      for (let index = 0; index < scaled(12, 100); index++) {
        findings.count("trials");
        const chapter = story.chapters[index % story.chapters.length];
        const isAtEnd = index < story.chapters.length;
        const cut = isAtEnd ? chapter.end : random.int(chapter.start + 1, chapter.end);
        await findings.attempt(`${chapter.name}, after ${story.events[cut - 1].kind}`, () =>
          survive(story, chapter, cut, isAtEnd ? ALL_LOST : randomFate(random)),
        );
      }
    }
    findings.conclude(test, "Power cuts");
  });
});

describe("the rig for power cuts", patience, () => {
  it("records every change to the files", () => {
    build(first, first.events, ALL_KEPT);
    // LMDB changes its lock files through a mapping, and sets them up afresh when it opens them.
    assert.equal(execFileSync("diff", ["-r", "-x", "*-lock", first.root, disk], { encoding: "utf8" }), "");
  });

  for (const [ignored, name, cause] of [
    ["sync-file", "editing", /verify.*damaged/s],
    ["sync-last-write", "editing", /is lost/],
    ["sync-folder", "creating", /is lost/],
  ]) {
    it(`fails on a disk where ${ignored} does nothing`, () => {
      const chapter = first.chapters.find((each) => each.name === name);
      return assert.rejects(survive(first, chapter, chapter.end, ALL_LOST, ignored), cause);
    });
  }
});
