// A daemon under measurement. Its client is node:http alone, as checking replies against the contract would be timed too.
import assert from "node:assert/strict";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon } from "../../support/daemon.mjs";

export const MAIN = "/v1/worlds/main";
export const CHUNK_VOXELS = 32 ** 3;
export const MEGABYTE = 2 ** 20;

const BATCH_NODES = 1024;
const BATCH_HEAD_BYTES = 16;
const ENTRY_HEAD_BYTES = 32;
/** Asking after a job takes processor time from it, so the pause is this share of its time so far. */
const POLL_SHARE = 0.02;
const LEAST_POLL_MS = 3;

/** The voxels of `counts` chunks along each axis, from the chunk `first`. */
export function chunkBox(first, counts) {
  return { min: first.map((chunk) => chunk * 32), max: first.map((chunk, axis) => (chunk + counts[axis]) * 32 - 1) };
}

export function nodesIn({ min, max }) {
  const nodes = [];
  for (let x = min[0] >> 5; x <= max[0] >> 5; x++) {
    for (let z = min[2] >> 5; z <= max[2] >> 5; z++) {
      for (let y = min[1] >> 5; y <= max[1] >> 5; y++) nodes.push([0, x, y, z]);
    }
  }
  return nodes;
}

export const isMixedChunk = (blob) => blob[1] !== 0;
export const quadCount = (mesh) => mesh.readUInt32LE(8) + mesh.readUInt32LE(12);

class Service {
  #agent = new Agent({ keepAlive: true });

  constructor(daemon) {
    this.daemon = daemon;
  }

  /** The body of the reply. Rejects unless it is a success. */
  bytes(method, path, body) {
    return new Promise((done, fail) => {
      const sent = request(this.daemon.url + path, { method, agent: this.#agent }, (reply) => {
        const pieces = [];
        reply.on("data", (piece) => pieces.push(piece));
        reply.on("error", fail);
        reply.on("end", () => {
          const bytes = Buffer.concat(pieces);
          if (reply.statusCode < 300) done(bytes);
          else fail(new Error(`${method} ${path} gave ${reply.statusCode}: ${bytes}`));
        });
      });
      sent.on("error", fail);
      sent.end(Buffer.isBuffer(body) ? body : body && JSON.stringify(body));
    });
  }

  async json(method, path, body) {
    return JSON.parse(await this.bytes(method, path, body));
  }

  /** The figures of /metrics that have no labels, by name without `voxeld_`. */
  async metrics() {
    const lines = String(await this.bytes("GET", "/metrics")).matchAll(/^voxeld_(\w+) (\S+)$/gm);
    return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
  }

  /** The blobs of any number of nodes. */
  async batch(world, { nodes, ...rest }) {
    const blobs = [];
    for (let first = 0; first < nodes.length; first += BATCH_NODES) {
      const body = { ...rest, nodes: nodes.slice(first, first + BATCH_NODES) };
      const reply = await this.bytes("POST", `${world}/batch`, body);
      for (let at = BATCH_HEAD_BYTES; at < reply.length; at += blobs.at(-1).length) {
        at += ENTRY_HEAD_BYTES;
        blobs.push(reply.subarray(at, at + reply.readUInt32LE(at - 4)));
      }
    }
    assert.equal(blobs.length, nodes.length);
    return blobs;
  }

  startJob(box) {
    return this.json("POST", "/v1/jobs", { type: "pregenerate", world: "main", ...box });
  }

  /** Resolves to the number of chunks, once they are durable. */
  async pregenerate(box, whileWaiting = () => {}) {
    const start = performance.now();
    let job = await this.startJob(box);
    while (job.state === "running") {
      await whileWaiting();
      await sleep(Math.max(LEAST_POLL_MS, POLL_SHARE * (performance.now() - start)));
      job = await this.json("GET", `/v1/jobs/${job.id}`);
    }
    assert.equal(job.state, "done", job.error);
    return job.done;
  }

  /** The highest voxel of `main` that is not air. */
  async topVoxel(x, z) {
    const { heights } = await this.json("GET", `${MAIN}/heightmap?min=${x},-256,${z}&max=${x},1023,${z}`);
    return [x, heights[0][0], z];
  }

  /** Ends the daemon with no chance to flush, and starts it on the same data. */
  async crashAndRestart() {
    this.disconnect();
    await this.daemon.kill();
    await this.daemon.start();
  }

  disconnect() {
    this.#agent.destroy();
    this.#agent = new Agent({ keepAlive: true });
  }
}

/** Calls `use` with a new daemon, whose world `main` is the default terrain. `args` are flags of `voxeld serve`. */
export async function withService(use, args = [], binary = undefined) {
  const service = new Service(await startDaemon({ args: args.map(String), binary }));
  try {
    return await use(service);
  } finally {
    service.disconnect();
    await service.daemon.close();
  }
}
