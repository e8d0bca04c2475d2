// What a viewer costs a follower and nginx, for docs/sizing.md. Everything goes through docs/deploy/nginx, with tokens.
// The figures are the servers' own processor time, so the slowness of these clients does not enter into them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { EVERY_VOXEL, LandStream, QUALITIES, RecentCommits } from "../../build/land.mjs";
import { Client } from "../../web-viewer/client/dist/index.js";
import { startBroker } from "../cluster/support/broker.mjs";
import { startNginxBefore } from "../cluster/support/nginx.mjs";
import { closeAll, startFollower, startPrimary, untilCaughtUp } from "../cluster/support/nodes.mjs";
import { SECRET, sign } from "../operations/support/tokens.mjs";
import { eventually } from "../support/suite.mjs";
import { quick, sum, title } from "./support/measure.mjs";

const VIEWERS = quick ? 200 : 4000;
const EDITS = quick ? 3 : 20;
const REQUESTS = quick ? 500 : 15_000;
const COMMITS = quick ? 200 : 4000;
const VIEWS = quick ? 1 : 20;
const SECONDS = quick ? 0.5 : 3;
const CONNECTIONS = 32;
/** As the viewer subscribes. */
const WHOLE_WORLD = { lods: [0, 1, 2, 3, 4, 5, 6, 7], runs: false, light: true };

const tokens = Array.from({ length: VIEWERS }, (_, index) => sign({ sub: `viewer-${index}`, scope: "read" }));
const procFile = (pid, name) => readFileSync(`/proc/${pid}/${name}`, "utf8");

function processorMicroseconds(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return sum(threads.map((thread) => Number.parseInt(procFile(pid, `task/${thread}/schedstat`), 10))) / 1000;
}

/** Leaves out mapped files, and the kernel's memory for sockets. */
function ownKilobytes(pid) {
  return Number(procFile(pid, "status").match(/^RssAnon:\s*(\d+)/m)[1]);
}

function childrenOf(parent) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return procFile(pid, "status").includes(`\nPPid:\t${parent}\n`);
    } catch {
      return false;
    }
  });
}

/** How much `gauge` rises in the follower and in nginx, for each of the things that `work` says it did. */
async function costOf({ follower, nginx }, work, gauge = processorMicroseconds) {
  const processes = [[follower.pid], childrenOf(nginx.pid)];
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
}

/** Sockets that count what they hear, and parse none of it. */
class Crowd {
  sockets = [];
  heard = { subscribed: 0, diff: 0, progress: 0, bytes: 0 };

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

  close() {
    for (const socket of this.sockets) socket.terminate();
  }
}

async function measureSockets(site, crowd) {
  const ownBox = (index) => ({ min: [-128 - index, -128, -128], max: [127, 127, 127] });
  let edits = 0;
  // Each is of a new voxel, so that it changes something.
  const edit = (x) => site.world.setVoxel([x, 100 + (edits >> 6), edits++ & 63], "planks");

  async function arrive() {
    await crowd.connect(`${site.nginx.url.replace("http", "ws")}${site.root}/live`);
    await crowd.subscribe(ownBox);
    return { count: VIEWERS };
  }

  async function deliver() {
    const { bytes } = crowd.heard;
    for (let count = 0; count < EDITS; count++) await crowd.untilAllHear("diff", () => edit(0));
    return { count: EDITS * VIEWERS, bytes: crowd.heard.bytes - bytes };
  }

  async function editElsewhere(rate) {
    const [start, { bytes }, receipts] = [performance.now(), crowd.heard, []];
    while (receipts.length < rate * SECONDS) {
      receipts.push(edit(5000));
      await sleep(start + (1000 * receipts.length) / rate - performance.now());
    }
    await Promise.all([...receipts, sleep(start + 1000 * SECONDS - performance.now())]);
    return { count: VIEWERS * SECONDS, bytes: crowd.heard.bytes - bytes };
  }

  table(`With ${VIEWERS} sockets, each with a token of its own`);
  let arrival;
  const timeArrival = async () => {
    arrival = await costOf(site, arrive);
    return { count: VIEWERS };
  };
  line("memory for one, KiB", await costOf(site, timeArrival, ownKilobytes));
  line("connecting and subscribing, µs", arrival);
  line("a second with no edit, µs for each socket", await costOf(site, () => editElsewhere(0)));
  line("delivering a diff to a box of its own, µs", await costOf(site, deliver));
  for (const rate of [10, 100]) {
    line(
      `a second of ${rate} edits outside its box, µs for each socket`,
      await costOf(site, () => editElsewhere(rate)),
    );
  }
  await crowd.subscribe(() => WHOLE_WORLD);
  const delivery = await costOf(site, deliver);
  line("delivering a diff of the whole world, as to the viewer, µs", delivery);
  line("so deliveries a second of one busy thread", [1e6 / delivery[0], 1e6 / delivery[1]]);
}

/** Sends `count` requests, taking them and the tokens in turn. */
async function replay(url, requests, count, check = () => {}) {
  const agent = new Agent({ keepAlive: true });
  let [sent, bytes] = [0, 0];
  const sendSome = async () => {
    while (sent < count) {
      const { path, method, body } = requests[sent % requests.length];
      const headers = { Authorization: `Bearer ${tokens[sent++ % CONNECTIONS]}` };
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
    requests.push({ path: url.slice(primary.url.length), method: init.method, body: init.body });
    return fetch(url, init);
  };
  const recorded = new Client(primary.url, { token: tokens[0], fetch: record }).world(info.id);
  const { revision: first } = await world.info();
  const commits = new RecentCommits();
  const stream = new LandStream(recorded, commits, EVERY_VOXEL, first, QUALITIES.high);
  const untilShown = async (revision, cause) => {
    await new Promise((done, fail) => {
      stream.published.listen((snapshot) => snapshot.isComplete && snapshot.revision === revision && done());
      stream.failed.listen(fail);
      cause();
    });
    return requests.splice(0);
  };
  const [x, y, z] = info.spawn;
  const firstView = await untilShown(first, () => stream.look([x, y + 17, z], [0, 0, -1]));

  const afterEdit = async (pos) => {
    const { revision } = await world.edit({ ops: [{ op: "set", pos, block: "planks" }] });
    let live;
    const commit = await new Promise((onCommit, onError) => {
      live = world.live({ ...WHOLE_WORLD, since: revision - 1, onCommit, onError });
    });
    commits.note(commit);
    live.close();
    return untilShown(revision, () => stream.goTo(revision));
  };
  const near = await afterEdit([x, y, z]);
  const { heights } = await world.heightmap({ min: [x + 2000, -256, z], max: [x + 2000, 1023, z] });
  const far = await afterEdit([x + 2000, heights[0][0] + 1, z]);

  // The viewer also keeps the voxels around the camera, and fetches those that an edit has reached.
  const around = [[0, x >> 5, y >> 5, z >> 5]];
  await recorded.chunks(around, { rev: (await world.info()).revision });
  return { firstView, near, far, voxels: requests };
}

async function measureRequests(site) {
  const { nginx, follower, root, info } = site;
  const { firstView, near, far, voxels } = await recordViewer(site);
  const costOfRounds = async (url, requests, rounds, check) => {
    await replay(url, requests, Math.max(requests.length, 2 * CONNECTIONS));
    return costOf(site, async () => ({
      ...(await replay(url, requests, rounds * requests.length, check)),
      count: rounds,
    }));
  };

  table("The viewer's requests, where another viewer has been, in µs");
  for (const [name, requests, rounds] of [
    ["the first view at high quality", firstView, VIEWS],
    ["meshes after an edit close by", near, REQUESTS],
    ["meshes after an edit 2,000 voxels away", far, REQUESTS],
    ["the chunk at the camera after an edit in it", voxels, REQUESTS],
  ]) {
    line(`${name} (requests: ${requests.length})`, await costOfRounds(nginx.url, requests, rounds));
  }

  const mesh = [{ path: `${root}/meshes/${info.spawn.map((voxel) => voxel >> 5).join("/")}?rev=0` }];
  const isHit = ({ headers }) => assert.match(headers["server-timing"], /HIT/);
  table("GET of one mesh by id and revision, with a token, in µs");
  line("from nginx's cache", await costOfRounds(nginx.url, mesh, REQUESTS, isHit));
  line("from the follower's, without nginx", await costOfRounds(follower.url, mesh, REQUESTS));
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
  await measureSockets(site, crowd);
  crowd.close();
  await measureRequests(site);
  await measureFollowing(site);
} finally {
  await closeAll([crowd, site.nginx, site.follower, site.primary, site.broker]);
}
