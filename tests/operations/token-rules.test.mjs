// What a daemon asks of tokens beyond a signature, and the mistakes in tokens and secrets that it warns of.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fails, scratchFolder, succeeds, withDaemon } from "./support/process.mjs";
import { patience } from "./support/scale.mjs";
import { holding, SECRET, secondsFromNow, sign } from "./support/tokens.mjs";

const env = { VOXELD_SECRET: SECRET };
const accepts = (api, token) => holding(api, token).get("/v1/worlds");
const warningsOf = ({ log }) => log.split("\n").filter((line) => /warning/i.test(line));

async function refuses(api, token, cause) {
  assert.match((await holding(api, token).refused("unauthorized", "GET", "/v1/worlds")).detail, cause);
}

describe("a token", patience, () => {
  it("may begin a minute early and name any audience, but may not have crit", () =>
    withDaemon({ env }, async ({ api }) => {
      await accepts(api, sign({ nbf: secondsFromNow(55), aud: "elsewhere", iat: "whenever" }));
      await refuses(api, sign({ nbf: secondsFromNow(600) }), /nbf/);
      for (const crit of [["frobnicate"], [], null]) await refuses(api, sign({}, { header: { crit } }), /crit/);
    }));

  it("that has been accepted keeps its limits, vouches for no other, and still expires", () =>
    withDaemon({ env }, async ({ api }) => {
      const reader = sign({ scope: "read", worlds: ["other", "main"] });
      for (let round = 0; round < 2; round++) {
        await holding(api, reader).get("/v1/worlds/main");
        await holding(api, reader).refused("forbidden", "GET", "/v1/worlds/third");
        await holding(api, reader).refused("forbidden", "DELETE", "/v1/worlds/main");
        await refuses(
          api,
          reader.replace(/.(?=.{9}$)/, (letter) => (letter === "A" ? "B" : "A")),
          /signature/,
        );
      }
      // A busy machine may need a longer life to get it accepted.
      for (let seconds = 0.2, wasAccepted = false; !wasAccepted; seconds *= 2) {
        const brief = sign({ exp: secondsFromNow(seconds) });
        wasAccepted = (await holding(api, brief).send("GET", "/v1/worlds")).status === 200;
        await sleep(1000 * seconds + 2);
        await refuses(api, brief, /expired/);
      }
    }));

  it("must name --token-audience", () =>
    withDaemon({ env, args: ["--token-audience", 'the "game"'] }, async ({ api }) => {
      for (const aud of ['the "game"', ["chat", 7, 'the "game"']]) await accepts(api, sign({ aud }));
      for (const aud of [undefined, null, "", 'The "game"', [], ["chat"], 7])
        await refuses(api, sign({ aud }), /aud.*--token-audience/);
      await accepts(api, (await succeeds(["token"], { ...env, VOXELD_TOKEN_AUDIENCE: 'the "game"' })).trim());
    }));

  it("must not outlast --token-max-lifetime", () =>
    withDaemon({ env, args: ["--token-max-lifetime", "1h"] }, async ({ api }) => {
      const now = Math.floor(secondsFromNow(0));
      await accepts(api, sign({ exp: now + 3600 }));
      await accepts(api, sign({ iat: now + 30, exp: now + 3630 }));
      for (const claims of [
        { exp: now + 7200 },
        { exp: Date.now() },
        { iat: now - 3000, exp: now + 601 },
        { iat: now + 7000, exp: now + 7200 },
      ])
        await refuses(api, sign(claims), /--token-max-lifetime of 3600 seconds/);
    }));

  it("has settings that are checked at start-up", async () => {
    const serve = ["serve", "--data", scratchFolder(), "--listen", "127.0.0.1:0"];
    await fails(/--token-max-lifetime must be a time/, [...serve, "--token-max-lifetime", "3600"], env);
    await fails(/--token-audience must be printable/, [...serve, "--token-audience", "a\nb"], env);
  });

  it("that grants too much by mistake is warned of once, if it is signed", () =>
    withDaemon({ env }, async ({ api, daemon }) => {
      await accepts(api, sign({ worlds: ["main"], world: "home", regional: true, iss: "us" }));
      await refuses(api, sign({ sub: "stranger", regions: [] }, { secret: `not ${SECRET}` }), /signature/);
      const mistakes = [
        [{ exp: Date.now() + 3_600_000 }, /ana.*milliseconds/],
        [{ worlds: null }, /null for worlds, which allows every world/],
        [{ regions: [], sub: "two\nlines" }, /two.+lines.*regions.*allows edits anywhere/],
        [{ World: "main" }, /World.*allows every world/],
        [{ maxVoxels: 5 }, /maxVoxels.*max_voxels/],
      ];
      for (const [claims] of [...mistakes, ...mistakes]) await accepts(api, sign(claims));
      await daemon.stop();
      const warnings = warningsOf(daemon);
      assert.equal(warnings.length, mistakes.length, daemon.log);
      for (const [index, [, words]] of mistakes.entries()) assert.match(warnings[index], words);
    }));

  it("of an admin with a region can change the whole world's colours, but not delete it", () =>
    withDaemon({ env }, async ({ api }) => {
      const world = holding(api, sign({ region: { min: [0, 0, 0], max: [1, 1, 1] } })).world("main");
      assert.match((await world.ok("PATCH", "/blocks/stone", { color: "#123456" })).color, /^#123456/);
      await world.refused("forbidden", "DELETE", "");
    }));
});

describe("a secret file", patience, () => {
  const long = "k".repeat(5000);
  for (const [what, contents, secret, warning] of [
    ["blank lines at its end", `${SECRET}\r\n\r\n`, SECRET],
    ["a byte-order mark", `\ufeff${SECRET}\n`, `\ufeff${SECRET}`, /byte-order mark, which is part of the key/],
    ["a stray space", `${SECRET} \n`, `${SECRET} `, /white space, which is part of the key/],
    ["a second line", `${SECRET}\nmore\n`, SECRET, /what follows its first line is ignored/],
    ["a zero byte", `${SECRET}\0more`, SECRET, /what follows a zero byte is ignored/],
    ["a very long line", long, long.slice(0, 4095), /only the first 4095 bytes/],
  ])
    it(`with ${what} keeps its key, and is ${warning ? "" : "not "}warned of`, () => {
      const file = join(scratchFolder(), "secret");
      writeFileSync(file, contents);
      return withDaemon({ args: ["--secret-file", file] }, async ({ api, daemon }) => {
        await accepts(api, sign({}, { secret }));
        await daemon.stop();
        assert.match(warningsOf(daemon).join(), warning ?? /^$/);
        assert.ok(!daemon.log.includes(secret.slice(1, 30)));
      });
    });
});
