// A continuous miner works a coal seam in three bounded worlds of 10 cm voxels.
//
//     node web-viewer/client/examples/miner.mjs
//
// Each tick it casts its collision lines, then cuts. A tick is one commit in each world that the machine reaches, so
// no screen shows half a cut, and the pose in `meta` makes the log a recording of the whole exercise.
// The machine itself is shown through presence, which stores nothing, unless --record asks for it in voxels.
import { setTimeout as sleep } from "node:timers/promises";
import { runCommand, viewerLink } from "./command.mjs";
import * as machine from "./miner-machine.mjs";
import { openSite } from "./miner-site.mjs";

const OPTIONS = {
  world: ["mine", "the start of the three new worlds' names"],
  ticks: [3600, "how many ticks to run; 108000 is an hour"],
  rate: [machine.TICKS_PER_SECOND, "ticks a second"],
  fast: [false, "run at full speed"],
  lines: [256, "collision lines a tick"],
  lane: [8, `the first lane to cut, from 0 to ${machine.LANES - 1}`],
  record: [false, "draw the machine in voxels, so that the timeline replays it"],
  bare: [false, "cut without showing the machine"],
};
const REPORT_EVERY_MS = 2000;

/** How many lines meet rock, in any of the panels that they reach. */
async function countContacts(panels, pose, lines) {
  if (lines === 0) return 0;
  const replies = await Promise.all(
    panels.map((panel) => panel.world.raycasts(machine.collisionLines(panel, pose, lines))),
  );
  return replies[0].hits.filter((_, line) => replies.some(({ hits }) => hits[line] !== null)).length;
}

function describe(won) {
  const rock = [...won].filter(([block]) => block !== "coal").reduce((sum, [, volume]) => sum + volume, 0);
  return `${(won.get("coal") ?? 0).toFixed(3)} m³ of coal and ${rock.toFixed(3)} m³ of rock`;
}

/** A view from above and behind the machine, along its lane. */
function watchLink(client, panels, lane) {
  const [x, y, z] = machine.poseAt(0, lane).drum;
  const panel = panels.find((candidate) => candidate.overlaps([z, z]));
  const eye = panel.point([x - 8.5, y + 5, z + 3.6]).map(Math.round);
  return `${viewerLink(client, panel.info)}&at=${eye}&look=-66,-32&mode=fly`;
}

async function runTick(sockets, tick, options, won) {
  const last = machine.poseAt(Math.max(tick - 1, 0), options.lane);
  const pose = machine.poseAt(tick, options.lane);
  const panels = [...sockets.keys()].filter((panel) => [last, pose].some((at) => panel.overlaps(machine.reach(at))));
  const meta = { ...pose, contacts: await countContacts(panels, pose, options.lines) };

  const cuts = panels.map((panel) => {
    const cut = machine.cutOp(panel, last, pose);
    const ops = options.record ? [machine.eraseOp(panel, last), cut, ...machine.drawOps(panel, pose)] : [cut];
    return sockets.get(panel).edit({ actor: "miner-1", tick, label: pose.phase, meta, ops });
  });
  if (!options.record && !options.bare) {
    for (const [panel, socket] of sockets) socket.show(panels.includes(panel) ? [machine.moverOf(panel, pose)] : []);
  }
  for (const receipt of await Promise.all(cuts)) {
    for (const [block, volume] of Object.entries(receipt.cubic_metres.removed)) {
      if (block !== "air" && !machine.MACHINE_BLOCKS.includes(block)) won.set(block, (won.get(block) ?? 0) + volume);
    }
  }
  return meta;
}

async function mine(client, options) {
  if (options.rate === 0) throw new Error("--rate must be at least 1. For full speed, give --fast.");
  if (options.lane >= machine.LANES) throw new Error(`--lane must be below ${machine.LANES}.`);
  if (options.record && options.bare) throw new Error("Give either --record or --bare.");
  const panels = await openSite(client, options.world);
  console.log(`Worlds: ${panels.map(({ info }) => info.name).join(", ")}`);
  console.log(`Watch at ${watchLink(client, panels, options.lane)}`);

  // A socket that fails for good also rejects its edits, which is where this program hears of it.
  const sockets = new Map(panels.map((panel) => [panel, panel.world.live({ subscribe: false, onError() {} })]));
  const won = new Map();
  let stopped = false;
  process.once("SIGINT", () => {
    stopped = true;
  });
  try {
    const start = performance.now();
    let reported = start;
    let tick = 0;
    for (; tick < options.ticks && !stopped; tick++) {
      if (!options.fast) await sleep(Math.max(start + (1000 * tick) / options.rate - performance.now(), 0));
      const { lane, phase, contacts } = await runTick(sockets, tick, options, won);
      if (performance.now() - reported < REPORT_EVERY_MS) continue;
      reported = performance.now();
      console.log(
        `tick ${tick}, lane ${lane}, ${phase}: ${contacts} of ${options.lines} lines touch; ${describe(won)}`,
      );
    }
    console.log(`Won ${describe(won)} in ${tick} ticks.`);
  } finally {
    for (const socket of sockets.values()) socket.close();
  }
}

await runCommand("miner-1", "A continuous miner cuts a coal seam, and prints the volume won.", OPTIONS, mine);
