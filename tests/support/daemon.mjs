// Runs the real daemon for a test or benchmark, on a free port and a directory of its own.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));
export const daemonBinary = resolve(projectRoot, process.env.VOXELD_BIN ?? "build/voxeld");

const LOG_TAIL_CHARACTERS = 64 * 1024;
/** Only a hung daemon takes this long to stop. */
const STOP_DEADLINE_MS = 60_000;

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** The caller's own VOXELD_* settings must not reach a test's daemon. */
function cleanEnvironment() {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("VOXELD_")));
}

class Daemon {
  /** Like `http://127.0.0.1:4711`, with no slash at the end. It stays the same over restarts. */
  url;
  /** The end of what the daemon has written to stderr. */
  log = "";
  #child;
  #exit;

  constructor({ args = [], env = {}, dataDir, port = 0, binary = daemonBinary }) {
    this.binary = binary;
    this.port = port;
    this.args = args;
    this.env = env;
    this.ownsDataDir = dataDir === undefined;
    this.dataDir = dataDir ?? mkdtempSync(join(tmpdir(), "voxeld-test-"));
  }

  get pid() {
    return this.#child?.pid;
  }

  async start() {
    const args = ["serve", "--data", this.dataDir, "--listen", `127.0.0.1:${this.port}`, ...this.args];
    const env = { ...cleanEnvironment(), ...this.env };
    const child = spawn(this.binary, args, { env, stdio: ["ignore", "pipe", "pipe"] });
    running.add(child);
    child.stderr.on("data", (text) => {
      this.log = (this.log + text).slice(-LOG_TAIL_CHARACTERS);
    });
    this.#exit = new Promise((done) => {
      child.on("error", (error) => done(error.message));
      child.on("close", (code, signal) => done(signal ?? code));
    }).finally(() => running.delete(child));

    this.url = await new Promise((ready, fail) => {
      let output = "";
      child.stdout.on("data", (text) => {
        output += text;
        const address = output.match(/serving (http:\S+)\/\s/);
        if (address) ready(address[1]);
      });
      this.#exit.then((how) => fail(new Error(`${this.binary} ended with ${how} before serving:\n${this.log}`)));
    });
    this.port = Number(new URL(this.url).port);
    this.#child = child;
  }

  /** Stops with SIGTERM, and throws unless the exit is clean. A crash or a sanitizer's finding shows here. */
  stop() {
    return this.#end("SIGTERM", 0);
  }

  /** Ends the daemon with no chance to tidy up. */
  kill() {
    return this.#end("SIGKILL", "SIGKILL");
  }

  /** Stops the daemon if it is running, and starts it on the same port and data. */
  async restart() {
    await this.stop();
    await this.start();
  }

  /** Stops the daemon, and removes its data unless the directory was the caller's. */
  async close() {
    try {
      await this.stop();
    } finally {
      if (this.ownsDataDir) rmSync(this.dataDir, { recursive: true, force: true });
    }
  }

  async #end(signal, expected) {
    const child = this.#child;
    if (!child) return;
    this.#child = undefined;
    child.kill(signal);
    const deadline = setTimeout(() => child.kill("SIGKILL"), STOP_DEADLINE_MS);
    const how = await this.#exit;
    clearTimeout(deadline);
    if (how !== expected) throw new Error(`voxeld ended with ${how}, not ${expected}:\n${this.log}`);
  }
}

/** `args` are further flags of `voxeld serve`, and `env` further variables. Resolves once the daemon serves. */
export async function startDaemon(options = {}) {
  const daemon = new Daemon(options);
  try {
    await daemon.start();
  } catch (error) {
    await daemon.close();
    throw error;
  }
  return daemon;
}
