// What both examples need of a command line: options, --help, tokens, and errors as one plain line.
import { createHmac } from "node:crypto";
import { parseArgs } from "node:util";
import { Client } from "@voxeld/client";

const COMMON = {
  url: [process.env.VOXELD_URL ?? "http://127.0.0.1:8080", "the daemon's address"],
  help: [false, "show this"],
};

function readOptions(table) {
  const flags = Object.entries(table).map(([name, [standard]]) => [
    name,
    { type: typeof standard === "boolean" ? "boolean" : "string" },
  ]);
  const { values } = parseArgs({ options: Object.fromEntries(flags) });
  const options = {};
  for (const [name, [standard]] of Object.entries(table)) {
    options[name] = values[name] ?? standard;
    if (typeof standard !== "number") continue;
    options[name] = Number(options[name]);
    if (!Number.isSafeInteger(options[name]) || options[name] < 0) {
      throw new Error(`--${name} must be a whole number, not "${values[name]}".`);
    }
  }
  return options;
}

function printHelp(about, table) {
  console.log(`${about}\n`);
  for (const [name, [standard, meaning]] of Object.entries(table)) {
    console.log(`  --${name.padEnd(12)}${meaning}${standard ? ` (default ${standard})` : ""}`);
  }
  console.log("\nIf the daemon has a secret, set VOXELD_SECRET to it.");
}

function signToken(claims, secret) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const unsigned = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
  return `${unsigned}.${createHmac("sha256", secret).update(unsigned).digest("base64url")}`;
}

/** With a secret, a commit's actor is its token's `sub`, whatever the edit says. So each player gets their own. */
export function clientFor(url, sub, scope) {
  const secret = process.env.VOXELD_SECRET;
  const token = () => secret && signToken({ sub, scope, exp: Math.floor(Date.now() / 1000) + 86_400 }, secret);
  return new Client(url, { token });
}

/** Calls `main(client, options)` with an admin's client. `ownOptions` maps each option's name to its default and its meaning. */
export async function runCommand(actor, about, ownOptions, main) {
  try {
    const table = { ...ownOptions, ...COMMON };
    const options = readOptions(table);
    if (options.help) printHelp(about, table);
    else await main(clientFor(options.url, actor, "admin"), options);
  } catch (error) {
    console.error(error.code === "unauthorized" ? "Set VOXELD_SECRET to the daemon's secret." : error.message);
    process.exitCode = 1;
  }
}

/** Creates a world under the first free name of `name`, `name-2`, `name-3`…, so that earlier runs are kept. */
export async function createFreshWorld(client, settings) {
  for (let run = 1; ; run++) {
    try {
      return await client.createWorld({ ...settings, name: run === 1 ? settings.name : `${settings.name}-${run}` });
    } catch (error) {
      if (error.code !== "name_taken") throw error;
    }
  }
}

export function viewerLink(client, world) {
  return `${client.baseUrl}/#world=${encodeURIComponent(world.name)}`;
}
