// Running out of room: the cap on the database, a limit on file size, a disk that is really full, and the cap on
// generated chunks.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { boxQuery } from "../support/api.mjs";
import { Random } from "../support/random.mjs";
import { eventually } from "../support/suite.mjs";
import { Ledger } from "./support/ledger.mjs";
import { scratchFolder, succeeds, withDaemon } from "./support/process.mjs";
import { pregenerate } from "./support/samples.mjs";
import { patience, seed, together } from "./support/scale.mjs";

const MEGABYTE = 1 << 20;
const random = new Random(seed);

/** Writes chunks that do not compress until one is refused, then small edits until none fits either. */
async function fillUp(hog, ledger) {
  for (let x = 0, status = 200; status === 200; x += 32) {
    assert.ok(x < 32 * 2000, "the room never ran out");
    const noise = random.fill(new Uint16Array(4 * 32 ** 3), 0, 12);
    ({ status } = await hog.send("PUT", `/region?${boxQuery({ min: [x, 0, 0], max: [x + 31, 31, 127] })}`, noise));
    assert.ok(status === 200 || status === 507, `a write got ${status}`);
  }
  for (let statuses = [200]; statuses.includes(200); ) {
    statuses = await together(4, async () => (await ledger.write()).status);
    assert.ok(
      statuses.every((status) => status === 200 || status === 507),
      `writes got ${statuses}`,
    );
  }
}

async function assertReadsGoOn(api, ledger) {
  await ledger.audit();
  await api.get("/healthz");
  await api.get(`/v1/worlds/main/meshes/${random.int(100, 9999)}/0/0`);
  const socket = await ledger.world.socket();
  await socket.subscribe({ since: ledger.revision - 1 });
  assert.equal((await socket.commitsUntil(ledger.revision)).length, 1);
  socket.close();
}

async function assertWritesResume(ledger) {
  await eventually(async () => (await together(8, () => ledger.write())).every(({ status }) => status === 200));
  await ledger.audit();
}

/** `makeRoom` is the operator's way out, and `afterStart` limits each new process. */
async function surviveFullness({ api, daemon }, makeRoom, afterStart = () => {}) {
  afterStart();
  const [hog, ledger] = [await api.createWorld(), new Ledger(await api.createWorld(), seed)];
  await ledger.write();
  await fillUp(hog, ledger);
  await assertReadsGoOn(api, ledger);
  await daemon.restart();
  afterStart();
  await assertReadsGoOn(api, ledger);
  await fillUp(hog, ledger);

  await hog.ok("DELETE", "");
  await assertWritesResume(ledger);

  await fillUp(await api.createWorld(), ledger);
  await makeRoom();
  await assertWritesResume(ledger);
  await daemon.stop();
  await succeeds(["verify", "--data", daemon.dataDir]);
}

async function withSmallDisk(test, use) {
  const disk = scratchFolder();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=7m", "voxeld-test", disk]).status !== 0) {
    return test.skip("this user may not mount a small disk");
  }
  try {
    await use({ dataDir: join(disk, "data"), ballast: join(disk, "ballast") });
  } finally {
    execFileSync("umount", [disk]);
  }
}

describe(
  "with no room, writes get 507, reads go on, and deleting a world or making room resumes them",
  patience,
  () => {
    it("at the cap on the database", () =>
      withDaemon({ args: ["--database-mb", "2"] }, (running) =>
        surviveFullness(running, () => {
          running.daemon.args = ["--database-mb", "4"];
          return running.daemon.restart();
        }),
      ));

    it("at the process's limit on file size", () =>
      withDaemon({}, (running) => {
        const limit = (bytes) => execFileSync("prlimit", [`--pid=${running.daemon.pid}`, `--fsize=${bytes}:`]);
        return surviveFullness(
          running,
          () => limit("unlimited"),
          () => limit(3 * MEGABYTE + 1000),
        );
      }));

    it("on a full disk", (test) =>
      withSmallDisk(test, ({ dataDir, ballast }) => {
        writeFileSync(ballast, Buffer.alloc(3 * MEGABYTE));
        return withDaemon({ dataDir }, (running) => surviveFullness(running, () => rmSync(ballast)));
      }));
  },
);

describe("a disk without one free page", patience, () => {
  // Each reader takes a slot in LMDB's mapped lock file, whose first page has 62.
  const READERS = 96;

  it(`serves ${READERS} reads at once`, (test) =>
    withSmallDisk(test, ({ dataDir, ballast }) =>
      withDaemon({ dataDir, args: ["--threads", `${READERS}`] }, async ({ api }) => {
        const world = await api.createWorld({ generator: "density" });
        assert.throws(() => writeFileSync(ballast, Buffer.alloc(7 * MEGABYTE)), { code: "ENOSPC" });
        for (const name of ["worlds.mdb-lock", "generated.mdb-lock"]) {
          const { size, blocks } = statSync(join(dataDir, name));
          assert.ok(blocks * 512 >= size, `${name} has holes, which a reader may be the first to touch`);
        }
        await together(READERS, (x) => world.summary({ min: [x * 128, -64, 0], max: [x * 128 + 127, -1, 127] }));
      }),
    ));
});

describe("the cap on generated chunks", patience, () => {
  const options = { args: ["--generated-mb", "1", "--cache-mb", "1"] };
  const caves = { generator: "density", seed: 5 };

  async function finished(api, world, max) {
    const { id } = await api.post("/v1/jobs", pregenerate(world.info.name, max));
    return eventually(async () => {
      const job = await api.get(`/v1/jobs/${id}`);
      return job.state !== "running" && job;
    });
  }

  /** As LMDB's own tool counts them, in whole pages. */
  function generatedBytes({ dataDir }) {
    const report = execFileSync("mdb_stat", ["-n", "-e", "-a", join(dataDir, "generated.mdb")], { encoding: "utf8" });
    const tables = report.slice(report.indexOf("Status of generated"));
    const pages = [...tables.matchAll(/pages: (\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    assert.ok(pages > 0);
    return pages * report.match(/Page size: (\d+)/)[1];
  }

  it("holds however much is explored, and costs no edit", () =>
    withDaemon(options, async ({ api, daemon }) => {
      const world = await api.createWorld(caves);
      const home = { min: [0, -32, 0], max: [63, 31, 63] };
      await world.edit([{ op: "sphere", center: [32, 0, 32], radius: 9, block: "glass" }]);
      const { hash } = await world.summary(home);

      let blobBytes = 0;
      for (let x = 10; blobBytes < 12 * MEGABYTE; x++) {
        const nodes = Array.from({ length: 256 }, (_, index) => [0, x, (index % 4) - 2, index >> 2]);
        blobBytes += (await world.post("/batch", { kind: "chunk", nodes })).length;
      }
      await daemon.stop();
      assert.ok(generatedBytes(daemon) <= MEGABYTE);
      await daemon.start();
      assert.ok((await world.get("")).generated_chunks > 0, `none was kept:\n${daemon.log}`);
      assert.equal((await world.summary(home)).hash, hash);
    }));

  it("fails a job that cannot fit, saying so", () =>
    withDaemon(options, async ({ api }) => {
      const world = await api.createWorld(caves);
      assert.match((await finished(api, world, [1599, 31, 1599])).error, /--generated-mb/);
      assert.equal((await finished(api, world, [127, 31, 127])).state, "done");
    }));
});
