// Independent durable commits, in batches and pipelined on a socket, beside LMDB committing one put at a time on the
// same disk; and what zones and data elsewhere in the world cost them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import WebSocket from "ws";
import { atLeast, atMost, interleave, medianOf, ratioOf, row, secondsOf, title } from "./support/measure.mjs";
import { builtProgram, resultIn, run, withFolder } from "./support/processes.mjs";
import { chunkBox, MAIN, withService } from "./support/service.mjs";

const [BATCH, BATCHES, IN_FLIGHT] = [4096, 48, 4];
const COMMITS = BATCH * BATCHES;

/** Planks in the same slab and order as wrk/edits.lua. */
function editText(number, rest) {
  const index = (number * 5184443) % (512 * 32 * 512);
  const pos = [(index % 512) - 256, index >> 18, ((index >> 9) % 512) - 256];
  return `{${rest}"ops":[{"op":"set","pos":[${pos}],"block":"planks"}]}`;
}

const textsOf = (batch, rest = "") => Array.from({ length: BATCH }, (_, i) => editText(batch * BATCH + i, rest));
const bodiesWith = (rest) =>
  Array.from({ length: BATCHES }, (_, batch) => Buffer.from(`{"edits":[${textsOf(batch, rest)}]}`));

/** Client frames, masked with zeros, so that making them is not timed. */
const framesOf = (batch) =>
  Buffer.concat(
    textsOf(batch, '"type":"edit",').flatMap((text) => [
      Buffer.from([0x81, 0x80 | text.length, 0, 0, 0, 0]),
      Buffer.from(text),
    ]),
  );

async function singlePuts(folder) {
  const { commits, seconds } = resultIn(await run(builtProgram("programs/lmdb_commits"), [join(folder, "puts.mdb")]));
  return { rate: commits / seconds };
}

async function inBatches(service, bodies) {
  const waiting = [...bodies];
  const send = async () => {
    while (waiting.length > 0) await service.bytes("POST", `${MAIN}/edits/batch`, waiting.shift());
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, send));
}

async function onSocket(service, frames) {
  const socket = new WebSocket(`${service.daemon.url.replace("http", "ws")}${MAIN}/live`);
  await once(socket, "open");
  let answers = 0;
  const done = new Promise((resolve) => socket.on("message", () => ++answers === COMMITS && resolve()));
  for (const piece of frames) socket._socket.write(piece);
  await done;
  socket.terminate();
}

const measured =
  (send, load, prepare = () => {}) =>
  () =>
    withService(async (service) => {
      await service.pregenerate(chunkBox([-8, 0, -8], [16, 2, 16]));
      await prepare(service);
      const [before, { revision: first }] = [await service.metrics(), await service.json("GET", MAIN)];
      const seconds = await secondsOf(() => send(service, load));
      const cpu = (await service.metrics()).cpu_seconds_total - before.cpu_seconds_total;
      await service.crashAndRestart();
      assert.equal((await service.json("GET", MAIN)).revision - first, COMMITS);
      return { rate: COMMITS / seconds, microseconds: (cpu / COMMITS) * 1e6 };
    });

/** Plots that tile the slab, all of them ana's. */
async function addZones(service) {
  for (let plot = 0; plot < 10000; plot++) {
    const [x, z] = [(plot % 100) * 6 - 300, Math.floor(plot / 100) * 6 - 300];
    await service.json("PUT", `${MAIN}/zones/plot-${plot}`, {
      min: [x, 0, z],
      max: [x + 5, 255, z + 5],
      writers: ["ana"],
    });
  }
}

const addChest = (service) => service.json("PUT", `${MAIN}/voxels/0/40/0`, { block: "wood", data: { spice: 10 } });

const [plain, asAna] = [bodiesWith(""), bodiesWith('"as":"ana",')];
const frames = Array.from({ length: BATCHES }, (_, batch) => framesOf(batch));
const [peer, batches, socket, withData] = await interleave(3, [
  () => withFolder(singlePuts),
  measured(inBatches, plain),
  measured(onSocket, frames),
  measured(inBatches, plain, addChest),
]);
const [unzoned, zoned] = await interleave(3, [measured(inBatches, asAna), measured(inBatches, asAna, addZones)]);

title("Independent durable commits of one voxel");
row("LMDB, one put a commit", medianOf(peer, "rate") / 1000, "thousand a second");
for (const [name, rounds] of Object.entries({ "in batches": batches, "on one socket": socket })) {
  row(
    name,
    medianOf(rounds, "rate") / 1000,
    `thousand a second, ${medianOf(rounds, "microseconds").toFixed(1)} µs each`,
  );
  atLeast(`${name}, times LMDB`, ratioOf(rounds, peer, "rate"), 25);
}
atMost("processor time in a world with data, times that without", ratioOf(withData, batches, "microseconds"), 1.03);
atMost("processor time among 10,000 zones, times that without", ratioOf(zoned, unzoned, "microseconds"), 1.1);
