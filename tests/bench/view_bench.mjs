// What the first full view costs, from a cold start: the viewer's own loader runs against a new daemon.
import { VIEW_DISTANCE } from "../../build/land.mjs";
import { startDaemon } from "../support/daemon.mjs";
import { cpuSeconds } from "./support/processes.mjs";
import { loadFirstView } from "./support/view.mjs";

const SEEDS = [1, 2, 3];
const TARGET = { megabytes: 8, serverSeconds: 1 };

async function firstView(seed, quality) {
  const daemon = await startDaemon({ args: ["--seed", String(seed)] });
  try {
    const [cpuBefore, startedAt] = [cpuSeconds(daemon.pid), performance.now()];
    const { loaded, traffic } = await loadFirstView(daemon.url, "main", quality);
    return {
      quality,
      seed,
      nodes: loaded.length,
      quads: loaded.reduce((sum, piece) => sum + piece.quads.count, 0),
      requests: traffic.requests,
      MB: (traffic.bytes / 1e6).toFixed(2),
      "work s": (traffic.serverMs.get("work") / 1000).toFixed(2),
      "CPU s": (cpuSeconds(daemon.pid) - cpuBefore).toFixed(2),
      "wall s": ((performance.now() - startedAt) / 1000).toFixed(2),
    };
  } finally {
    await daemon.close();
  }
}

const rows = [];
for (const quality of ["low", "high"]) for (const seed of SEEDS) rows.push(await firstView(seed, quality));

console.log(
  `\nThe first full view, ${VIEW_DISTANCE} voxels all round. Work is the sum of Server-Timing, CPU the daemon's own.`,
);
for (const cells of [Object.keys(rows[0]), ...rows.map(Object.values)])
  console.log(cells.map((cell) => String(cell).padStart(10)).join(""));

function atMost(claim, column, target) {
  const worst = Math.max(...rows.map((row) => Number(row[column])));
  console.log(`  ${worst <= target ? "met " : "MISS"}  ${claim}: ${worst.toFixed(2)} (target: at most ${target})`);
}
atMost("megabytes of the costliest view", "MB", TARGET.megabytes);
atMost("server CPU seconds of the costliest view", "CPU s", TARGET.serverSeconds);
