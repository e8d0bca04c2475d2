// Clients that half-close, leave or stop reading, and a daemon that is stopped in the middle of long work.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { daemonSuite, eventually } from "../support/suite.mjs";
import {
  begin,
  createWetWorld,
  holdTurn,
  LONG_DRY_RUN,
  LONG_RAYS,
  lineOps,
  statusesIn,
  untilInProgress,
  untilMetric,
} from "./support/long-work.mjs";
import { readMetrics } from "./support/metrics.mjs";
import { whileFrozen, withDaemon } from "./support/process.mjs";
import { rawConnection, requestHead } from "./support/raw.mjs";
import { patience, together } from "./support/scale.mjs";

const MEBIBYTE = 2 ** 20;
const setAt = (x, rest) => JSON.stringify({ ops: [{ op: "set", pos: [x, 0, 0], block: "stone" }], ...rest });
const whole = (method, path, body = "") => requestHead(method, path, body.length) + body;

/** The reply, not yet read, to a request for so many MiB. */
async function download(world, mebibytes) {
  const url = `${world.url}${world.prefix}/region?min=0,0,0&max=${mebibytes * 8 - 1},255,255`;
  const [reply] = await once(get(url, { agent: false }), "response");
  assert.equal(Number(reply.headers["content-length"]), mebibytes * MEBIBYTE);
  return reply;
}

async function countBytes(reply, afterPiece = () => {}) {
  let bytes = 0;
  for await (const piece of reply) {
    bytes += piece.length;
    await afterPiece(piece.length, bytes);
  }
  return bytes;
}

await daemonSuite("a client", ({ api, daemon }) => {
  it("that half-closes gets its answer, whether the end comes with the request or after it", async () => {
    const world = await api.createWorld();
    const [edits, voxel] = [`${world.prefix}/edits`, `${world.prefix}/voxels/0/0/0`];
    const cases = [
      [whole("GET", "/healthz"), [200]],
      [whole("GET", "/v1/worlds/absent"), [404]],
      [whole("GET", voxel), [200]],
      [`GET ${voxel} HTTP/1.0\r\n\r\n`, [200]],
      [whole("POST", edits, setAt(1)), [200]],
      [whole("POST", edits, setAt(2).padEnd(40_000)), [200]],
      [whole("PATCH", `${world.prefix}/blocks/1`, '{"speed":2}'), [200]],
      [whole("GET", `${world.prefix}/region?min=0,0,0&max=63,255,255`), [200]],
      [whole("POST", edits, setAt(3)) + whole("GET", voxel), [200, 200]],
    ];
    for (const around of [(work) => whileFrozen(daemon, work), (work) => work()]) {
      const connections = await together(cases.length, () => rawConnection(daemon));
      await around(() => together(cases.length, (index) => once(connections[index].end(cases[index][0]), "finish")));
      for (const [index, [sent, statuses]] of cases.entries()) {
        const received = (await connections[index].ended).replaceAll("HTTP/1.1 100 Continue\r\n\r\n", "");
        assert.deepEqual(statusesIn(received), statuses, sent.slice(0, 200));
        const [, length, body] = received.slice(received.lastIndexOf("HTTP/1.")).match(/Length: (\d+).*?\r\n\r\n(.*)/s);
        assert.equal(body.length, Number(length), sent.slice(0, 200));
      }
    }
  });

  it("that half-closes gets a late answer too, after interim replies unless it speaks HTTP/1.0", async () => {
    const world = await api.createWorld();
    const holder = await holdTurn(world);
    const request = whole("POST", `${world.prefix}/edits`, setAt(0, { dry_run: true }));
    const [old, recent] = await together(2, () => rawConnection(daemon));
    old.end(request.replace("HTTP/1.1", "HTTP/1.0"));
    await once(recent.end(request), "data");
    holder.close();
    assert.match(statusesIn(await recent.ended).join(), /^(100,)+200$/);
    assert.deepEqual(statusesIn(await old.ended), [200]);
  });

  it("that leaves has its reads and dry runs cancelled, and its edits made", async () => {
    const [wet, world] = [await createWetWorld(api), await api.createWorld()];
    const before = await readMetrics(api);
    const reset = await begin(daemon, "POST", `${world.prefix}/edits`, LONG_DRY_RUN);
    await untilInProgress(api, 1);
    const closed = await Promise.all([
      begin(daemon, "POST", `${wet.prefix}/raycasts`, LONG_RAYS),
      begin(daemon, "POST", `${world.prefix}/edits`, LONG_DRY_RUN),
      begin(daemon, "POST", `${world.prefix}/edits`, setAt(7)),
    ]);
    await eventually(async () => (await readMetrics(api)).voxeld_request_memory_bytes >= LONG_RAYS.length);
    await untilInProgress(api, 4);
    reset.resetAndDestroy();
    for (const connection of closed) connection.destroy();
    await untilInProgress(api, 0);

    const after = await readMetrics(api);
    const answered = (route, status) => {
      const name = `voxeld_requests_total{method="POST",route="/v1/worlds/{world}/${route}",status="${status}"}`;
      return (after[name] ?? 0) - (before[name] ?? 0);
    };
    assert.deepEqual([answered("raycasts", "2xx"), answered("raycasts", "5xx")], [0, 1]);
    assert.deepEqual([answered("edits", "2xx"), answered("edits", "5xx")], [1, 2]);
    assert.equal(await world.blockAt([7, 0, 0]), "stone");
  });

  it("that leaves a socket has its dry runs cancelled, and its edits made", async () => {
    const world = await api.createWorld();
    const socket = await holdTurn(world);
    socket.send({ type: "edit", id: "real", ...JSON.parse(setAt(7)) });
    socket.send({ type: "ping" });
    await socket.expect("pong");
    const before = (await readMetrics(api)).voxeld_cpu_seconds_total;
    socket.close();
    assert.equal((await world.set([8, 0, 0], "sand")).revision, 2);
    assert.ok((await readMetrics(api)).voxeld_cpu_seconds_total - before < 5, "the dry runs were worked through");
  });
});

describe("a download", patience, () => {
  it("is cut off once it has not moved for --request-timeout, and not while it moves", () =>
    withDaemon({ args: ["--request-timeout", "2"] }, async ({ api }) => {
      const world = await api.createWorld();
      const [slow, unread] = [await download(world, 64), await download(world, 32)];
      let isCutOff = false;
      const slowly = countBytes(slow, (bytes) => isCutOff || sleep((250 * bytes) / MEBIBYTE));
      await untilMetric(api, "request_memory_bytes", (bytes) => bytes < 96 * MEBIBYTE);
      isCutOff = true;
      assert.equal(await slowly, 64 * MEBIBYTE);
      await assert.rejects(countBytes(unread), { code: "ECONNRESET" });
    }));
});

describe("a stop", patience, () => {
  it("takes under 5 s whatever is going on, and tells each client truly what became of its request", () =>
    withDaemon({ args: ["--threads", "1"] }, async ({ api, daemon }) => {
      const [wet, world] = [await createWetWorld(api), await api.createWorld()];
      const unread = await download(world, 32);
      const deaf = await world.socket();
      deaf.raw.pause();
      const read = await begin(daemon, "POST", `${wet.prefix}/raycasts`, LONG_RAYS);
      const edits = await together(30, (index) =>
        begin(daemon, "POST", `${world.prefix}/edits`, { ops: lineOps(8, index), meta: index }),
      );
      await untilMetric(api, "request_memory_bytes", (bytes) => bytes >= 32 * MEBIBYTE + LONG_RAYS.length);
      await untilMetric(api, "edits_waiting", (count) => count >= 25);

      const start = performance.now();
      await daemon.stop();
      const seconds = (performance.now() - start) / 1000;
      unread.destroy();
      deaf.close();
      assert.ok(seconds < 5, `it took ${seconds} s`);
      assert.deepEqual(statusesIn(await read.ended), [503]);
      const statuses = await Promise.all(edits.map(async ({ ended }) => statusesIn(await ended).join()));
      assert.ok(statuses.includes("503") && statuses.every((status) => ["200", "503"].includes(status)), `${statuses}`);

      await daemon.start();
      const { commits } = await world.get("/edits");
      const made = statuses.flatMap((status, index) => (status === "200" ? index : []));
      assert.deepEqual(new Set(commits.map(({ meta }) => meta)), new Set(made));
    }));
});
