// A daemon under shims/injector.c, and the switches of its faults.
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder, withDaemon } from "../../operations/support/process.mjs";
import { preloading } from "./shims.mjs";

/** The switches, and the variables that put a daemon under them. */
export function createInjector() {
  const folder = scratchFolder();
  const faults = {
    begin: (name) => writeFileSync(join(folder, name), ""),
    end: (name) => rmSync(join(folder, name)),
    shiftClock: (seconds) => symlinkSync(`${seconds}`, join(folder, "clock")),
  };
  return { faults, env: { ...preloading("injector"), FAULTS: folder } };
}

/** As `withDaemon`, with `faults` besides. */
export function withFaults(use) {
  const { faults, env } = createInjector();
  return withDaemon({ env }, (running) => use({ ...running, faults }));
}
