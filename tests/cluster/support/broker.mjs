// A real NATS server with JetStream, of one node or several, with every listener on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exchange } from "../../support/exchange.mjs";
import { peerProgram } from "../../support/peers.mjs";
import { reservePort } from "../../support/ports.mjs";
import { eventually } from "../../support/suite.mjs";

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

class BrokerNode {
  log = "";
  #child;

  constructor(name, folder, [port, monitorPort, routePort]) {
    Object.assign(this, { name, port, monitorPort, routePort });
    this.url = `nats://127.0.0.1:${port}`;
    this.store = join(folder, name);
    this.configFile = join(folder, `${name}.conf`);
  }

  get pid() {
    return this.#child?.pid;
  }

  configure(nodes, settings) {
    const cluster = {
      name: "test",
      listen: `127.0.0.1:${this.routePort}`,
      routes: nodes.filter((node) => node !== this).map(({ routePort }) => `nats://127.0.0.1:${routePort}`),
    };
    const config = {
      server_name: this.name,
      listen: `127.0.0.1:${this.port}`,
      http: `127.0.0.1:${this.monitorPort}`,
      jetstream: { store_dir: this.store, max_file_store: 2 ** 36 },
      ...(nodes.length > 1 && { cluster }),
      ...settings,
    };
    writeFileSync(this.configFile, JSON.stringify(config, null, 2));
  }

  /** Resolves once the node takes connections. It does nothing to one that is running. */
  async start() {
    if (this.#child) return;
    const program = peerProgram("/usr/sbin/nats-server");
    const child = spawn(program, ["-c", this.configFile], { stdio: ["ignore", "ignore", "pipe"] });
    this.#child = child;
    this.log = "";
    running.add(child);
    await new Promise((ready, fail) => {
      child.stderr.on("data", (text) => {
        this.log += text;
        if (this.log.includes("Server is ready")) ready();
      });
      child.on("error", fail);
      child.on("close", () => {
        running.delete(child);
        fail(new Error(`nats-server ended before it was ready:\n${this.log}`));
      });
    });
  }

  async kill() {
    const child = this.#child;
    this.#child = undefined;
    if (running.has(child) && child.kill("SIGKILL")) await once(child, "close");
  }

  /** What the node's monitoring port says, by default of JetStream. */
  async report(page = "jsz?streams=true&config=true") {
    return JSON.parse((await exchange("GET", `http://127.0.0.1:${this.monitorPort}/${page}`)).bytes);
  }
}

class Broker {
  constructor(folder, nodes) {
    this.folder = folder;
    this.nodes = nodes;
    /** The value of `--nats`. */
    this.url = nodes.map(({ url }) => url).join(",");
  }

  /** Starts the nodes that are down, and resolves once a cluster has a leader. */
  async start() {
    await Promise.all(this.nodes.map((node) => node.start()));
    if (this.nodes.length > 1) await eventually(async () => (await this.nodes[0].report()).meta_cluster?.leader);
  }

  async kill() {
    await Promise.all(this.nodes.map((node) => node.kill()));
  }

  /** Kills the broker and removes all that it stored. */
  async wipe() {
    await this.kill();
    for (const { store } of this.nodes) rmSync(store, { recursive: true, force: true });
  }

  /** The `config` and `state` of a stream, and the node that is its `leader`. It waits until there is one. */
  stream(name) {
    return eventually(async () => {
      for (const node of this.nodes.filter(({ pid }) => pid)) {
        const streams = ((await node.report()).account_details ?? []).flatMap((account) => account.stream_detail ?? []);
        const stream = streams.find((candidate) => candidate.name === name);
        if (stream && (this.nodes.length === 1 || stream.cluster?.leader === node.name)) {
          return { config: stream.config, state: stream.state, leader: node };
        }
      }
    });
  }

  async close() {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Other options are settings of nats-server, such as `max_payload`, `authorization` and `tls`. */
export async function startBroker({ nodes: count = 1, ...settings } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "voxeld-broker-"));
  const nodes = [];
  for (let index = 0; index < count; index++) {
    nodes.push(new BrokerNode(`node-${index}`, folder, await Promise.all([0, 1, 2].map(reservePort))));
  }
  for (const node of nodes) node.configure(nodes, settings);
  const broker = new Broker(folder, nodes);
  try {
    await broker.start();
  } catch (error) {
    await broker.close();
    throw error;
  }
  return broker;
}
