// Brokers that ask who is there, and brokers and primaries that must prove who they are.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe } from "node:test";
import { createServer } from "node:tls";
import { succeeds } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { projectRoot } from "../support/daemon.mjs";
import { row, show, Watcher } from "../support/presence.mjs";
import { labelsOf, writeLabels, writeMegabytes } from "./support/contents.mjs";
import { makeAccount, makeAuthority } from "./support/credentials.mjs";
import { followerArgs, primaryArgs, statusOf, untilCaughtUp, untilStatus } from "./support/nodes.mjs";
import { assertSameWorlds } from "./support/sameness.mjs";
import { scenario } from "./support/scene.mjs";

const PASSWORD = "correct-horse-battery";
const TOKEN = "staple-token-4711";
const [authority, stranger] = [makeAuthority("ours"), makeAuthority("another")];
const trusting = ({ file }) => ["--nats-ca-file", file];
const as = (who, { url }) => ({ url: url.replace("//", `//${who}@`) });
const overTls = ({ url }, host = "127.0.0.1") => ({ url: url.replace("nats://127.0.0.1", `tls://${host}`) });
const verbose = ({ args = [], env } = {}) => ({ args: [...args, "--log-level", "debug"], env });

async function assertUntold(node, secret) {
  const told = [JSON.stringify(await statusOf(node)), await node.api.get("/metrics")];
  await node.stop();
  for (const text of [...told, node.log]) assert.ok(!`${text}`.includes(secret), `the secret is in: ${text}`);
}

async function assertReplicates(scene, broker, options, secret) {
  const primary = await scene.primary(broker, verbose(options));
  const follower = await scene.follower(broker, primary, verbose(options));
  await writeLabels(primary.api.world("main"), ["through the broker"]);
  await assertSameWorlds(primary, follower);
  if (secret) for (const node of [follower, primary]) await assertUntold(node, secret);
}

/** The daemon serves, publishes nothing, and says why. */
async function assertShutOut(scene, broker, why, { args = [], env } = {}) {
  const primary = await scene.node(verbose({ args: [...primaryArgs(broker), ...args], env }));
  await writeLabels(primary.api.world("main"), ["kept here"]);
  const status = await untilStatus(primary, ({ broker, problem }) => broker || why.test(problem));
  assert.ok(!status.broker && status.lag.entries > 0, JSON.stringify(status));
  return primary;
}

/** Ends TLS in front of a daemon, as a proxy would. */
async function startTlsFront(scene, daemon, { cert_file, key_file }) {
  const server = createServer({ cert: readFileSync(cert_file), key: readFileSync(key_file) }, (outer) => {
    const inner = connect(daemon.port, "127.0.0.1");
    outer.on("error", () => inner.destroy()).pipe(inner);
    inner.on("error", () => outer.destroy()).pipe(outer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  scene.others.push(server);
  return { url: `https://127.0.0.1:${server.address().port}` };
}

describe("the broker's credentials", { ...patience, concurrency: true }, () => {
  scenario("may be a user and password, which are never shown", async (scene) => {
    const broker = await scene.broker({ authorization: { user: "voxeld", password: PASSWORD } });
    await assertReplicates(scene, as(`voxeld:${PASSWORD}`, broker), {}, PASSWORD);
    const env = { VOXELD_NATS_USER: "voxeld", VOXELD_NATS_PASSWORD: PASSWORD };
    await assertReplicates(scene, broker, { env }, PASSWORD);
    await assertShutOut(scene, broker, /auth/i);
    await assertUntold(await assertShutOut(scene, as(`nobody:${PASSWORD}`, broker), /auth/i), PASSWORD);
    await broker.kill();
    await assertUntold(await assertShutOut(scene, as(`voxeld:${PASSWORD}`, broker), /broker/i), PASSWORD);
  });

  scenario("may be a token, which is never shown", async (scene) => {
    const broker = await scene.broker({ authorization: { token: TOKEN } });
    await assertReplicates(scene, as(TOKEN, broker), {}, TOKEN);
    await assertReplicates(scene, broker, { env: { VOXELD_NATS_TOKEN: TOKEN } }, TOKEN);
    await assertUntold(await assertShutOut(scene, as(`${TOKEN}-not`, broker), /auth/i), TOKEN);
  });

  scenario("need only the permissions that the docs list", async (scene) => {
    const page = readFileSync(join(projectRoot, "docs/change-feed.md"), "utf8");
    const [leading, following] = ["primary", "follower"].map((role) => {
      const cells = page.match(new RegExp(`^\\| A ${role} \\|(.*)\\|(.*)\\|$`, "m")).slice(1);
      const [publish, subscribe] = cells.map((cell) => [...cell.matchAll(/`(.+?)`/g)].map(([, subject]) => subject));
      return { publish, subscribe };
    });
    const both = { ...following, publish: [...following.publish, ...leading.publish] };
    const users = Object.entries({ leading, following, both }).map(([user, permissions]) => ({
      user,
      password: PASSWORD,
      permissions,
    }));
    const broker = await scene.broker({ authorization: { users } });
    const login = (user) => as(`${user}:${PASSWORD}`, broker);
    const primary = await scene.primary(login("leading"));
    const heir = await scene.follower(login("both"), primary);
    const follower = await scene.follower(login("following"), [primary, heir]);
    // Enough for the broker to ask for flow control.
    await writeMegabytes(primary.api.world("main"));
    await assertSameWorlds(primary, heir, follower);
    for (const [from, to] of [
      [primary, follower],
      [follower, primary],
    ]) {
      const [socket, watcher] = [await from.api.world("main").socket(), await Watcher.open(to.api.world("main"))];
      await show(socket, row(1, from.url));
      await watcher.until((movers) => movers.some(({ state }) => state === from.url));
    }
    await follower.restart();
    await succeeds(["promote", "--url", heir.url]);
    await untilCaughtUp(heir, follower);
    await writeLabels(heir.api.world("main"), ["promoted"]);
    await assertSameWorlds(heir, follower);
    assert.deepEqual(broker.nodes[0].log.match(/.*Violation.*/g), null);
  });

  scenario("may be a .creds file", async (scene) => {
    const { settings, file, seed } = makeAccount();
    const broker = await scene.broker(settings);
    await assertReplicates(scene, broker, { args: ["--nats-credentials", file] }, seed);
    await assertShutOut(scene, broker, /auth/i, { args: ["--nats-credentials", makeAccount().file] });
  });
});

describe("TLS", { ...patience, concurrency: true }, () => {
  const unproven = /certificate|TLS|SSL/i;

  for (const [host, name] of [
    ["127.0.0.1", "IP:127.0.0.1"],
    ["localhost", "DNS:localhost"],
  ]) {
    scenario(`reaches a broker certified as ${name}, by a trusted authority only`, async (scene) => {
      const broker = overTls(await scene.broker({ tls: { ...authority.issue(name), timeout: 30 } }), host);
      await assertReplicates(scene, broker, { args: trusting(authority) });
      await assertShutOut(scene, broker, unproven, { args: trusting(stranger) });
      await assertShutOut(scene, broker, unproven);
    });

    scenario(`refuses a broker at ${host} that has another host's certificate`, async (scene) => {
      const broker = await scene.broker({ tls: authority.issue("DNS:elsewhere.test") });
      await assertShutOut(scene, overTls(broker, host), unproven, { args: trusting(authority) });
    });
  }

  scenario("is not given up for a broker that has none", async (scene) => {
    await assertShutOut(scene, overTls(await scene.broker()), /TLS|SSL|secure/i);
  });

  scenario("shows a client certificate to a broker that asks for one", async (scene) => {
    const tls = { ...authority.issue("IP:127.0.0.1"), ca_file: authority.file, verify: true, timeout: 30 };
    const broker = overTls(await scene.broker({ tls }));
    const { cert_file, key_file } = authority.issue("DNS:voxeld.test");
    const args = [...trusting(authority), "--nats-cert-file", cert_file, "--nats-key-file", key_file];
    await assertReplicates(scene, broker, { args });
    await assertShutOut(scene, broker, /broker/i, { args: trusting(authority) });
  });

  scenario("reaches a primary that is certified by the authority of --follow-ca-file only", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const front = await startTlsFront(scene, primary, authority.issue("IP:127.0.0.1"));
    const follower = await scene.follower(broker, front, { args: ["--follow-ca-file", authority.file] });
    await writeLabels(follower.api.world("main"), ["forwarded"]);
    assert.deepEqual(await labelsOf(primary.api.world("main")), ["forwarded"]);

    const wary = await scene.node({ args: [...followerArgs(broker, front), "--follow-ca-file", stranger.file] });
    await untilStatus(wary, ({ ready, problem }) => !ready && unproven.test(problem));
  });
});
