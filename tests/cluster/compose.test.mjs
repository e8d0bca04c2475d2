// Runs the services of docs/deploy/compose.yaml without Docker: their own commands, variables, files and health checks,
// as processes on loopback. It cannot show that the images, mounts and network work.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { load } from "js-yaml";
import { holding, sign } from "../operations/support/tokens.mjs";
import { Api } from "../support/api.mjs";
import { daemonBinary, projectRoot } from "../support/daemon.mjs";
import { peerProgram } from "../support/peers.mjs";
import { reservePort } from "../support/ports.mjs";
import { eventually } from "../support/suite.mjs";
import { startNginx } from "./support/nginx.mjs";
import { closeAll, untilCaughtUp, untilReady } from "./support/nodes.mjs";

/** The password is one that NATS would take for a number. */
const OPERATOR = { VOXELD_SECRET: "5e".repeat(32), NATS_PASSWORD: "12e45f" };
const LISTENERS = [4222, 6222, 8222, 8080];

const readProjectFile = (path) => readFileSync(join(projectRoot, path), "utf8");
const interpolated = readProjectFile("docs/deploy/compose.yaml").replace(
  /\$\{(\w+)(?::([-?])([^}]*))?\}/g,
  (_, name, operator, fallback) => OPERATOR[name] ?? (operator === "-" ? fallback : assert.fail(`${name} is not set`)),
);
const { services } = load(interpolated);

/** What the Dockerfile gives a service that is built from it. */
function builtImage() {
  const instruction = (name) => readProjectFile("Dockerfile").match(new RegExp(`^${name} (.*)$`, "m"))[1];
  const variables = instruction("ENV").split(" ");
  return {
    command: ["ENTRYPOINT", "CMD"].flatMap((name) => JSON.parse(instruction(name))),
    environment: Object.fromEntries(variables.map((variable) => variable.split("="))),
  };
}

describe("compose.yaml, run as plain processes", () => {
  const folder = mkdtempSync(join(tmpdir(), "voxeld-compose-"));
  const [ports, mounts, started, running] = [{}, {}, {}, new Set()];
  let nginx;
  process.on("exit", () => {
    for (const child of running) child.kill("SIGKILL");
  });

  /** Text as a service sees it, with loopback ports for addresses and this machine's paths for its mounts. */
  function localised(name, text) {
    return text
      .replace(/([\w.-]+):(\d{4})\b/g, (address, host, port) => {
        const local = ports[/^(0\.0\.0\.0|127\.0\.0\.1)$/.test(host) ? name : host]?.[port];
        return `127.0.0.1:${local ?? assert.fail(`${name} names ${address}, which no service has`)}`;
      })
      .replace(/(?<=^|")\/[^"]+/g, (path) =>
        path === "/dev/null" ? path : (mounts[name][path] ?? assert.fail(`${name} has nothing mounted at ${path}`)),
      );
  }

  function mount(name) {
    const volumes = services[name].volumes.map((volume) => volume.split(":"));
    mounts[name] = Object.fromEntries(
      volumes.map(([source, target]) => [target, join(folder, source.startsWith("./") ? `${name}.conf` : source)]),
    );
    for (const [source, target] of volumes.filter(([source]) => source.startsWith("./"))) {
      writeFileSync(mounts[name][target], localised(name, readProjectFile(`docs/deploy/${source}`)));
    }
  }

  /** As `docker compose exec` does. */
  function execute(name, [program, ...args]) {
    const variables = { ...(services[name].build && builtImage().environment), ...services[name].environment };
    const env = Object.fromEntries(Object.entries(variables).map(([key, value]) => [key, localised(name, value)]));
    const path = program === "voxeld" ? daemonBinary : peerProgram(`/usr/sbin/${program}`);
    const child = spawn(
      path,
      args.map((arg) => localised(name, arg)),
      { env, stdio: ["ignore", "ignore", "pipe"] },
    );
    running.add(child);
    child.log = "";
    child.stderr.on("data", (text) => {
      child.log += text;
    });
    child.ended = once(child, "close").then(([code]) => running.delete(child) && code);
    return child;
  }

  async function isHealthy(name) {
    const [, ...command] = services[name].healthcheck.test;
    if (command[0] !== "wget") return (await execute(name, command).ended) === 0;
    return (await fetch(localised(name, command.at(-1))).catch(() => ({}))).ok;
  }

  async function start(name) {
    await Promise.all(Object.keys(services[name].depends_on ?? {}).map(up));
    if (name === "nginx") {
      const daemons = Object.keys(services.nginx.depends_on).map((host) => [
        `${host}:8080`,
        { port: ports[host][8080] },
      ]);
      nginx = await startNginx(Object.fromEntries(daemons));
      ports.nginx[8080] = nginx.port;
      return eventually(() => isHealthy(name));
    }
    mount(name);
    const child = execute(name, services[name].command ?? builtImage().command);
    await eventually(() => (running.has(child) ? isHealthy(name) : assert.fail(`${name} ended:\n${child.log}`)));
    return child;
  }

  function up(name) {
    started[name] ??= start(name);
    return started[name];
  }

  async function kill(child) {
    child.kill("SIGKILL");
    await child.ended;
  }

  const apiAt = (url) => holding(new Api(url), sign({}, { secret: OPERATOR.VOXELD_SECRET }));
  const daemon = (name) => ({ url: name, log: "", api: apiAt(`http://127.0.0.1:${ports[name][8080]}`) });

  before(async () => {
    for (const name of Object.keys(services)) {
      ports[name] = {};
      for (const port of LISTENERS) ports[name][port] = await reservePort();
    }
    mounts.nginx = {};
    await Promise.all(Object.keys(services).map(up));
  });
  after(async () => {
    await closeAll([nginx, { close: () => Promise.all([...running].map(kill)) }]);
    rmSync(folder, { recursive: true, force: true });
  });

  it("brings an edit from nginx to both followers, through a stream on all three brokers", async () => {
    await untilReady(daemon("primary"));
    await apiAt(nginx.url).world("main").set([0, 200, 0], "planks");
    for (const follower of ["follower-1", "follower-2"].map(daemon)) {
      await untilCaughtUp(daemon("primary"), follower);
      assert.equal(await follower.api.world("main").blockAt([0, 200, 0]), "planks");
    }
    for (const name of ["nats-1", "nats-2", "nats-3"]) {
      await eventually(
        async () => (await (await fetch(`http://127.0.0.1:${ports[name][8222]}/jsz`)).json()).messages > 0,
      );
    }
  });

  it("asks for a token at nginx, and for the password at the broker", async () => {
    await new Api(nginx.url).refused("unauthorized", "GET", "/v1/worlds");
    let answer = "";
    const socket = connect(ports["nats-1"][4222], "127.0.0.1");
    socket.write('CONNECT {"user":"voxeld","pass":"wrong"}\r\nPING\r\n');
    for await (const piece of socket) {
      answer += piece;
      if (answer.includes("PONG")) break;
    }
    assert.match(answer, /Authorization Violation/);
  });

  it("takes a promotion, and the old primary back as a follower, as docs/deploying.md says", async () => {
    await kill(await up("primary"));
    const variables = { ...OPERATOR, VOXELD_TOKEN: sign({}, { secret: OPERATOR.VOXELD_SECRET }) };
    services["follower-1"].environment = { ...services["follower-1"].environment, ...variables };
    const promotion = execute("follower-1", ["voxeld", "promote"]);
    assert.equal(await promotion.ended, 0, promotion.log);

    services.primary.environment = services["follower-2"].environment;
    await start("primary");
    await untilCaughtUp(...["follower-1", "follower-2", "primary"].map(daemon));
    assert.equal((await apiAt(nginx.url).world("main").set([0, 201, 0], "planks")).revision, 2);
  });
});
