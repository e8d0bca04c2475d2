// Runs the programs that build and hold containers.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";

/** Gives what it printed, and throws if it fails. */
export function output(program, ...args) {
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 26 }).trim();
}

/** For long work, whose progress goes to stderr. */
export function showing(program, ...args) {
  execFileSync(program, args, { stdio: ["ignore", 2, 2] });
}

/** `serving` resolves once the daemon that it runs says so, and `ended` with the exit code. */
export function background(program, ...args) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "close").then(([code, signal]) => signal ?? code);
  const serving = new Promise((ready, fail) => {
    child.stdout.on("data", (text) => text.includes("is serving") && ready());
    ended.then((how) => fail(new Error(`${program} ended with ${how} before serving`)));
  });
  return { child, serving, ended };
}
