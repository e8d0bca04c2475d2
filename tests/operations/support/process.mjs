// The daemon's other commands, scratch folders, and what the kernel says of a process.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Api } from "../../support/api.mjs";
import { daemonBinary, startDaemon } from "../../support/daemon.mjs";
import { eventually } from "../../support/suite.mjs";

/** Resolves to `{code, stdout, stderr}`. A command that wrongly starts serving is stopped after a minute. */
export function voxeld(args, env = {}) {
  return new Promise((resolve) => {
    execFile(daemonBinary, args, { env, timeout: 60_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

/** Asserts success, and gives the output. */
export async function succeeds(args, env) {
  const { code, stdout, stderr } = await voxeld(args, env);
  assert.equal(code, 0, `voxeld ${args.join(" ")}: ${stdout}${stderr}`);
  return stdout;
}

/** Asserts an orderly failure that gives this cause. */
export async function fails(cause, args, env) {
  const { code, stdout, stderr } = await voxeld(args, env);
  assert.ok(code === 1 || code === 2, `voxeld ${args.join(" ")} ended with ${code}: ${stdout}${stderr}`);
  assert.match(stdout + stderr, cause);
}

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export function scratchFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "voxeld-test-")));
  return folders.at(-1);
}

/** Calls `use({daemon, api})` with a daemon of its own, which must then end cleanly. */
export async function withDaemon(options, use) {
  const daemon = await startDaemon(options);
  try {
    return await use({ daemon, api: new Api(`http://127.0.0.1:${daemon.port}`) });
  } finally {
    await daemon.close();
  }
}

/** Holds the daemon still during `work()`, so that it finds all that was sent meanwhile at once. */
export async function whileFrozen({ pid }, work) {
  const isStopped = (thread) => /\) T /.test(readFileSync(`/proc/${pid}/task/${thread}/stat`, "utf8"));
  process.kill(pid, "SIGSTOP");
  try {
    await eventually(() => readdirSync(`/proc/${pid}/task`).every(isStopped));
    return await work();
  } finally {
    process.kill(pid, "SIGCONT");
  }
}

function statusMegabytes(daemon, name) {
  return Number(readFileSync(`/proc/${daemon.pid}/status`, "utf8").match(new RegExp(`${name}:\\s*(\\d+)`))[1]) / 1024;
}

/** Leaves out the pages of mapped files, which the kernel takes back at will. */
export function heapMegabytes(daemon) {
  return statusMegabytes(daemon, "RssAnon");
}

export function residentMegabytes(daemon) {
  return statusMegabytes(daemon, "VmRSS");
}

export function peakMegabytes(daemon) {
  return statusMegabytes(daemon, "VmHWM");
}

export function openFiles(daemon) {
  return readdirSync(`/proc/${daemon.pid}/fd`).length;
}
