// A daemon under shims/injector.c, and the switches of its faults.
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder, withDaemon } from "../../operations/support/process.mjs";
import { preloading } from "./shims.mjs";

/** As `withDaemon`, with `faults` besides. */
export function withFaults(use) {
  const folder = scratchFolder();
  const faults = {
    begin: (name) => writeFileSync(join(folder, name), ""),
    end: (name) => rmSync(join(folder, name)),
    shiftClock: (seconds) => symlinkSync(`${seconds}`, join(folder, "clock")),
  };
  return withDaemon({ env: { ...preloading("injector"), FAULTS: folder } }, (running) => use({ ...running, faults }));
}
