// A data directory that format 1 left behind. If this fails, users' worlds would not open: fix the daemon, and never
// the fixture.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertHolds, fixture } from "../support/golden.mjs";
import { readAll } from "./support/archive.mjs";
import { scratchFolder, succeeds, withDaemon } from "./support/process.mjs";
import { patience } from "./support/scale.mjs";

const expected = JSON.parse(fixture("expected.json"));

function unpacked(...names) {
  const dataDir = scratchFolder();
  for (const name of names) writeFileSync(join(dataDir, name), fixture(name));
  return { dataDir };
}

async function assertWhole({ api }) {
  assertHolds((await api.get("/v1/worlds")).worlds, expected.worlds, "worlds");
  assertHolds(await readAll(api, Object.keys(expected.reads)), expected.reads, "GET");
  assertHolds(await api.ok(...expected.retry.request), expected.retry.receipt, "the retried edit");
  await api.refused("pruned", "GET", "/v1/worlds/pruned/voxels/0/0/0?rev=1");
}

describe("a data directory of format 1", patience, () => {
  it("opens whole, and takes further edits", async () => {
    const options = unpacked("worlds.mdb", "generated.mdb");
    await withDaemon(options, async ({ api }) => {
      await assertWhole({ api });
      for (const { name, revision } of expected.worlds) {
        assert.equal((await api.world(name).set([1, 1, 1], "iron_ore")).revision, revision + 1);
      }
    });
    await succeeds(["verify", "--data", options.dataDir]);
  });

  it("opens whole without its generated chunks, as the generators still make the same land", () =>
    withDaemon(unpacked("worlds.mdb"), assertWhole));
});
