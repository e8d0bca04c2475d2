// What replication adds to an edit, beside a lone daemon. All processes share this machine's cores, disk and loopback.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import WebSocket from "ws";
import { startBroker } from "../cluster/support/broker.mjs";
import { followerArgs, primaryArgs, untilCaughtUp, untilPublished, untilReady } from "../cluster/support/nodes.mjs";
import { Api } from "../support/api.mjs";
import { interleave, median, medianOf, percentile, quick, ratioOf, row, title } from "./support/measure.mjs";
import { runWrk } from "./support/processes.mjs";
import { MAIN, withService } from "./support/service.mjs";

const EDITS = quick ? 50 : 300;
const LOAD = { seconds: quick ? 1 : 2, connections: 64, script: "edits.lua" };
const STREAM_MEGABYTES = 1024;

function withNode(args, use) {
  return withService(async (service) => {
    service.daemon.api = new Api(service.daemon.url);
    await untilReady(service.daemon);
    return use(service);
  }, args);
}

/** Calls `use({primary, follower, broker})`. With no broker nodes, the primary is a lone daemon. */
async function withArrangement({ nodes, isFollowed }, use) {
  if (nodes === 0) return withService((primary) => use({ primary }));
  const broker = await startBroker({ nodes });
  try {
    return await withNode(primaryArgs(broker, STREAM_MEGABYTES), (primary) =>
      isFollowed
        ? withNode(followerArgs(broker, primary.daemon), (follower) => use({ primary, follower, broker }))
        : use({ primary, broker }),
    );
  } finally {
    await broker.close();
  }
}

/** For each commit that `work` makes: each daemon's processor time in microseconds, and the stream's bytes. */
async function costsOf({ primary, follower, broker }, work) {
  const read = async () => {
    const { stream } = broker ? await untilPublished(primary.daemon) : {};
    if (follower) await untilCaughtUp(primary.daemon, follower.daemon);
    const metrics = await primary.metrics();
    return {
      commits: metrics.commits_total,
      primary: metrics.cpu_seconds_total * 1e6,
      follower: follower && (await follower.metrics()).cpu_seconds_total * 1e6,
      bytes: broker && (await broker.stream(stream)).state.bytes,
    };
  };
  const before = await read();
  const figures = await work();
  const after = await read();
  const each = (name) => [name, (after[name] - before[name]) / (after.commits - before.commits)];
  if (follower) assert.equal((await follower.metrics()).replication_copies_total, 1);
  return { ...figures, ...Object.fromEntries(["primary", "follower", "bytes"].map(each)) };
}

/** Milliseconds from sending each edit to `writer` until a subscriber of `reader` has its diff. */
async function timeDiffs(writer, reader) {
  const socket = new WebSocket(`${reader.daemon.url.replace("http", "ws")}${MAIN}/live`);
  const messages = on(socket, "message");
  const next = async () => ({ ...JSON.parse((await messages.next()).value[0]), at: performance.now() });
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "subscribe" }));
  const { revision: first } = await next();
  assert.equal(first, (await writer.json("GET", MAIN)).revision);
  const times = [];
  for (let revision = first + 1; revision <= first + EDITS; revision++) {
    const start = performance.now();
    const path = `${MAIN}/voxels/${revision % 32}/0/${revision >> 5}`;
    const [diff] = await Promise.all([next(), writer.json("PUT", path, { block: "planks" })]);
    assert.equal(diff.commits[0].revision, revision);
    times.push(diff.at - start);
  }
  socket.terminate();
  return { median: median(times), times };
}

async function oneAtATime({ primary, follower }) {
  const onPrimary = await timeDiffs(primary, primary);
  if (!follower) return { onPrimary };
  await untilCaughtUp(primary.daemon, follower.daemon);
  return { onPrimary, onFollower: await timeDiffs(primary, follower), through: await timeDiffs(follower, follower) };
}

/** The subscriber is on the primary, so that all a follower does is apply commits. */
const singly = (parts) => costsOf(parts, () => timeDiffs(parts.primary, parts.primary));
const underLoad = (parts) => costsOf(parts, () => runWrk(parts.primary.daemon.url + MAIN, LOAD));
const measure = (rounds, use, shapes) =>
  interleave(
    rounds,
    shapes.map((shape) => () => withArrangement(shape, use)),
  );

const [ALONE, PUBLISHING] = [{ nodes: 0 }, { nodes: 1 }];
const [ONE_NODE, THREE_NODES] = [1, 3].map((nodes) => ({ nodes, isFollowed: true }));

const [lone, oneNode, threeNodes] = await measure(3, oneAtATime, [ALONE, ONE_NODE, THREE_NODES]);

function reportDelay(name, rounds, path) {
  const [passes, lonePasses] = [rounds.map((round) => round[path]), lone.map((round) => round.onPrimary)];
  const times = passes.flatMap((pass) => pass.times);
  const ratio = rounds === lone ? "" : `; ${ratioOf(passes, lonePasses, "median").toFixed(2)} times the lone daemon`;
  row(name, median(times), `ms at the median, ${percentile(times, 0.99).toFixed(2)} at the 99th percentile${ratio}`);
}

title("From sending a single-voxel edit until a subscriber has its diff");
reportDelay("a lone daemon", lone, "onPrimary");
for (const [broker, rounds] of [
  ["1-node", oneNode],
  ["3-node", threeNodes],
]) {
  reportDelay(`${broker} broker, subscriber on the primary`, rounds, "onPrimary");
  reportDelay(`${broker} broker, subscriber on a follower`, rounds, "onFollower");
  reportDelay(`${broker} broker, edit through that follower too`, rounds, "through");
}

function reportCosts(heading, [alone, publishing, followed]) {
  title(heading);
  const added = median(publishing.map((round, index) => round.primary - alone[index].primary));
  row("a lone daemon", medianOf(alone, "primary"), "µs of processor time");
  row("what --nats adds to that", added, `µs; ${ratioOf(publishing, alone, "primary").toFixed(2)} times in all`);
  const share = ratioOf(followed, alone, "follower", "primary").toFixed(2);
  row("a follower", medianOf(followed, "follower"), `µs; ${share} times the lone daemon`);
  row("the stream, journal and change feed together", medianOf(publishing, "bytes"), "bytes");
}

const loaded = await measure(3, underLoad, [ALONE, PUBLISHING, ONE_NODE]);
title(`Durable single-voxel edits over HTTP, from ${LOAD.connections} connections`);
for (const [index, name] of ["a lone daemon", "with --nats", "with --nats and a follower"].entries()) {
  const ratio = index === 0 ? "" : `; ${ratioOf(loaded[index], loaded[0], "rate").toFixed(2)} times the lone daemon`;
  row(name, medianOf(loaded[index], "rate") / 1000, `thousand a second${ratio}`);
}
reportCosts("The cost of each commit under that load", loaded);
reportCosts("The cost of each commit, one at a time", await measure(3, singly, [ALONE, PUBLISHING, ONE_NODE]));
