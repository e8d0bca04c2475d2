// The life of a data directory, recorded, and what must be left of it after a power cut at each point.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BUSY_DEPTH, Ledger } from "../../operations/support/ledger.mjs";
import { scratchFolder, succeeds, withDaemon } from "../../operations/support/process.mjs";
import { together } from "../../operations/support/scale.mjs";
import { boxQuery } from "../../support/api.mjs";
import { parseEvents } from "./disk.mjs";
import { preloading } from "./shims.mjs";

const HOME = "srv/voxeld/data";
const ELSEWHERE = "mnt/spare/data";
const LAND = "/v1/worlds/main/chunks/0/-1/0?format=raw";

async function edit(ledgers, rounds) {
  await together(ledgers.length, async (index) => {
    const ledger = ledgers[index];
    const goal = ledger.acknowledged.size + (ledger.isBusy ? BUSY_DEPTH : rounds);
    const more = () => ledger.acknowledged.size < goal;
    const overHttp = async () => {
      while (more()) assert.equal((await ledger.write()).status, 200);
    };
    const depth = ledger.isBusy ? BUSY_DEPTH : 2;
    await Promise.all([ledger.writeOnSocket(await ledger.world.socket(), depth, more), overHttp(), overHttp()]);
  });
}

/** Leaves free pages with old contents, for later commits to write over. */
async function churn(api) {
  const world = await api.createWorld();
  const noise = Uint16Array.from({ length: 32 ** 3 }, (_, index) => (index * index) % 13);
  await world.ok("PUT", `/region?${boxQuery({ min: [0, 0, 0], max: [31, 31, 31] })}`, noise);
  await world.ok("DELETE", "");
}

/** Each world's id, and the edits that were acknowledged in it. */
function promisesOf(worlds, ledgers) {
  return worlds.map(({ name, id }) => ({
    name,
    id,
    edits: [...(ledgers.find(({ world }) => world.info.name === name)?.acknowledged ?? [])],
  }));
}

/** `chapters` are spans of `events`. Each has the data directory that it works in, and the `allowed(cut)` states. */
export async function recordStory(seed) {
  const [root, notes] = [scratchFolder(), scratchFolder()];
  const [recording, backup] = [join(notes, "recording"), join(notes, "backup")];
  writeFileSync(recording, "");
  const env = { ...preloading("recorder"), RECORDING: recording };
  const story = { root, inode: statSync(root).ino, events: [], chapters: [] };
  const chapter = async (name, home, work, allowed) => {
    const start = story.events.length;
    await work(join(root, home));
    story.events = parseEvents(readFileSync(recording));
    const end = story.events.length;
    story.chapters.push({ name, home, start, end, allowed: (cut) => allowed(cut, cut === end) });
  };

  let ledgers, worlds, backedUp, port;
  const serve = (work) => (dataDir) =>
    withDaemon({ dataDir, env, port }, ({ api, daemon }) => {
      port = daemon.port;
      return work(api);
    });
  const answered = (cut) => {
    const sent = story.events.slice(0, cut).flatMap(({ kind, data }) => (kind === "send" ? data.toString() : []));
    const text = sent.join();
    const serials = new Set([...text.matchAll(/(?:edit-|"receipt","id":)(\d+)/g)].map(([, serial]) => Number(serial)));
    return promisesOf(worlds, ledgers)
      .filter(({ id }) => text.includes(id))
      .map((world) => ({ ...world, edits: world.edits.filter(([serial]) => serials.has(serial)) }));
  };
  const asAnswered = (cut) => [{ worlds: answered(cut) }];
  const restored = () => ({ worlds: backedUp, hasNewIds: true });

  const create = async (api) => {
    const open = async (index) => new Ledger(await api.createWorld(), seed * 3 + index, { isBusy: index === 2 });
    ledgers = await together(3, open);
    ({ worlds } = await api.get("/v1/worlds"));
  };
  await chapter("creating", HOME, serve(create), asAnswered);
  const work = async (api) => {
    story.land = await api.get(LAND);
    await Promise.all([edit(ledgers, 8), churn(api)]);
    backedUp = promisesOf(worlds, ledgers);
    writeFileSync(backup, await api.get("/v1/backup"));
    await edit(ledgers, 8);
  };
  await chapter("editing", HOME, serve(work), asAnswered);
  const run =
    (...args) =>
    (dataDir) =>
      succeeds([...args, "--data", dataDir], env);
  await chapter("compacting", HOME, run("compact"), asAnswered);
  await chapter(
    "editing after that",
    HOME,
    serve(() => edit(ledgers, 6)),
    asAnswered,
  );
  assert.deepEqual(answered(Infinity), promisesOf(worlds, ledgers), "the recording lacks a reply");
  await chapter("restoring over it", HOME, run("restore", backup, "--force"), (cut, isDone) =>
    isDone ? [restored()] : [restored(), ...asAnswered(cut)],
  );
  await chapter("restoring elsewhere", ELSEWHERE, run("restore", backup), (_, isDone) =>
    isDone ? [restored()] : [restored(), { worlds: [], isAbsent: true }],
  );
  return story;
}

/** The directory verifies, serves, and is in one of the `allowed` states. */
export async function assertSurvived(story, dataDir, allowed) {
  const exists = existsSync(join(dataDir, "worlds.mdb"));
  if (exists) await succeeds(["verify", "--data", dataDir]);
  await withDaemon({ dataDir }, async ({ api }) => {
    const found = Object.fromEntries((await api.get("/v1/worlds")).worlds.map((world) => [world.name, world]));
    const fits = ({ worlds, hasNewIds = false, isAbsent }) =>
      !(isAbsent && exists) && worlds.every(({ name, id }) => found[name] && (found[name].id !== id) === hasNewIds);
    const state = allowed.find(fits) ?? assert.fail("a world is lost");
    for (const { name, edits } of state.worlds.filter(({ name }) => name !== "main")) {
      const ledger = new Ledger(api.world(name), edits.length);
      ledger.acknowledged = new Map(edits);
      await ledger.audit();
    }
    assert.ok(story.land.equals(await api.get(LAND)), "the land has other voxels");
    await api.world("main").set([0, 900, 0], "sand");
  });
}
