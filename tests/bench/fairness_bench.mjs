// Small requests in quiet worlds, with and without the costliest legal requests in others. Each round has a new daemon.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { atMost, interleave, medianOf, note, percentile, quick, ratioOf, row, title } from "./support/measure.mjs";
import { MAIN, withService } from "./support/service.mjs";

const ROUNDS = 5;
const PROBING_MS = quick ? 1000 : 3500;
const PROBE_EVERY_MS = 3;
/** For the mix to fill every lane. */
const LEAD_MS = 700;
/** A probe that is unanswered this long after the last was sent counts with its time so far. */
const GRACE_MS = 1500;

const at = (name) => `/v1/worlds/${name}`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

async function prepare(service) {
  const create = (name, rest) => service.json("POST", "/v1/worlds", { name, generator: "empty", ...rest });
  for (const name of ["small", "past", "lines", "void"]) await create(name);
  for (const name of times(4, (index) => `tiny-${index}`)) {
    await create(name, { bounds: { min: [0, 0, 0], max: [9, 9, 9] } });
  }
  // Every chunk on a ray's way holds water, so none can be passed over.
  const layers = [
    { block: "stone", below: 20 },
    { block: "water", below: 21 },
  ];
  await create("wet", { generator: "layers", params: { layers } });
  await service.json("PUT", `${at("past")}/voxels/0/0/0`, { block: "stone" });
}

/** From connecting until the commit that it missed has arrived. */
function resume({ daemon }) {
  const socket = new WebSocket(`${daemon.url.replace("http", "ws")}${at("past")}/live`);
  return new Promise((done, fail) => {
    socket.on("error", fail);
    socket.on("open", () => socket.send(JSON.stringify({ type: "subscribe", since: 0 })));
    socket.on("message", (data) => JSON.parse(data).type === "diff" && done());
  }).finally(() => socket.terminate());
}

let edits = 0;
const probes = {
  "a voxel read": (service) => service.bytes("GET", `${at("small")}/voxels/0/0/0`),
  "a voxel edit": (service) => service.bytes("PUT", `${at("small")}/voxels/${edits % 32}/0/0`, { block: ++edits % 7 }),
  "a socket's resume": resume,
  "/readyz": (service) => service.bytes("GET", "/readyz"),
};

/** Probes go out by the clock, answered or not. Gives each kind's 99th percentile, in ms. */
async function probe(service) {
  const sent = [];
  for (const end = performance.now() + PROBING_MS; performance.now() < end; ) {
    for (const [name, send] of Object.entries(probes)) {
      const one = { name, start: performance.now() };
      one.answered = send(service).then(
        () => Object.assign(one, { end: performance.now() }),
        (error) => Object.assign(one, { error }),
      );
      sent.push(one);
      await sleep(PROBE_EVERY_MS);
    }
  }
  await Promise.race([Promise.all(sent.map(({ answered }) => answered)), sleep(GRACE_MS, null, { ref: false })]);
  const now = performance.now();
  assert.ifError(sent.find(({ error }) => error)?.error);
  const waits = (kind) => sent.filter(({ name }) => name === kind).map(({ start, end = now }) => end - start);
  return {
    ...Object.fromEntries(Object.keys(probes).map((name) => [name, percentile(waits(name), 0.99)])),
    unanswered: sent.filter(({ end }) => !end).length,
  };
}

/** Each is one client, which sends its request again as soon as it is answered. */
function heavyClients() {
  const ray = (y, z) => ({ origin: [0.5, y, z + 0.5], direction: [1, 0, 0], max_distance: 16384 });
  const rays = (y) => ({ hit: ["liquid"], rays: times(3900, (index) => ray(y, index % 32)) });
  const line = { min: [0, 0, 0], max: [0, 0, 524287] };
  const copies = {
    dry_run: true,
    ops: times(256, () => ({ op: "copy", ...line, to: [0, 1, 0], source: { world: "main" } })),
  };
  const lines = (round) => ({ ops: times(8, (index) => ({ op: "box", ...line, block: 1 + ((index + round) % 9) })) });
  const land = (x) => `min=${x * 512},-200,0&max=${x * 512 + 511},55,511`;
  return [
    ...[MAIN, MAIN].map((world) => () => ["POST", `${world}/raycasts`, rays(-500.5)]),
    ...times(2, () => () => ["POST", `${at("wet")}/raycasts`, rays(5.5)]),
    ...times(4, (index) => () => ["POST", `${at(`tiny-${index}`)}/edits`, copies]),
    (round) => ["POST", `${at("lines")}/edits`, lines(round)],
    ...times(16, (index) => (round) => ["POST", `${at("lines")}/blocks`, { name: `type-${index}-${round}` }]),
    ...times(4, (index) => (round) => ["GET", `${MAIN}/region?${land(round * 4 + index)}&format=schem`]),
  ];
}

/** 128 MiB. With more than three, the daemon would refuse the exports for lack of memory, which is less work. */
async function unreadDownload({ daemon }) {
  const socket = connect(daemon.port, "127.0.0.1").on("error", () => {});
  await once(socket.pause(), "connect");
  socket.write(`GET ${at("void")}/region?min=0,0,0&max=511,255,511 HTTP/1.1\r\nHost: localhost\r\n\r\n`);
  return socket;
}

async function probeUnderMix(service) {
  let isOver = false;
  let failure;
  const downloads = await Promise.all(times(3, () => unreadDownload(service)));
  const clients = heavyClients().map(async (request) => {
    try {
      for (let round = 0; !isOver; round++) await service.bytes(...request(round));
    } catch (error) {
      if (!isOver) failure = error;
    }
  });
  try {
    await sleep(LEAD_MS);
    const figures = await probe(service);
    assert.ifError(failure);
    return figures;
  } finally {
    isOver = true;
    await service.daemon.kill();
    for (const socket of downloads) socket.destroy();
    await Promise.all(clients);
  }
}

const measure = (probing) => () =>
  withService(async (service) => {
    await prepare(service);
    for (let round = 0; round < 20; round++) await Promise.all(Object.values(probes).map((send) => send(service)));
    return probing(service);
  });
const [quiet, mixed] = await interleave(ROUNDS, [measure(probe), measure(probeUnderMix)]);

title("Small requests beside long rays, long edits, block changes, exports and unread downloads: 99th percentiles");
for (const name of Object.keys(probes)) {
  row(name, medianOf(mixed, name), `ms, and ${medianOf(quiet, name).toFixed(2)} when quiet`);
}
if (medianOf(mixed, "unanswered") > 0) note("Some were never answered, so these figures are too low.");
for (const name of Object.keys(probes)) atMost(`${name}, times the quiet one`, ratioOf(mixed, quiet, name), 20);
