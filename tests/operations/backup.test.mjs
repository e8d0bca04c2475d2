// Backups of a running daemon, restoring them, and compacting.
import assert from "node:assert/strict";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { eventually } from "../support/suite.mjs";
import { archivePaths, fillArchive, keyedEdit, readAll } from "./support/archive.mjs";
import { assertYard, commitsAfter, Ledger, replayed, YARD } from "./support/ledger.mjs";
import { fails, scratchFolder, succeeds, withDaemon } from "./support/process.mjs";
import { patience, scaled, seed } from "./support/scale.mjs";

function saved(bytes) {
  const file = join(scratchFolder(), "backup");
  writeFileSync(file, bytes);
  return file;
}

async function restored(backup) {
  const dataDir = join(scratchFolder(), "data");
  await succeeds(["restore", saved(backup), "--data", dataDir]);
  await succeeds(["verify", "--data", dataDir]);
  return { dataDir };
}

describe("a backup", patience, () => {
  it("taken during writes restores to exactly one revision, under a new id", () =>
    withDaemon({}, async ({ api }) => {
      const world = await api.createWorld();
      const ledger = new Ledger(world, seed);
      const backups = [];
      const count = scaled(3, 30);
      const writing = ledger.writeOnSocket(await world.socket(), 8, () => backups.length < count);
      while (backups.length < count) {
        await eventually(() => ledger.acknowledged.size > (backups.at(-1)?.latest ?? 0));
        const earliest = ledger.acknowledged.size;
        backups.push({ earliest, bytes: await api.get("/v1/backup"), latest: await world.revision() });
      }
      await writing;
      const commits = await ledger.audit();

      const ids = new Set([world.info.id]);
      for (const { earliest, bytes, latest } of backups) {
        await withDaemon(await restored(bytes), async ({ api: other }) => {
          const copy = other.world(world.info.name);
          const { id, revision } = await copy.get("");
          assert.ok(revision >= earliest && revision <= latest, `${revision} is not from ${earliest} to ${latest}`);
          assert.deepEqual(await copy.summary(YARD), await world.summary(YARD, revision));
          assert.deepEqual(await commitsAfter(copy, 0), commits.slice(0, revision));
          await assertYard(copy, revision, replayed(commits.slice(0, revision)));
          await other.world(world.info.id).refused("world_not_found", "GET", "");
          assert.equal((await copy.edit([], { meta: 1 })).revision, revision + 1);
          ids.add(id);
        });
      }
      assert.equal(ids.size, count + 1);
    }));

  it("holds forks, pruned history, block types, textures and answers", () =>
    withDaemon({}, async ({ api }) => {
      await fillArchive(api);
      const paths = [...(await archivePaths(api)), "/v1/worlds/twig/blocks"];
      await withDaemon(await restored(await api.get("/v1/backup")), async ({ api: other }) => {
        assert.deepEqual(await readAll(other, paths), await readAll(api, paths));
        assert.deepEqual(await other.ok(...keyedEdit), await api.ok(...keyedEdit));
        assert.equal((await other.get("/v1/worlds/pinned")).parent.id, (await other.get("/v1/worlds/pruned")).id);
      });
    }));

  it("is not restored if it is cut off or damaged, nor over a directory's worlds", () =>
    withDaemon({}, async ({ api, daemon }) => {
      await api.world("main").edit([], { meta: "a mark to find" });
      const backup = await api.get("/v1/backup");
      const damaged = Buffer.from(backup);
      damaged[damaged.indexOf("a mark to find")] ^= 1;
      for (const [cause, bytes] of [
        [/truncated/, backup.subarray(0, backup.length / 2)],
        [/empty/, ""],
        [/checksum/, damaged],
        [/damaged|not a backup/, '{"code":"unauthorized"}'],
      ]) {
        const dataDir = scratchFolder();
        await fails(cause, ["restore", saved(bytes), "--data", dataDir]);
        assert.ok(!existsSync(join(dataDir, "worlds.mdb")));
      }

      await api.world("main").edit([], { meta: "after the backup" });
      await daemon.stop();
      await fails(/already/, ["restore", saved(backup), "--data", daemon.dataDir]);
      await daemon.start();
      assert.equal(await api.world("main").revision(), 2);
    }));
});

describe("compacting", patience, () => {
  it("gives back free pages, and keeps every id and revision", () =>
    withDaemon({}, async ({ api, daemon }) => {
      await fillArchive(api);
      const paths = await archivePaths(api);
      const everything = async () => [
        await readAll(api, paths),
        (await api.get("/v1/worlds")).worlds.map(({ id }) => id),
      ];
      const before = await everything();
      await daemon.stop();
      const fileBytes = () => statSync(join(daemon.dataDir, "worlds.mdb")).size;
      const bytesBefore = fileBytes();
      await succeeds(["compact", "--data", daemon.dataDir]);
      assert.ok(fileBytes() < bytesBefore);
      await succeeds(["verify", "--data", daemon.dataDir]);
      await daemon.start();
      assert.deepEqual(await everything(), before);
    }));
});
