// One trial: a copy of the specimen is damaged in one place, and then verified, served, edited and salvaged.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readMetrics } from "../../operations/support/metrics.mjs";
import { scratchFolder, succeeds, voxeld, withDaemon } from "../../operations/support/process.mjs";
import { eventually } from "../../support/suite.mjs";
import { ask, worldsNear, worldsOn } from "./specimen.mjs";

/** Each read checks these. Damage of other kinds can hide entries from reads, until the background check finds it. */
const CHECKED_BY_READS = ["leaf key", "branch key", "value", "overflow value"];
const copies = scratchFolder();

/** A whole page is zeroed, and any other part has one bit flipped. Each table is as likely as any other. */
export function aimAt(specimen, file, kind, random) {
  const parts = specimen.files[file].parts.filter((part) => part.kind === kind);
  const table = random.pick([...new Set(parts.map(({ table }) => table))]);
  const part = random.pick(parts.filter((each) => each.table === table)) ?? assert.fail(`${file} has no ${kind}`);
  const [byte, bit] = [random.int(0, part.size - 1), random.int(0, 7)];
  const where = kind === "page" ? "zeroed" : `byte ${byte}, bit ${bit}`;
  return {
    file,
    part,
    name: `${file}, ${table}, ${kind} at ${part.at} (${part.keys[0]?.toString("hex")}), ${where}`,
    apply(bytes) {
      if (kind === "page") bytes.fill(0, part.at, part.at + part.size);
      else bytes[part.at + byte] ^= 1 << bit;
    },
  };
}

async function withCopy(specimen, damage, use) {
  const dataDir = mkdtempSync(join(copies, "copy-"));
  for (const [name, file] of Object.entries(specimen.files)) {
    const bytes = Buffer.from(file.bytes);
    if (name === damage.file) damage.apply(bytes);
    writeFileSync(join(dataDir, name), bytes);
  }
  try {
    return await use(dataDir);
  } finally {
    rmSync(dataDir, { recursive: true });
  }
}

const EDIT = { ops: [{ op: "box", min: [-2, -2, -2], max: [1, 1, 1], block: "snow" }] };

/** What daemons do with one damaged directory. */
class Observation {
  wrong = [];
  lost = [];
  refusals = [];
  misleading = [];
  unserved = new Set();
  edited = [];

  #refused(what, status, { code, detail }) {
    // To deny that something is there is a wrong answer, and no refusal.
    const list = code === "damaged" ? this.refusals : status === 404 || status === 410 ? this.wrong : this.misleading;
    list.push(`${what}: ${status} ${detail}`);
  }

  async read({ url }, reads) {
    for (const read of reads) {
      const { status, content, problem } = await ask(url, read);
      if (problem) {
        this.#refused(read.what, status, problem);
        if (problem.code === "damaged") this.unserved.add(read.world);
      } else if (content !== read.content) this.wrong.push(read.what);
    }
  }

  async awaitBackgroundCheck(api, daemon) {
    const metrics = await eventually(async () => {
      const now = await readMetrics(api);
      return (now.voxeld_scrub_passes_total !== 0 || now.voxeld_damaged === 1) && now;
    });
    this.isReported = metrics.voxeld_damaged === 1;
    const { json: readiness } = await api.send("GET", "/readyz");
    assert.equal(readiness.code, this.isReported ? "damaged" : undefined, "/readyz and /metrics disagree");
    if (this.isReported) await eventually(() => /damaged/.test(daemon.log));
  }

  async edit(api, { name, revision }) {
    const { status, json } = await api.world(name).send("POST", "/edits", EDIT);
    if (status !== 200) this.#refused(`an edit of ${name}`, status, json);
    else if (json.revision !== revision + 1) this.wrong.push(`the revision of an edit of ${name}`);
    else this.edited.push(name);
  }

  async readEdit(api, name) {
    const { status, json } = await api.world(name).send("GET", "/voxels/1/1/1");
    if (status !== 200) this.#refused(`the edit of ${name}`, status, json);
    else if (json.block !== "snow") this.lost.push(name);
  }
}

async function serve({ worlds, reads }, dataDir) {
  const seen = new Observation();
  try {
    await withDaemon({ dataDir }, async ({ api, daemon }) => {
      await seen.read(api, reads);
      await seen.awaitBackgroundCheck(api, daemon);
      seen.backup = await api.send("GET", "/v1/backup");
      for (const world of worlds) await seen.edit(api, world);
      // A write may spread damage, as by taking a page for free that is not, and the cache would hide that.
      await daemon.restart();
      const newest = reads.filter(({ isOfNewest }) => isOfNewest);
      await seen.read(api, newest);
      for (const name of seen.edited) await seen.readEdit(api, name);
    });
  } catch (error) {
    if (/ended with SIG/.test(error.message)) seen.crash = error.message;
    else if (/ended with 1\b/.test(error.message)) seen.exit = error.message;
    else throw error;
  }
  return seen;
}

async function assertBackupIsHonest({ status, json, bytes }, dataDir) {
  if (status !== 200) return assert.equal(json.code, "damaged", json.detail);
  writeFileSync(join(dataDir, "backup"), bytes);
  await succeeds(["restore", join(dataDir, "backup"), "--data", join(dataDir, "restored")]);
}

/** What a salvaged world lacks. Up to its newest revision, its voxels must be as they were, unless the
 * damage lies under all of the history that it keeps, so that it has no sound revision to go back to. */
async function lossesOf(api, { reads }, intact, hasNoSoundRevision) {
  const { status, json } = await api.world(intact.name).send("GET", "");
  if (status === 404) return ["everything"];
  const { revision, oldest_revision: oldest } = json;
  const losses = revision === intact.revision && oldest === intact.oldest_revision ? [] : ["revisions"];
  for (const read of reads.filter(({ world }) => world === intact.name)) {
    if (read.rev > revision || read.rev < oldest + (read.path.startsWith("/edits") ? 1 : 0)) continue;
    const { content, problem } = await ask(api.url, read);
    if (content === read.content) continue;
    // Meshes and the log's names follow the block types.
    const mayDiffer = read.rev === undefined || (!read.isOfVoxels && losses.includes("/blocks"));
    assert.ok(
      mayDiffer || (hasNoSoundRevision && !problem),
      `after salvage, ${read.what} has ${problem?.detail ?? "other voxels"}`,
    );
    losses.push(read.isOfVoxels ? "voxels" : read.path);
  }
  return losses;
}

/** Gives the outcome. */
async function salvage(specimen, damage, dataDir) {
  const atRisk = new Set(worldsOn(damage.part));
  const before = readFileSync(join(dataDir, "worlds.mdb"));
  const { code, stdout, stderr } = await voxeld(["salvage", "--data", dataDir]);
  const report = stdout + stderr;
  const isHopeless = code === 1 && /no world can be read/.test(report) && atRisk.size === specimen.worlds.length;
  assert.ok(code === 0 || isHopeless, `salvage ended with ${code}: ${report}`);
  const kept = readFileSync(join(dataDir, isHopeless ? "worlds.mdb" : "damaged.mdb"));
  assert.ok(kept.equals(before), "salvage did not keep the old file as it was");
  if (isHopeless) return "beyond salvage";
  // No read shows these records.
  if (damage.part.table === "merges" && damage.part.kind === "value") assert.match(report, /record of merges is lost/);

  await succeeds(["verify", "--data", dataDir]);
  return withDaemon({ dataDir }, async ({ api }) => {
    const all = [];
    for (const world of specimen.worlds) {
      const isWarned = world.oldest_revision > 0 && report.includes(`"${world.name}" may have lost edits from before`);
      const losses = await lossesOf(api, specimen, world, isWarned);
      if (losses.length === 0) continue;
      all.push(...losses);
      assert.ok(atRisk.has(world.name), `salvage lost ${losses} of the sound world ${world.name}:\n${report}`);
      const telling = losses[0] === "everything" ? "lost whole" : `"${world.name}"|very last write`;
      assert.match(report, new RegExp(telling), `salvage does not tell that ${world.name} lost ${losses}:\n${report}`);
    }
    if (all.includes("voxels")) return "salvaged with other voxels and a warning";
    return all.length > 0 ? "salvaged with a loss" : "salvaged whole";
  });
}

async function judgeServing(specimen, damage, dataDir, findings) {
  const fault = (kind, detail) => findings.fault(kind, `${damage.name}: ${detail}`);
  const verdict = await voxeld(["verify", "--data", dataDir]);
  if (verdict.code !== 0 && verdict.code !== 1) fault("crashes", `verify ended with ${verdict.code}`);
  const isDamaged = verdict.code !== 0;
  const seen = await serve(specimen, dataDir);

  if (seen.crash) {
    fault("crashes", seen.crash);
    if ((await serve(specimen, dataDir)).crash) fault("crash loops", "it crashed again");
  }
  const isKnown = seen.isReported || seen.exit;
  if (seen.wrong.length > 0) {
    if (isKnown && !CHECKED_BY_READS.includes(damage.part.kind)) findings.count("wrong reads");
    else fault("wrong reads", seen.wrong.slice(0, 3).join("; "));
  }
  if (seen.lost.length > 0) fault("lost commits", `the edits of ${seen.lost}`);
  if (seen.crash) return isDamaged;
  if (seen.misleading.length > 0) fault("other faults", seen.misleading[0]);
  if (seen.backup) await assertBackupIsHonest(seen.backup, dataDir);

  if (seen.exit) {
    findings.count("refused to serve");
    assert.match(seen.exit, /voxeld salvage/);
  } else if (seen.unserved.size > 0) findings.count("refused some reads");
  else findings.count(seen.isReported ? "found only in the background" : "harmless");
  const trouble = seen.exit ?? seen.refusals[0] ?? (seen.isReported ? "it reports damage" : undefined);
  assert.ok(isDamaged || !trouble, `verify finds worlds.mdb sound, and yet: ${trouble}`);
  assert.ok(isKnown || !isDamaged, `the background check missed this: ${verdict.stderr}`);
  if (isDamaged && damage.part.kind.endsWith("value")) {
    const spared = [...seen.unserved].filter((name) => !worldsNear(specimen, damage.part).includes(name));
    assert.deepEqual(spared, [], `sound worlds are not served: ${seen.refusals}`);
  }
  return isDamaged;
}

export async function tryDamagedCopy(specimen, damage, findings) {
  findings.count("trials");
  let isDamaged = false;
  await findings.attempt(damage.name, async () => {
    isDamaged = await withCopy(specimen, damage, (dataDir) => judgeServing(specimen, damage, dataDir, findings));
  });
  if (!isDamaged) return;
  await findings.attempt(damage.name, async () => {
    findings.count(await withCopy(specimen, damage, (dataDir) => salvage(specimen, damage, dataDir)));
  });
}
