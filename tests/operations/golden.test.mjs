// The data directories that releases left behind. If this fails, users' worlds would not open: fix the daemon, and never
// the fixture.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertHolds, assertSameExchanges, assertSameReads, fixture, RELEASES, recordOf } from "../support/golden.mjs";
import { fillArchive, readAll } from "./support/archive.mjs";
import { scratchFolder, succeeds, withDaemon } from "./support/process.mjs";
import { patience } from "./support/scale.mjs";

function unpacked(format, ...names) {
  const dataDir = scratchFolder();
  for (const name of names) writeFileSync(join(dataDir, name), fixture(name, format));
  return { dataDir };
}

for (const { format } of RELEASES) {
  const expected = recordOf("expected.json", format);

  async function assertWhole({ api }) {
    assertHolds((await api.get("/v1/worlds")).worlds, expected.worlds, "worlds");
    await assertSameReads(api, expected);
    await assertSameExchanges(api, expected);
  }

  describe(`a data directory of format ${format}`, patience, () => {
    it("opens whole, and takes further edits", async () => {
      const options = unpacked(format, "worlds.mdb", "generated.mdb");
      await withDaemon(options, async ({ api }) => {
        await assertWhole({ api });
        for (const { name, revision } of expected.worlds) {
          assert.equal((await api.world(name).set([1, 1, 1], "iron_ore")).revision, revision + 1);
        }
      });
      await succeeds(["verify", "--data", options.dataDir]);
    });

    it("opens whole without its generated chunks, as the generators still make the same land", () =>
      withDaemon(unpacked(format, "worlds.mdb"), assertWhole));
  });
}

describe("a data directory with the covers of format 1", patience, () => {
  it("looks from afar, once it is rebuilt, as the same edits do today", async () => {
    const [options, expected] = [unpacked(1, "worlds.mdb"), recordOf("expected.json", 1)];
    const paths = expected.worlds.flatMap(({ name, revision, oldest_revision: oldest }) =>
      [oldest, revision].flatMap((rev) =>
        ["0/0/0?lod=3", "-1/-1/-1?lod=3", "0/-1/0?lod=4"].map(
          (node) => `/v1/worlds/${name}/chunks/${node}&format=raw&rev=${rev}`,
        ),
      ),
    );
    const today = await withDaemon({}, async ({ api }) => {
      await fillArchive(api);
      return readAll(api, paths);
    });
    assert.notDeepEqual(await withDaemon(options, ({ api }) => readAll(api, paths)), today);
    await succeeds(["rebuild", "--data", options.dataDir]);
    await succeeds(["verify", "--data", options.dataDir]);
    await withDaemon(options, async ({ api }) => {
      assert.deepEqual(await readAll(api, paths), today);
      const near = Object.keys(expected.reads).filter((path) => !path.includes("lod="));
      assertHolds(
        await readAll(api, near),
        Object.fromEntries(near.map((path) => [path, expected.reads[path]])),
        "GET",
      );
    });
  });
});
