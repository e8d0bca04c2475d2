// Legal requests that take seconds, and ways to wait on what the daemon does with them.
import { eventually } from "../../support/suite.mjs";
import { readMetrics } from "./metrics.mjs";
import { rawConnection, requestHead } from "./raw.mjs";

const LAYERS = [
  { block: "stone", below: 20 },
  { block: "water", below: 21 },
];

export function createWetWorld(api) {
  return api.createWorld({ generator: "layers", params: { layers: LAYERS } });
}

/** For a wet world: they hit nothing, but every chunk on their way holds water. */
export const LONG_RAYS = JSON.stringify({
  hit: ["liquid"],
  rays: Array(50_000).fill({ origin: [0, 5, 0], direction: [1, 0, 0], max_distance: 16384 }),
});

/** Each goes through 16,384 chunks. */
export function lineOps(count, block = 0) {
  const line = { op: "box", min: [0, 0, 0], max: [0, 0, 524287] };
  return Array.from({ length: count }, (_, index) => ({ ...line, block: 1 + ((block + index) % 9) }));
}

export const LONG_DRY_RUN = { dry_run: true, ops: lineOps(15) };

/** Sends a request on a raw connection, and gives that. `received` is what has come so far. */
export async function begin(daemon, method, path, body = "") {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const connection = await rawConnection(daemon);
  connection.received = "";
  connection.on("data", (piece) => {
    connection.received += piece.toString("latin1");
  });
  await new Promise((done) => connection.write(requestHead(method, path, text.length) + text, done));
  return connection;
}

export function statusesIn(received) {
  return [...received.matchAll(/HTTP\/1\.[01] (\d{3}) /g)].map(([, status]) => Number(status));
}

export function untilMetric(api, name, check) {
  return eventually(async () => check((await readMetrics(api))[`voxeld_${name}`] ?? 0));
}

/** Not counting the request that asks. */
export function untilInProgress(api, count) {
  return untilMetric(api, "requests_in_progress", (now) => now === count + 1);
}

/** Keeps a world's edits waiting behind minutes of dry runs, until the socket that it gives is closed. */
export async function holdTurn(world) {
  const socket = await world.socket();
  for (let id = 0; id < 100; id++) socket.send({ type: "edit", id, ...LONG_DRY_RUN });
  socket.send({ type: "ping" });
  await socket.expect("pong");
  return socket;
}
