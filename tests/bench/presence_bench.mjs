// What a thousand players cost the daemon. Each has a socket, moves ten times a second at a moment of its own, and has
// twenty others in its box. The figure is the daemon's own processor time.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { processorMicroseconds } from "./support/gauges.mjs";
import { atMost, median, quick, row, title } from "./support/measure.mjs";
import { MAIN, withService } from "./support/service.mjs";

const PLAYERS = 1000;
const IN_SIGHT = 20;
const STEP_MS = 100;
const ROUND_MS = quick ? 500 : 2000;
const ROUNDS = quick ? 1 : 3;
/** They stand in a row this far apart, and each walks in a circle that stays within its own stretch of it. */
const SPACING = 8;

const heard = { moves: 0, messages: 0, bytes: 0, sampled: 0, sampledMovers: 0 };

async function join(url, number) {
  const socket = new WebSocket(url, { skipUTF8Validation: true });
  await once(socket, "open");
  const first = Math.min(Math.max(number - IN_SIGHT / 2, 0), PLAYERS - IN_SIGHT - 1);
  const box = { min: [first * SPACING, 0, -64], max: [(first + IN_SIGHT + 1) * SPACING - 1, 127, 63] };
  socket.send(JSON.stringify({ type: "subscribe", ...box, presence: true }));
  await once(socket, "message");
  return socket.on("message", (data) => {
    heard.bytes += data.length;
    // Parsing them all would keep this program from moving its players on time.
    if (heard.messages++ % 37) return;
    const { type, present } = JSON.parse(data);
    assert.equal(type, "presence", String(data));
    heard.sampled++;
    heard.sampledMovers += present.length;
  });
}

function move(sockets, step) {
  const [number, angle] = [step % PLAYERS, step / PLAYERS / 10];
  const pos = [(number + 0.5) * SPACING + 3 * Math.cos(angle), 64, 3 * Math.sin(angle)];
  const mover = { key: "me", pos: pos.map((value) => Number(value.toFixed(2))), state: { yaw: step % 359, pitch: -5 } };
  sockets[number].send(JSON.stringify({ type: "presence", movers: [mover] }));
}

async function play(pid, sockets) {
  const [start, before, used] = [performance.now(), { ...heard }, processorMicroseconds(pid)];
  for (let passed = 0; passed < ROUND_MS; passed = performance.now() - start) {
    while (heard.moves - before.moves < (passed * PLAYERS) / STEP_MS) move(sockets, heard.moves++);
    await sleep(1);
  }
  const seconds = (performance.now() - start) / 1000;
  const more = (name) => heard[name] - before[name];
  return {
    cores: (processorMicroseconds(pid) - used) / 1e6 / seconds,
    moves: more("moves") / PLAYERS / seconds,
    messages: more("messages") / PLAYERS / seconds,
    movers: more("sampledMovers") / more("sampled"),
    kilobytes: more("bytes") / PLAYERS / seconds / 1000,
  };
}

await withService(async ({ daemon }) => {
  const [sockets, rounds] = [[], []];
  while (sockets.length < PLAYERS)
    sockets.push(await join(`ws://127.0.0.1:${daemon.port}${MAIN}/live`, sockets.length));
  while (rounds.length <= ROUNDS) rounds.push(await play(daemon.pid, sockets));
  for (const socket of sockets) socket.terminate();

  const figure = (name) => median(rounds.slice(1).map((round) => round[name]));
  title(`${PLAYERS} players, each in sight of ${IN_SIGHT} others`);
  row("each moves", figure("moves"), "times a second");
  row("each is sent", figure("messages"), `messages a second, ${figure("kilobytes").toFixed(0)} kB in all`);
  row("a message tells of", figure("movers"), "movers, its own among them");
  atMost("cores of the daemon", figure("cores"), 0.5);
});
