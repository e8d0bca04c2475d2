// The variables that preload a shim into the daemon.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../../support/daemon.mjs";

export function preloading(name) {
  const path = join(projectRoot, `build/shims/${name}.so`);
  assert.ok(existsSync(path), `${path} is missing; make test-faults builds it`);
  return { LD_PRELOAD: path, ASAN_OPTIONS: "verify_asan_link_order=0" };
}
