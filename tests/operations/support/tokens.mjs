// JSON Web Tokens as a game's backend would sign them, with nothing of voxeld's.
import { createHmac } from "node:crypto";
import { Api } from "../../support/api.mjs";

export const SECRET = "a secret of more than thirty-two bytes: ü";

export function encodePart(value) {
  return Buffer.from(JSON.stringify(value)).toString("base64url");
}

export function secondsFromNow(seconds) {
  return Date.now() / 1000 + seconds;
}

export function signatureOf(signed, secret = SECRET, hash = "sha256") {
  return createHmac(hash, secret).update(signed).digest("base64url");
}

/** By default ana's, an admin's, for a day. A claim that is `undefined` is left out. */
export function sign(claims = {}, { secret, alg = "HS256", hash, header } = {}) {
  const payload = { sub: "ana", scope: "admin", exp: Math.floor(secondsFromNow(86400)), ...claims };
  const signed = `${encodePart({ alg, typ: "JWT", ...header })}.${encodePart(payload)}`;
  return `${signed}.${signatureOf(signed, secret, hash)}`;
}

/** The same API or world, for the holder of a token, or of none. */
export function holding(api, token) {
  const copy = new api.constructor(api.url, api.prefix, token ? { Authorization: `Bearer ${token}` } : {});
  return Object.assign(copy, { info: api.info });
}

export function adminOf(daemon) {
  return holding(new Api(daemon.url), sign({ sub: "operator" }));
}
