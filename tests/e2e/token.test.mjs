// How the viewer reads a pasted token.
import assert from "node:assert/strict";
import { it } from "node:test";
import { importSources } from "./sources.mjs";

const { parseToken } = await importSources("identity.ts");

const claims = { sub: "Zoë???>>>", scope: "write", exp: 1 };
const token = [{ alg: "HS256" }, claims, "signature"]
  .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
  .join(".");

it("finds a token among what was copied with it", () => {
  const broken = `${token.slice(0, 30)}\n${token.slice(30)}`;
  for (const pasted of [token, `"${token}"`, `“${token}”,`, ` Bearer ${token}\n`, `key='${token}'`, broken])
    assert.deepEqual(parseToken(pasted), { name: claims.sub, token, claims }, pasted);
});

it("takes nothing else for a token", () => {
  for (const pasted of ["", "secret", "a.b.c", "eyJ.e.f", token.slice(0, 40), "eyJ.bnVsbA.x"])
    assert.equal(parseToken(pasted), undefined, pasted);
});
