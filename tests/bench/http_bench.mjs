// A cached chunk and a cached mesh under wrk, beside nginx serving the same bytes from a file.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { peerProgram } from "../support/peers.mjs";
import { atLeast, interleave, medianOf, ratioOf, row, title } from "./support/measure.mjs";
import { runWrk, start, withFolder } from "./support/processes.mjs";
import { MAIN, withService } from "./support/service.mjs";

const THREADS = availableParallelism();
/** As many as `voxeld serve` starts. */
const NETWORK_THREADS = Math.ceil(THREADS / 2);
const LOAD = { seconds: 1, connections: 64 };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Tuned for this load: no log, open files kept, and connections never closed. */
function nginxSettings(folder, port) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  return `daemon off; pid nginx.pid; worker_processes ${NETWORK_THREADS};
    events {}
    http {
      access_log off; open_file_cache max=16; keepalive_requests 1000000000; ${temporary.join(" ")}
      server { listen 127.0.0.1:${port} reuseport; root "${folder}"; }
    }`;
}

async function withNginx(folder, use) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  // Under root, its workers run as another user.
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, "nginx.conf"), nginxSettings(folder, port));
  const nginx = start(peerProgram("/usr/sbin/nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  try {
    while (!(await fetch(url, { method: "HEAD" }).catch(() => false))) await Promise.race([sleep(20), nginx.ended]);
    await use(url);
  } finally {
    await nginx.stop();
  }
}

async function load(url, blob) {
  const result = await runWrk(url, LOAD);
  assert.ok(result.bytes > result.requests * blob.length, `${url} sent too little`);
  return result;
}

async function compare(service, folder, nginxUrl, kind) {
  const chunk = (await service.topVoxel(0, 0)).map((coordinate) => coordinate >> 5);
  const path = `${MAIN}/${kind}/${chunk.join("/")}`;
  const blob = await service.bytes("GET", path);
  writeFileSync(join(folder, kind), blob, { mode: 0o644 });
  const [peer, ours] = await interleave(15, [
    () => load(`${nginxUrl}/${kind}`, blob),
    () => load(service.daemon.url + path, blob),
  ]);
  title(`Cached ${kind} of ${blob.length} bytes; ${LOAD.connections} connections; network threads: ${NETWORK_THREADS}`);
  row("nginx", medianOf(peer, "rate") / 1000, "thousand a second");
  row("voxeld", medianOf(ours, "rate") / 1000, "thousand a second");
  atLeast("times nginx", ratioOf(ours, peer, "rate"), 0.95);
}

function compareAll(service, folder) {
  return withNginx(folder, async (nginxUrl) => {
    for (const kind of ["chunks", "meshes"]) await compare(service, folder, nginxUrl, kind);
  });
}

await withFolder((folder) => withService((service) => compareAll(service, folder), ["--threads", THREADS]));
