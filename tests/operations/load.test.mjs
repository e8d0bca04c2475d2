// Crowds, slow clients and bodies that are costly to parse: memory stays bounded and everyone else is served.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, it } from "node:test";
import WebSocket from "ws";
import { boxQuery } from "../support/api.mjs";
import { Random } from "../support/random.mjs";
import { closeSockets } from "../support/socket.mjs";
import { eventually } from "../support/suite.mjs";
import { readMetrics } from "./support/metrics.mjs";
import { drip, vanish } from "./support/nuisance.mjs";
import { heapMegabytes, openFiles, peakMegabytes, whileFrozen, withDaemon } from "./support/process.mjs";
import { rawConnection, rawRequest, requestHead } from "./support/raw.mjs";
import { patience, scaled, seed, together } from "./support/scale.mjs";

const MEGABYTE = 1 << 20;
const random = new Random(seed);

function noise(chunks) {
  return random.fill(new Uint16Array(chunks * 32 ** 3), 0, 12);
}

/** Lighter than the checked socket: it only counts the commits that it hears of. */
async function subscriber(world, box) {
  const socket = new WebSocket(`${world.url.replace("http", "ws")}${world.prefix}/live`);
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "subscribe", ...box }));
  await once(socket, "message");
  socket.heard = 0;
  return socket.on("message", (text) => {
    const { type, commits = [] } = JSON.parse(text);
    socket.heard += commits.length;
    socket.mustResync ||= type === "resync";
  });
}

async function subscribers(count, world, box) {
  const sockets = [];
  while (sockets.length < count) sockets.push(...(await together(100, () => subscriber(world, box))));
  return sockets;
}

describe("5,000 subscribers", patience, () => {
  const PORCH = { min: [-99, 0, 0], max: [-90, 0, 0] };
  const QUARRY = { min: [0, 0, 0], max: [31, 31, 31] };
  const WARM_UP_ROUNDS = 2;
  const args = ["--threads", "2", "--cache-mb", "8", "--request-timeout", "1"];

  it("are served among stalled ones, dripping uploads and vanishing clients, in level memory", (test) =>
    withDaemon({ args }, async ({ api, daemon }) => {
      const world = await api.createWorld();
      const idleFiles = openFiles(daemon);
      const [reading, stalled] = [await subscribers(4800, world, PORCH), await subscribers(200, world, QUARRY)];
      for (const socket of stalled) socket.pause();

      const [megabytes, drips] = [[], []];
      for (let round = 1; round <= scaled(5, 100); round++) {
        drips.push(together(20, () => drip(daemon, requestHead("POST", `${world.prefix}/edits`, MEGABYTE))));
        await together(60, () => vanish(daemon, world, random));
        // A queue for each stalled client would grow by 800 MB in each round.
        await together(10, () => world.ok("PUT", `/region?${boxQuery(QUARRY)}`, noise(1)));
        await world.set(PORCH.min, 1 + (round % 2));
        await eventually(() => reading.every(({ heard }) => heard === round));
        megabytes.push(heapMegabytes(daemon));
      }
      const [warm, last] = [megabytes[WARM_UP_ROUNDS - 1], megabytes.at(-1)];
      test.diagnostic(`${Math.round(warm)} MiB once warm, and ${Math.round(last)} MiB at the end`);
      assert.ok(last < warm + 64 && last < 400, `memory went ${megabytes.map(Math.round)}`);

      for (const reply of (await Promise.all(drips)).flat()) assert.match(reply, /^HTTP\/1.1 408 /);
      stalled[0].resume();
      await eventually(() => stalled[0].mustResync || stalled[0].readyState === WebSocket.CLOSED);

      for (const socket of [...reading, ...stalled]) socket.terminate();
      await eventually(async () => {
        const metrics = await readMetrics(api);
        return metrics.voxeld_sockets + metrics.voxeld_request_memory_bytes === 0 && openFiles(daemon) <= idleFiles + 4;
      });
    }));
});

describe("stalled subscribers that each replay a box of their own", patience, () => {
  it("hold bounded memory, and others replay meanwhile", (test) =>
    withDaemon({ args: ["--threads", "2"] }, async ({ api, daemon }) => {
      const world = await api.createWorld();
      const pit = { min: [0, 0, 0], max: [63, 31, 31] };
      // Each diff has close to the 1 MiB at which it would be truncated.
      for (let edit = 0; edit < 4; edit++) await world.ok("PUT", `/region?${boxQuery(pit)}`, noise(2));
      const stalled = [];
      while (stalled.length < scaled(300, 3000)) {
        const socket = await subscriber(world, { since: 0, min: [-stalled.length, 0, 0], max: pit.max });
        socket.pause();
        stalled.push(socket);
      }
      const reader = await world.socket();
      await reader.subscribe({ since: 0, ...pit });
      assert.equal((await reader.commitsUntil(4)).length, 4);
      await eventually(async () => (await readMetrics(api)).voxeld_heap_bytes < 200 * MEGABYTE);
      test.diagnostic(`the peak was ${Math.round(peakMegabytes(daemon))} MiB`);
      assert.ok(peakMegabytes(daemon) < 1000);
      for (const socket of [reader.raw, ...stalled]) socket.terminate();
    }));
});

describe("slow clients", patience, () => {
  it("are cut off, whether they drip a head or a body, or say nothing", () =>
    withDaemon({ args: ["--request-timeout", "1"] }, async ({ api, daemon }) => {
      const [body] = await Promise.all([
        drip(daemon, requestHead("POST", "/v1/worlds/main/edits", 5000)),
        drip(daemon, "GET /healthz HTTP/1.1\r\nX-Slow: "),
        rawConnection(daemon).then((socket) => socket.ended),
      ]);
      assert.equal(JSON.parse(body.split("\r\n\r\n")[1]).code, "timeout");
      await api.get("/readyz");
    }));

  it("cannot hold more than the memory for requests, nor keep small ones out", () =>
    withDaemon({ args: ["--request-memory-mb", "4"] }, async ({ api, daemon }) => {
      const start = requestHead("POST", "/v1/worlds/main/edits", 2 * MEGABYTE) + " ".repeat(MEGABYTE);
      const uploads = await together(12, () => rawConnection(daemon));
      for (const socket of uploads) socket.write(start);
      assert.match(await Promise.race(uploads.map(({ ended }) => ended)), /^HTTP\/1.1 503 .*Retry-After: \d/s);
      assert.ok((await readMetrics(api)).voxeld_request_memory_bytes < 5 * MEGABYTE);
      await api.world("main").set([0, 900, 0], "sand");

      for (const socket of uploads) socket.destroy();
      await eventually(async () => (await readMetrics(api)).voxeld_request_memory_bytes === 0);
      await api.post("/v1/worlds/main/edits", '{"ops":[]}'.padEnd(2 * MEGABYTE));
    }));

  it("cannot pile up large replies by leaving them unread", () =>
    withDaemon({ args: ["--threads", "2", "--request-memory-mb", "16"] }, async ({ api, daemon }) => {
      const world = await api.createWorld();
      const readers = await together(100, () => rawConnection(daemon));
      // Each reply has 16 MiB.
      const head = requestHead("GET", `${world.prefix}/region?min=0,0,0&max=255,127,255`, 0);
      for (const socket of readers) socket.pause().write(head);
      await eventually(() => readers.every((socket) => socket.readableLength > 0));
      assert.ok(peakMegabytes(daemon) < 300, `the daemon took ${peakMegabytes(daemon)} MiB`);
      await world.blockAt([0, 0, 0]);
      for (const socket of readers) socket.destroy();
    }));
});

describe("clients that hang up with their last bytes", patience, () => {
  it("are let go before any deadline, and a reply that is on its way arrives whole", () =>
    withDaemon({ args: ["--request-timeout", "3600"] }, async ({ api, daemon }) => {
      const world = await api.createWorld();
      const sockets = await together(4, () => rawConnection(daemon));
      const [inBody, inHead, answered, slowReader] = sockets;
      inBody.write(requestHead("POST", `${world.prefix}/edits`, MEGABYTE) + " ".repeat(100_000));
      await eventually(async () => (await readMetrics(api)).voxeld_request_memory_bytes === 100_000);
      slowReader.pause().write(requestHead("GET", `${world.prefix}/region?min=0,0,0&max=255,127,255`, 0));
      await eventually(() => slowReader.readableLength > 0);

      const end = (socket, text) => new Promise((sent) => socket.end(text, sent));
      await whileFrozen(daemon, async () => {
        await end(inBody, " ");
        await end(inHead, "GET /hea");
        await end(answered, requestHead("GET", "/healthz", 0));
        await end(slowReader, "");
      });
      await eventually(() => inBody.closed && inHead.closed && answered.closed);
      assert.match(await answered.ended, /^HTTP\/1.1 200 /);
      const reply = await slowReader.resume().ended;
      assert.equal(reply.length - reply.indexOf("\r\n\r\n") - 4, 16 * MEGABYTE);
      await eventually(async () => (await readMetrics(api)).voxeld_request_memory_bytes === 0);
    }));
});

describe("128 requests at the same moment, which fill a batch of libmicrohttpd's", patience, () => {
  it("are answered though nothing follows them", () =>
    withDaemon({ args: ["--threads", "2"] }, async ({ daemon }) => {
      const sockets = await together(128, () => rawConnection(daemon));
      const ask = (socket) => new Promise((sent) => socket.write(requestHead("GET", "/healthz", 0), sent));
      let replies = 0;
      for (const socket of sockets) socket.on("data", (piece) => (replies += piece.includes("HTTP/1.1 200 ")));
      for (const socket of sockets) await Promise.all([ask(socket), once(socket, "data")]);
      await whileFrozen(daemon, () => Promise.all(sockets.map(ask)));
      await eventually(() => replies === 2 * sockets.length);
      for (const socket of sockets) socket.destroy();
    }));
});

describe("unfinished messages on sockets", patience, () => {
  /** Sends the start of a message. The pong shows that the daemon has read it. */
  async function begin(socket, bytes) {
    socket.raw.send(" ".repeat(bytes), { fin: false });
    socket.raw.ping();
    assert.equal(await Promise.race([once(socket.raw, "pong").then(() => "held"), socket.closed]), "held");
  }

  it("hold 128 MiB together, past which only small ones are taken", () =>
    withDaemon({}, async ({ api }) => {
      const world = api.world("main");
      const holders = await together(129, () => world.socket());
      for (const socket of holders.slice(1)) await begin(socket, MEGABYTE);
      await begin(holders[0], 1);

      const subscribe = async (bytes) => {
        const socket = await world.socket();
        socket.raw.send('{"type":"subscribe"}'.padEnd(bytes));
        return socket;
      };
      const refused = await subscribe(5000);
      assert.match(JSON.stringify(await refused.expect("error")), /too many large messages/);
      assert.equal(await refused.closed, 1013);
      await (await subscribe(4000)).expect("subscribed");

      holders.pop().close();
      await eventually(async () => (await (await subscribe(5000)).take()).type === "subscribed");
      closeSockets();
    }));
});

describe("the limit on connections", patience, () => {
  it("gives the next one a 503, until one leaves", () =>
    withDaemon({ args: ["--max-connections", "20"] }, async ({ daemon }) => {
      const held = await together(20, () => rawConnection(daemon));
      await Promise.all(held.map((socket) => socket.write(requestHead("GET", "/healthz", 0)) && once(socket, "data")));
      const { status, headers } = await rawRequest(daemon, "GET", "/v1/worlds");
      assert.deepEqual([status, headers["retry-after"]], [503, "1"]);
      held.pop().destroy();
      await eventually(async () => (await rawRequest(daemon, "GET", "/v1/worlds")).status === 200);
      for (const socket of held) socket.destroy();
    }));

  it("counts sockets apart from requests", () =>
    withDaemon({ args: ["--max-connections", "20"] }, async ({ api }) => {
      const world = api.world("main");
      const sockets = [];
      while (sockets.length < 20) sockets.push(await world.socket());
      await assert.rejects(world.socket(), { status: 503 });
      await world.get("");
      sockets.pop().close();
      sockets.push(await eventually(() => world.socket().catch(() => {})));
      for (const socket of sockets) socket.close();
    }));

  it("is another for sockets, with --max-sockets", () =>
    withDaemon({ args: ["--max-sockets", "1"] }, async ({ api }) => {
      const socket = await api.world("main").socket();
      await assert.rejects(api.world("main").socket(), { status: 503 });
      socket.close();
    }));
});

describe("16 MiB of tiny JSON values", patience, () => {
  const repeated = (item) => `[${item}${`,${item}`.repeat((16 * MEGABYTE - 64) / (item.length + 1))}]`;
  const post = (daemon, body, path = "/v1/worlds/main/edits") => rawRequest(daemon, "POST", path, {}, body);

  it("are refused within a bounded peak of memory, alone and several at once", (test) =>
    withDaemon({ args: ["--threads", "8"] }, async ({ api, daemon }) => {
      assert.equal((await post(daemon, repeated("{}"))).status, 400);
      const bodies = [`{"ops":${repeated("{}")}}`, ` ${repeated("{}")}`, `{"ops":[],"meta":${repeated("[]")}}`];
      for (const body of bodies) assert.equal((await post(daemon, body)).status, 413);
      assert.equal((await post(daemon, `{"meta":${"[".repeat(16 * MEGABYTE - 64)}`)).status, 400);
      assert.ok(peakMegabytes(daemon) < 350, `one at a time took ${peakMegabytes(daemon)} MiB`);

      const paths = ["/v1/worlds/main/edits", "/v1/worlds/main/raycasts", "/v1/worlds"];
      const crowd = together(scaled(9, 48), (index) => post(daemon, bodies[0], paths[index % 3]));
      await api.world("main").set([0, 900, 0], "sand");
      for (const { status } of await crowd) assert.ok(status === 413 || status === 503, `one got ${status}`);
      test.diagnostic(`the peak was ${Math.round(peakMegabytes(daemon))} MiB`);
      // 400 MiB for all parsed values, and the bodies up to --request-memory-mb.
      assert.ok(peakMegabytes(daemon) < scaled(800, 1200), `together they took ${peakMegabytes(daemon)} MiB`);
    }));
});
