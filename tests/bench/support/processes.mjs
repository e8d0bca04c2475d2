// Peers and load programs, none of which outlives the benchmark.
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectRoot } from "../../support/daemon.mjs";

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill();
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

export const benchFile = (path) => join(projectRoot, "tests/bench", path);
export const builtProgram = (path) => join(projectRoot, "build/release/tests/bench", path);

/** `ended` gives the standard output, and rejects unless the program exits with 0 or was stopped. */
export function start(program, args = [], options = {}) {
  const child = spawn(program, args.map(String), { ...options, stdio: ["ignore", "pipe", "pipe"] });
  running.add(child);
  let output = "";
  let errors = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  child.stderr.on("data", (text) => {
    errors += text;
  });
  const ended = new Promise((done, fail) => {
    child.on("error", fail);
    child.on("close", (code, signal) => {
      running.delete(child);
      if (code === 0 || child.killed) done(output);
      else fail(new Error(`${program} ended with ${signal ?? code}:\n${output}${errors}`));
    });
  });
  const stop = () => {
    child.kill();
    return ended;
  };
  return { pid: child.pid, stdout: child.stdout, ended, stop };
}

export function run(program, args, options) {
  return start(program, args, options).ended;
}

/** User and system time: of all of its threads, or of those of its `children` that have ended. */
export function cpuSeconds(pid, whose = "own") {
  const CLOCK_TICKS_PER_SECOND = 100;
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const first = whose === "children" ? 13 : 11;
  return (Number(fields[first]) + Number(fields[first + 1])) / CLOCK_TICKS_PER_SECOND;
}

/** The figures that a program printed as JSON, on a line that starts with `result`. */
export function resultIn(output) {
  const line = output.match(/^result (.*)$/m);
  if (!line) throw new Error(`There is no result in:\n${output}`);
  return JSON.parse(line[1]);
}

/** The folder is on the same disk as the daemon's data. TMPDIR moves both. */
export async function withFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), "voxeld-bench-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Loads `url` from one thread, and throws if any request failed. `script` is a file in wrk/. */
export async function runWrk(url, { seconds, connections, script = "report.lua" }) {
  const args = ["-t1", `-c${connections}`, `-d${seconds}s`, "--timeout", "30s", "-s", script, url];
  const result = resultIn(await run("wrk", args, { cwd: benchFile("wrk") }));
  if (result.failures > 0 || result.requests === 0) throw new Error(`wrk on ${url}: ${JSON.stringify(result)}`);
  return { ...result, rate: result.requests / result.seconds };
}
