// Real nginx on the files of docs/deploy/nginx, with nothing changed but addresses, ports and paths.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { projectRoot } from "../../support/daemon.mjs";
import { exchange } from "../../support/exchange.mjs";
import { peerProgram } from "../../support/peers.mjs";
import { reservePort } from "../../support/ports.mjs";
import { eventually } from "../../support/suite.mjs";

const SOURCE = join(projectRoot, "docs/deploy/nginx");
/** nginx makes a folder for each of these when it starts, by default at a place that is not the test's. */
const TEMPORARY_USES = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill();
});

function writeSettings(folder, site, ports) {
  const temporary = TEMPORARY_USES.map((use) => `${use}_temp_path ${folder}/var/cache/${use};`).join(" ");
  for (const path of ["voxeld", "run", "var/cache", "var/log/nginx"])
    mkdirSync(join(folder, path), { recursive: true });
  for (const file of ["nginx.conf", "site.conf", "voxeld/http.conf", "voxeld/server.conf"]) {
    const text = readFileSync(resolve(SOURCE, file === "site.conf" ? site : file), "utf8")
      .replace(/(?<=^\s*(?:server|listen) )[\w.-]+:\d+/gm, (address) => {
        assert.ok(ports[address], `${file} has ${address}, for which the test gives no stand-in`);
        return `127.0.0.1:${ports[address]}`;
      })
      .replace(/(?<= )\/(run|var)\//g, `${folder}$&`)
      .replace(/include voxeld\/http.conf;/, isAbsolute(site) ? "" : "$&")
      .replace(/^http \{/m, `$& ${temporary}`);
    writeFileSync(join(folder, file), text);
  }
}

/**
 * `servers` gives, for each address of the site's file, what stands in for it: anything with a `port`. A site with an
 * absolute path stands alone, without voxeld/http.conf.
 */
export async function startNginx(servers, site = "site.conf") {
  const folder = mkdtempSync(join(tmpdir(), "voxeld-nginx-"));
  // Under root, its workers run as another user.
  chmodSync(folder, 0o755);
  const port = await reservePort();
  const upstreams = Object.fromEntries(Object.entries(servers).map(([address, server]) => [address, server.port]));
  writeSettings(folder, site, { ...upstreams, "0.0.0.0:8080": port, "127.0.0.1:8079": await reservePort() });

  const args = ["-p", folder, "-c", "nginx.conf", "-e", "stderr", "-g", "daemon off;"];
  const child = spawn(peerProgram("/usr/sbin/nginx"), args, { stdio: ["ignore", "ignore", "pipe"] });
  running.add(child);
  let errors = "";
  child.stderr.on("data", (text) => {
    errors += text;
  });
  const ended = once(child, "close").finally(() => running.delete(child));
  const nginx = {
    url: `http://127.0.0.1:${port}`,
    port,
    pid: child.pid,
    /** What stands in for the root of the file system. */
    folder,
    async close() {
      child.kill();
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
  try {
    await eventually(() => {
      assert.ok(running.has(child), `nginx did not start:\n${errors}`);
      return exchange("HEAD", `${nginx.url}/metrics`).catch(() => false);
    });
  } catch (error) {
    await nginx.close();
    throw error;
  }
  return nginx;
}

/** nginx on site.conf. */
export function startNginxBefore(primary, [first, second = first]) {
  return startNginx({ "primary:8080": primary, "follower-1:8080": first, "follower-2:8080": second });
}
