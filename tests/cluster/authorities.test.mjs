// Whom a daemon trusts to vouch for its broker. OpenSSL's two variables stand in for the system's authorities.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe } from "node:test";
import { patience } from "../operations/support/scale.mjs";
import { makeAuthority } from "./support/credentials.mjs";
import { untilStatus } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";

const [system, own] = [makeAuthority("the system's"), makeAuthority("ours")];
const hash = execFileSync("openssl", ["x509", "-hash", "-noout", "-in", system.file], { encoding: "utf8" }).trim();
copyFileSync(system.file, join(dirname(system.file), `${hash}.0`));

describe("--nats-ca-file", { ...patience, concurrency: true }, () => {
  for (const env of [{ SSL_CERT_FILE: system.file }, { SSL_CERT_DIR: dirname(system.file) }]) {
    scenario(`replaces the authorities of ${Object.keys(env)}`, async (scene) => {
      const { url } = await scene.broker({ tls: { ...system.issue("IP:127.0.0.1"), timeout: 30 } });
      const firstTry = async (...flags) => {
        const node = await scene.node({ env, args: ["--nats", url.replace("nats:", "tls:"), ...flags] });
        return untilStatus(node, ({ broker, problem }) => broker || /certificate|TLS|SSL/i.test(problem));
      };
      assert.equal((await firstTry()).broker, true);
      assert.equal((await firstTry("--nats-ca-file", own.file)).broker, false);
    });
  }
});
