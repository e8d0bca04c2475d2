// Primaries and followers. A node is a daemon of support/daemon.mjs with an `api`, an admin's if there is a secret.
import { setTimeout as sleep } from "node:timers/promises";
import { holding, sign } from "../../operations/support/tokens.mjs";
import { Api } from "../../support/api.mjs";
import { startDaemon } from "../../support/daemon.mjs";
import { reservePort } from "../../support/ports.mjs";

/** Only a hang takes this long. */
const DEADLINE_MS = 60_000;

/** The options are those of `startDaemon`, and `secret`. */
export async function startNode({ secret, env, ...options } = {}) {
  const port = options.port ?? (await reservePort());
  const node = await startDaemon({ ...options, port, env: { ...(secret && { VOXELD_SECRET: secret }), ...env } });
  node.api = holding(new Api(node.url), secret && sign({ sub: "operator" }, { secret }));
  return node;
}

/** `broker` and `primaries` need only a `url`. */
export function primaryArgs(broker, streamMegabytes = 64) {
  return ["--nats", broker.url, "--stream-mb", `${streamMegabytes}`];
}

export function followerArgs(broker, ...primaries) {
  return [...primaryArgs(broker), "--follow", primaries.map(({ url }) => url).join(",")];
}

export function statusOf(node) {
  return node.api.get("/v1/replication");
}

/** Turns a broken connection into `undefined`, and lets a failed assertion through. */
export function unlessCutOff(error) {
  if (error.code === "ERR_ASSERTION" && !error.message.startsWith("the socket closed")) throw error;
}

/** Gives the node's status once it passes `check`. A node that changes its role may drop a request meanwhile. */
export async function untilStatus(node, check) {
  let status;
  for (const start = Date.now(); Date.now() - start < DEADLINE_MS; await sleep(25)) {
    status = (await node.api.send("GET", "/v1/replication").catch(unlessCutOff))?.json;
    if (status?.role && check(status)) return status;
  }
  throw new Error(`${node.url} never came to ${check}: ${JSON.stringify(status)}\n${node.log.slice(-3000)}`);
}

export function untilReady(node) {
  return untilStatus(node, ({ ready, broker }) => ready && broker);
}

/** Until the broker has all that the primary has written. */
export function untilPublished(primary) {
  return untilStatus(primary, ({ broker, lag }) => broker && lag.entries === 0);
}

/** Until each follower is ready, and has all that the primary had at the call. */
export async function untilCaughtUp(primary, ...followers) {
  const goal = await untilStatus(primary, ({ role }) => role === "primary");
  const hasAll = ({ ready, epoch, sequence }) => ready && epoch === goal.epoch && sequence >= goal.sequence;
  await Promise.all(followers.map((follower) => untilStatus(follower, hasAll)));
}

async function onceReady(node) {
  try {
    await untilReady(node);
    return node;
  } catch (error) {
    await node.close();
    throw error;
  }
}

/** Resolves once it publishes. The options are those of `startNode`. */
export async function startPrimary(broker, { args = [], streamMegabytes, ...options } = {}) {
  return onceReady(await startNode({ ...options, args: [...primaryArgs(broker, streamMegabytes), ...args] }));
}

/** Resolves once it is ready. `primaries` is one, or a list of candidates. */
export async function startFollower(broker, primaries, { args = [], ...options } = {}) {
  return onceReady(await startNode({ ...options, args: [...followerArgs(broker, ...[primaries].flat()), ...args] }));
}

export async function whilePaused({ pid }, work) {
  process.kill(pid, "SIGSTOP");
  try {
    return await work();
  } finally {
    process.kill(pid, "SIGCONT");
  }
}

/** Closes daemons, brokers and the like, all of them even if one fails to end cleanly. */
export async function closeAll(parts) {
  const results = await Promise.allSettled(parts.map(async (part) => part?.close()));
  const failure = results.find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}
