// Holds 20,000 sockets, or as many as the limit on open files allows. In each round all of them hear some edits, and a
// fifth are replaced. The daemon's memory should level off.
import assert from "node:assert/strict";
import { once } from "node:events";
import WebSocket from "ws";
import { eventually } from "../support/suite.mjs";
import { ownKilobytes, processorMicroseconds } from "./support/gauges.mjs";
import { atMost, median, note, quick, row, secondsOf, title } from "./support/measure.mjs";
import { MAIN, withService } from "./support/service.mjs";

const WANTED = quick ? 500 : 20_000;
const ROUNDS = quick ? 2 : 10;
const EDITS_A_ROUND = 3;
const CONNECTING_AT_ONCE = 64;

async function hold(service) {
  const { port, pid, log } = service.daemon;
  const count = Number(log.match(/allows only .* (\d+) WebSockets/)?.[1] ?? WANTED);
  const sockets = [];
  let [joined, diffs, edits] = [0, 0, 0];

  async function join() {
    const number = joined++;
    const socket = new WebSocket(`ws://127.0.0.1:${port}${MAIN}/live`);
    sockets.push(socket);
    await once(socket, "open");
    socket.send(JSON.stringify({ type: "subscribe", min: [-128 - number, -128, -128], max: [127, 127, 127] }));
    await once(socket, "message");
    socket.on("message", (data) => {
      assert.match(data.toString("latin1", 0, 16), /"diff"/);
      diffs++;
    });
  }

  async function fill() {
    const joinSome = async () => {
      while (sockets.length < count) await join();
    };
    await Promise.all(Array.from({ length: CONNECTING_AT_ONCE }, joinSome));
  }

  async function editUntilAllHear() {
    await service.json("POST", `${MAIN}/edits`, { ops: [{ op: "set", pos: [edits++, 120, 0], block: "planks" }] });
    await eventually(() => diffs === edits * count);
  }

  async function ping() {
    const answered = once(sockets[0], "pong");
    sockets[0].ping();
    await answered;
  }

  const [empty, usedBefore] = [ownKilobytes(pid), processorMicroseconds(pid)];
  await fill();
  const [full, joining] = [ownKilobytes(pid), processorMicroseconds(pid) - usedBefore];
  const [megabytes, pings] = [[], []];
  while (pings.length < 100) pings.push(await secondsOf(ping));
  while (megabytes.length < ROUNDS) {
    for (let edit = 0; edit < EDITS_A_ROUND; edit++) await editUntilAllHear();
    for (const socket of sockets.splice(0, count / 5)) socket.terminate();
    await eventually(async () => (await service.metrics()).sockets === sockets.length);
    await fill();
    megabytes.push(ownKilobytes(pid) / 1024);
  }
  for (const socket of sockets) socket.terminate();

  title(`${count} sockets, each with a box of its own`);
  if (count < WANTED) note(`The limit on open files allows no more; ${WANTED} need about 1,000 files more.`);
  row("memory for one", (full - empty) / count, "KiB");
  row("connecting and subscribing", joining / count, "µs of the daemon");
  row("a ping among them", median(pings) * 1000, "ms");
  note(`memory after each round, MiB: ${megabytes.map((value) => value.toFixed(1)).join(" ")}`);
  atMost("the last round's, over that of the middle one", megabytes.at(-1) / megabytes[(ROUNDS >> 1) - 1], 1.05);
}

await withService(hold, ["--max-connections", 4 * CONNECTING_AT_ONCE, "--max-sockets", WANTED]);
