// The frame of a test file: one daemon for its tests, which must end cleanly.
import { after, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Api } from "./api.mjs";
import { startDaemon } from "./daemon.mjs";
import { closeSockets } from "./socket.mjs";

/** Only a hang takes this long. */
const HANG_MS = 180_000;

/** `define({api, daemon})` declares the tests. `options` are those of `startDaemon`. */
export async function daemonSuite(name, define, options = {}) {
  const daemon = await startDaemon(options);
  describe(name, { timeout: HANG_MS }, () => {
    define({ api: new Api(daemon.url), daemon });
    it("leaves a daemon that stops cleanly", () => daemon.stop());
    after(() => {
      closeSockets();
      return daemon.close();
    });
  });
}

/** Polls for something that happens in the background, and gives the first truthy result. */
export async function eventually(check) {
  for (const start = Date.now(); Date.now() - start < HANG_MS / 3; await sleep(20)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`This never came true: ${check}`);
}

/** Prunes a world to its newest revisions, then lets it keep everything again. */
export async function prune(world, keep) {
  const { revision } = await world.ok("PATCH", "", { retention: { max_revisions: keep } });
  await eventually(async () => (await world.get("")).oldest_revision >= revision - keep + 1);
  await world.ok("PATCH", "", { retention: null });
}
