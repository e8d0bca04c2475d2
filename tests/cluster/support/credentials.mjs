// Certificates and NATS accounts, made afresh for each run.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { nkeys } from "nats";
import { scratchFolder } from "../../operations/support/process.mjs";
import { encodePart } from "../../operations/support/tokens.mjs";

function certify(name, flags) {
  const folder = scratchFolder();
  const files = { cert_file: join(folder, "cert.pem"), key_file: join(folder, "key.pem") };
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", files.key_file];
  const request = ["req", "-x509", "-days", "2", "-subj", `/CN=${name}`, "-out", files.cert_file];
  execFileSync("openssl", [...request, ...key, ...flags], { stdio: "pipe" });
  return files;
}

/** `issue` takes an alternative name such as `IP:127.0.0.1`, and gives the `cert_file` and `key_file`. */
export function makeAuthority(name) {
  const own = certify(name, []);
  const signing = ["-CA", own.cert_file, "-CAkey", own.key_file, "-addext", "basicConstraints=CA:FALSE"];
  return { file: own.cert_file, issue: (host) => certify("test", [...signing, "-addext", `subjectAltName=${host}`]) };
}

function natsToken(issuer, subject, type, claims = {}) {
  const payload = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { type, version: 2, ...claims } };
  const signed = `${encodePart({ typ: "JWT", alg: "ed25519-nkey" })}.${encodePart(payload)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString("base64url")}`;
}

/** The `settings` of a broker in operator mode, and the `file` and private `seed` of a user of its one account. */
export function makeAccount() {
  const [operator, system, account] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createAccount()];
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, imports: -1, exports: -1, wildcards: true };
  const storage = { disk_storage: -1, mem_storage: -1, streams: -1, consumer: -1 };
  const settings = {
    operator: natsToken(operator, operator, "operator"),
    system_account: system.getPublicKey(),
    resolver: "MEMORY",
    resolver_preload: {
      [system.getPublicKey()]: natsToken(operator, system, "account", { limits }),
      [account.getPublicKey()]: natsToken(operator, account, "account", { limits: { ...limits, ...storage } }),
    },
  };
  const user = nkeys.createUser();
  const seed = Buffer.from(user.getSeed()).toString();
  const block = (title, text) => `-----BEGIN ${title}-----\n${text}\n------END ${title}------\n\n`;
  const file = join(scratchFolder(), "user.creds");
  writeFileSync(
    file,
    block("NATS USER JWT", natsToken(account, user, "user", unlimited)) + block("USER NKEY SEED", seed),
  );
  return { settings, file, seed };
}
