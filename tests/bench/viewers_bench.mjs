// What a viewer costs a follower and nginx, for docs/sizing.md. Everything goes through docs/deploy/nginx, with tokens.
// The figures are the servers' own processor time, so the slowness of these clients does not enter into them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import {
  EVERY_VOXEL,
  LAND_SUBSCRIPTION,
  LandStream,
  NearbyVoxels,
  QUALITIES,
  RecentCommits,
} from "../../build/land.mjs";
import { Client } from "../../web-viewer/client/dist/index.js";
import { startBroker } from "../cluster/support/broker.mjs";
import { startNginxBefore } from "../cluster/support/nginx.mjs";
import { closeAll, startFollower, startPrimary, untilCaughtUp } from "../cluster/support/nodes.mjs";
import { SECRET, sign } from "../operations/support/tokens.mjs";
import { Random } from "../support/random.mjs";
import { eventually } from "../support/suite.mjs";
import { ownKilobytes, processorMicroseconds, procFile } from "./support/gauges.mjs";
import { atMost, quick, row, sum, title } from "./support/measure.mjs";

const VIEWERS = quick ? 200 : 4000;
const EDITS = quick ? 3 : 20;
const REQUESTS = quick ? 500 : 15_000;
const COMMITS = quick ? 200 : 4000;
const VIEWS = quick ? 1 : 20;
const SECONDS = quick ? 0.5 : 3;
const CONNECTIONS = 32;
/** Viewers stand in a row this far apart, so each has about twenty others in sight. */
const SPACING = 18;
const SIGHT = 192;
/** Of four seconds, when the near edits come. They are uneven, as each puts off the next word of the far ones. */
const NEAR_AT_SECONDS = [0.1, 0.3, 2.6, 2.9];
const MOVING = quick ? 50 : 400;
const MOVE_MS = 50;

const tokens = Array.from({ length: VIEWERS }, (_, index) => sign({ sub: `viewer-${index}`, scope: "read" }));

/** Not the loader of its cache, which ends after a minute. */
function workersOf(parent) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return procFile(pid, "status").includes(`\nPPid:\t${parent}\n`) && procFile(pid, "cmdline").includes("worker");
    } catch {
      return false;
    }
  });
}

/** How much `gauge` rises in the follower and in nginx, for each of the things that `work` says it did. */
async function costOf({ follower, nginx }, work, gauge = processorMicroseconds) {
  const processes = [[follower.pid], workersOf(nginx.pid)];
  const read = () => processes.map((pids) => sum(pids.map(gauge)));
  const before = read();
  const { count, bytes } = await work();
  return [...read().map((value, index) => (value - before[index]) / count), bytes && bytes / count];
}

function table(heading) {
  title(`${heading.padEnd(66)}${["follower", "nginx", "bytes"].map((name) => name.padStart(10)).join("")}`);
}

function line(name, figures) {
  const cells = figures.map((figure) => figure?.toFixed(figure < 100 ? 1 : 0) ?? "");
  console.log(`  ${name.padEnd(64)}${cells.map((cell) => cell.padStart(10)).join("")}`);
  return figures;
}

/** Sockets that count what they hear, and parse none of it. */
class Crowd {
  sockets = [];
  heard = { subscribed: 0, diff: 0, progress: 0, presence: 0, shown: 0, bytes: 0 };

  async connect(url) {
    const openSome = async () => {
      while (this.sockets.length < VIEWERS) {
        const socket = new WebSocket(url, ["voxeld", `bearer.${tokens[this.sockets.length]}`]);
        this.sockets.push(socket);
        socket.on("message", (data) => {
          const [, type] = data.toString("latin1", 0, 32).match(/"type":"(\w+)"/);
          assert.ok(type in this.heard, String(data));
          this.heard[type]++;
          this.heard.bytes += data.length;
        });
        await once(socket, "open");
      }
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, openSome));
  }

  async untilAllHear(type, cause) {
    const goal = this.heard[type] + VIEWERS;
    await cause();
    await eventually(() => this.heard[type] >= goal);
  }

  subscribe(fieldsOf) {
    return this.untilAllHear("subscribed", () => {
      for (const [index, socket] of this.sockets.entries()) {
        socket.send(JSON.stringify({ type: "subscribe", ...fieldsOf(index) }));
      }
    });
  }

  /** As the viewer shows its user. */
  show(index, step = 0) {
    const mover = {
      key: `viewer-${index}`,
      pos: [index * SPACING, 80, (step % 500) / 100],
      state: { yaw: 135, pitch: -12.5 },
    };
    this.sockets[index].send(JSON.stringify({ type: "presence", id: "show", movers: [mover] }));
  }

  /** The first `count` of them move while `work` goes on. */
  async whileMoving(count, work) {
    let steps = 0;
    const timer = setInterval(() => {
      steps++;
      for (let index = 0; index < count; index++) this.show(index, steps);
    }, MOVE_MS);
    return work().finally(() => clearInterval(timer));
  }

  close(kept = 0) {
    for (const socket of this.sockets.splice(kept)) socket.terminate();
  }
}

/** A column that is out of the near box, and within the viewer's sight. */
function farColumn(random, { min, max }) {
  const [x, z] = [random.int(-4000, 4000), random.int(-4000, 4000)];
  const isNear = x > min[0] - 256 && x < max[0] + 256 && z > min[2] - 256 && z < max[2] + 256;
  return isNear ? farColumn(random, { min, max }) : [x, z];
}

async function measureSockets(site, crowd, nearBox) {
  const gameBox = (index) => ({ min: [-128 - index, -128, -128], max: [127, 127, 127] });
  // No two boxes are the same, so no two viewers share a message.
  const asViewer = (index) => ({
    ...LAND_SUBSCRIPTION,
    min: nearBox.min.with(1, nearBox.min[1] - index),
    max: nearBox.max,
    blocks: "changed",
    presence: { min: [index * SPACING - SIGHT, -SIGHT, -SIGHT], max: [index * SPACING + SIGHT, SIGHT, SIGHT] },
  });
  const random = new Random(1);
  let edits = 0;
  // Each is of a new voxel, so that it changes something.
  const editNear = () => site.world.setVoxel([0, 100 + (edits >> 6), edits++ & 63], "planks");
  const editFar = () => site.world.setVoxel(farColumn(random, nearBox).toSpliced(1, 0, 300), "planks");

  async function arrive() {
    await crowd.connect(`${site.nginx.url.replace("http", "ws")}${site.root}/live`);
    await crowd.subscribe(gameBox);
    return { count: VIEWERS };
  }

  async function deliver() {
    const { bytes } = crowd.heard;
    for (let count = 0; count < EDITS; count++) await crowd.untilAllHear("diff", editNear);
    return { count: EDITS * VIEWERS, bytes: crowd.heard.bytes - bytes };
  }

  async function editFor(seconds, rate, nearAt = []) {
    const [start, { bytes, diff }, receipts] = [performance.now(), crowd.heard, []];
    const nearOnes = nearAt.map((second) => Math.round(second * rate));
    while (receipts.length < rate * seconds) {
      receipts.push(nearOnes.includes(receipts.length) ? editNear() : editFar());
      await sleep(start + (1000 * receipts.length) / rate - performance.now());
    }
    await Promise.all([...receipts, sleep(start + 1000 * seconds - performance.now())]);
    await eventually(() => crowd.heard.diff - diff > (nearOnes.length - 1) * VIEWERS);
    return { count: crowd.sockets.length * seconds, bytes: crowd.heard.bytes - bytes };
  }

  table(`With ${VIEWERS} sockets, each with a token and a box of its own`);
  let arrival;
  const timeArrival = async () => {
    arrival = await costOf(site, arrive);
    return { count: VIEWERS };
  };
  line("memory for one, KiB", await costOf(site, timeArrival, ownKilobytes));
  line("connecting and subscribing, µs", arrival);
  line("delivering a diff, µs", await costOf(site, deliver));
  for (const rate of [0, 10, 100]) {
    line(`a second of ${rate} edits outside its box, µs`, await costOf(site, () => editFor(SECONDS, rate)));
  }

  await crowd.untilAllHear("shown", () => {
    for (const index of crowd.sockets.keys()) crowd.show(index);
  });
  await sleep(200);
  await crowd.untilAllHear("presence", () => crowd.subscribe(asViewer));
  table("The same as viewers, who stand in sight of 20 others, while one moves, in µs");
  const secondOf = (moving, ...load) => costOf(site, () => crowd.whileMoving(moving, () => editFor(...load)));
  line("a second with no edit", await secondOf(1, SECONDS, 0));
  line("a second of 10 edits, one of them near", await secondOf(1, 4, 10, NEAR_AT_SECONDS));
  const crowded = line("a second of 100 edits, one of them near", await secondOf(1, 4, 100, NEAR_AT_SECONDS));
  crowd.close(MOVING);
  await eventually(async () =>
    (
      await (await fetch(`${site.follower.url}/metrics`, { headers: { Authorization: `Bearer ${sign()}` } })).text()
    ).includes(`voxeld_sockets ${MOVING}\n`),
  );
  line(`a second with no edit, of ${MOVING} who all move`, await secondOf(MOVING, SECONDS, 0));
  return crowded;
}

/** Sends `count` requests, taking them and the tokens in turn. */
async function replay(url, requests, count, check = () => {}) {
  const agent = new Agent({ keepAlive: true });
  let [sent, bytes] = [0, 0];
  const sendSome = async () => {
    while (sent < count) {
      const { path, method, type, body } = requests[sent % requests.length];
      const headers = { Authorization: `Bearer ${tokens[sent++ % VIEWERS]}`, ...(type && { "Content-Type": type }) };
      const [reply] = await once(request(url + path, { agent, method, headers }).end(body), "response");
      assert.equal(reply.statusCode, 200);
      check(reply);
      for await (const piece of reply) bytes += piece.length;
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, sendSome));
  agent.destroy();
  return { count, bytes };
}

/** Runs the viewer's own loader, and gives what it asks for: at first, and after an edit. */
async function recordViewer({ primary, world, info }) {
  const requests = [];
  const record = (url, init) => {
    const { method, headers, body } = init;
    requests.push({ path: url.slice(primary.url.length), method, type: headers.get("content-type"), body });
    return fetch(url, init);
  };
  const recorded = new Client(primary.url, { token: tokens[0], fetch: record }).world(info.id);
  const { revision: first } = await world.info();
  const commits = new RecentCommits();
  const stream = new LandStream(recorded, commits, EVERY_VOXEL, first, QUALITIES.high);
  let shown;
  const untilShown = async (revision, cause) => {
    shown = await new Promise((done, fail) => {
      stream.published.listen((snapshot) => snapshot.isComplete && snapshot.revision === revision && done(snapshot));
      stream.failed.listen(fail);
      cause();
    });
    return requests.splice(0);
  };
  const [x, y, z] = info.spawn;
  // The viewer also reads the signs around it, and keeps the voxels at the camera.
  await recorded.data({ min: [x - 64, y - 64, z - 64], max: [x + 63, y + 63, z + 63], rev: first, limit: 10_000 });
  const voxels = new NearbyVoxels(recorded, commits);
  const wantVoxels = (revision) => voxels.want([{ min: [x, y, z], max: [x, y, z] }], revision);
  wantVoxels(first);
  const firstView = await untilShown(first, () => stream.look([x, y + 17, z], [0, 0, -1]));

  const nearBox = shown.near;
  const live = world.live({
    ...LAND_SUBSCRIPTION,
    ...nearBox,
    onSubscribed: (subscribed) => commits.begin(subscribed),
    onCommit: (commit) => commits.note(commit.revision, commit.far, commit),
    onProgress: (revision, far) => commits.note(revision, far),
  });
  await eventually(() => live.revision === first);
  const afterEdits = async (places) => {
    let revision;
    for (const pos of places) ({ revision } = await world.setVoxel(pos, "planks"));
    await eventually(() => live.revision === revision);
    wantVoxels(revision);
    return untilShown(revision, () => stream.goTo(revision));
  };
  const onGround = async ([x, z]) => {
    const { heights } = await world.heightmap({ min: [x, -256, z], max: [x, 1023, z] });
    return [x, heights[0][0] + 1, z];
  };
  const random = new Random(2);
  const near = await afterEdits([[x, y, z]]);
  assert.equal(voxels.blockAt([x, y, z]), (await world.voxel([x, y, z])).id);
  const far = await afterEdits([await onGround([x + 2000, z])]);
  const scattered = await afterEdits(
    await Promise.all(Array.from({ length: 99 }, () => onGround(farColumn(random, nearBox)))),
  );
  live.close();
  return { firstView, near, far, scattered, nearBox };
}

async function measureRequests(site, { firstView, near, far, scattered }) {
  const { nginx, follower, root, info } = site;
  const costOfRounds = async (url, requests, rounds, check) => {
    await replay(url, requests, Math.max(requests.length, 2 * CONNECTIONS));
    return costOf(site, async () => ({
      ...(await replay(url, requests, rounds * requests.length, check)),
      count: rounds,
    }));
  };

  table("The viewer's requests, in µs");
  const makeAndStore = async () => {
    const { bytes } = await replay(nginx.url, firstView, firstView.length);
    await sleep(1000);
    return { count: 1, bytes };
  };
  const costs = {
    cold: line("the first view at high quality, of land yet to be made", await costOf(site, makeAndStore)),
  };
  for (const [key, name, requests, count] of [
    ["view", "the same where another viewer has been", firstView, VIEWS * firstView.length],
    ["near", "meshes, light and voxels after an edit close by", near, REQUESTS],
    ["far", "meshes after an edit 2,000 voxels away", far, REQUESTS],
    ["scattered", "meshes after 99 edits all over its view", scattered, REQUESTS / 4],
  ]) {
    const cost = await costOfRounds(nginx.url, requests, Math.ceil(count / requests.length));
    costs[key] = line(`${name} (requests: ${requests.length})`, cost);
  }

  const mesh = [{ path: `${root}/meshes/${info.spawn.map((voxel) => voxel >> 5).join("/")}?rev=0` }];
  const isHit = ({ headers }) => assert.match(headers["server-timing"], /HIT/);
  table("GET of one mesh by id and revision, with a token, in µs");
  line("from nginx's cache", await costOfRounds(nginx.url, mesh, REQUESTS, isHit));
  line("from the follower's, without nginx", await costOfRounds(follower.url, mesh, REQUESTS));
  return costs;
}

/** The sums of docs/sizing.md, for the follower. */
function sizeCrowd([socket], costs) {
  const [cold, view, near, far, scattered] = Object.values(costs).map(([follower]) => follower);
  const coresOf = (microseconds) => (100_000 * microseconds) / 500_000;
  const allButFar = socket + near + (view + cold / 20) / 300;
  title("100,000 crowded viewers");
  const [cores, networkThreads] = [coresOf(allButFar + far), coresOf(near + far + view / 300)];
  const followersWith = (socketThreads) =>
    Math.ceil(Math.max(cores / 8, networkThreads / 4, coresOf(socket) / socketThreads, 100_000 / 20_000));
  atMost("cores of followers", cores, 120);
  atMost("followers of 8 cores", followersWith(4), 30);
  row("if each had only one socket thread", followersWith(1), "followers");
  row("if the far edits are all over each one's view", coresOf(allButFar + scattered), "cores");
}

async function measureFollowing(site) {
  let made = 0;
  const editSome = async () => {
    while (made < COMMITS) await site.world.edit({ ops: [{ op: "set", pos: [made++, 300, 0], block: "planks" }] });
  };
  const follow = async () => {
    await Promise.all(Array.from({ length: CONNECTIONS }, editSome));
    await untilCaughtUp(site.primary, site.follower);
    return { count: COMMITS };
  };
  table("Keeping up with the primary, in µs");
  line(`a commit of one voxel, from ${CONNECTIONS} editors`, (await costOf(site, follow)).slice(0, 1));
}

const [site, crowd] = [{}, new Crowd()];
try {
  site.broker = await startBroker();
  site.primary = await startPrimary(site.broker, { secret: SECRET });
  site.follower = await startFollower(site.broker, site.primary, { secret: SECRET, args: ["--rate-limit", "1000000"] });
  site.nginx = await startNginxBefore(site.primary, [site.follower]);
  site.world = new Client(site.primary.url, { token: sign() }).world("main");
  site.info = await site.world.info();
  site.root = `/v1/worlds/${site.info.id}`;
  const recorded = await recordViewer(site);
  await untilCaughtUp(site.primary, site.follower);
  const requests = await measureRequests(site, recorded);
  const socket = await measureSockets(site, crowd, recorded.nearBox);
  crowd.close();
  await measureFollowing(site);
  sizeCrowd(socket, requests);
} finally {
  await closeAll([crowd, site.nginx, site.follower, site.primary, site.broker]);
}
