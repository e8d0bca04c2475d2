// Plain HTTP for tests, without the client library. Every reply is checked against openapi.yaml on its way.
import assert from "node:assert/strict";
import { checkReply, checkRequest } from "./contract.mjs";
import { exchange } from "./exchange.mjs";
import { openSocket } from "./socket.mjs";

let worldsMade = 0;

export function boxQuery({ min, max }) {
  return `min=${min}&max=${max}`;
}

export function idsOf(bytes) {
  return new Uint16Array(new Uint8Array(bytes).buffer);
}

/** Paths follow `prefix`, which for a world is `/v1/worlds/<name>`. */
export class Api {
  constructor(url, prefix = "", headers = {}) {
    this.url = url;
    this.prefix = prefix;
    this.headers = headers;
  }

  /** `body` is a value to send as JSON, or else a string or bytes to send as they are. */
  async send(method, path, body, headers = {}) {
    const url = this.url + this.prefix + path;
    const isValue = body !== undefined && typeof body !== "string" && !ArrayBuffer.isView(body);
    const sent = isValue ? JSON.stringify(body) : body;
    const reply = await exchange(method, url, { ...this.headers, ...headers }, sent);
    const isJson = /^application\/(problem\+)?json/.test(reply.headers.get("content-type")) && reply.bytes.length > 0;
    reply.json = isJson ? JSON.parse(reply.bytes) : undefined;
    checkReply(method, url, reply);
    if (reply.status < 300 && method !== "HEAD") checkRequest(method, url, isValue ? JSON.parse(sent) : undefined);
    return reply;
  }

  /** Asserts success, and gives the JSON, or else the bytes. */
  async ok(method, path, body, headers) {
    const { status, json, bytes } = await this.send(method, path, body, headers);
    assert.ok(status < 300, `${method} ${this.prefix}${path} gave ${status}: ${json?.detail}`);
    return json ?? bytes;
  }

  /** Asserts a refusal with this code, and gives the problem. */
  async refused(code, method, path, body, headers) {
    const { status, json } = await this.send(method, path, body, headers);
    const sent = ArrayBuffer.isView(body) ? "" : (JSON.stringify(body) ?? "").slice(0, 300);
    assert.equal(json?.code, code, `${method} ${path} ${sent} gave ${status}, not ${code}: ${json?.detail}`);
    return json;
  }

  get(path) {
    return this.ok("GET", path);
  }

  post(path, body, headers) {
    return this.ok("POST", path, body, headers);
  }

  world(nameOrId) {
    return new WorldApi(this.url, `/v1/worlds/${encodeURIComponent(nameOrId)}`, this.headers);
  }

  /** An empty world with a name of its own, unless `settings` say otherwise. Its first reply is in `info`. */
  async createWorld(settings = {}) {
    const info = await this.post("/v1/worlds", { name: `world-${++worldsMade}`, generator: "empty", ...settings });
    return Object.assign(this.world(info.name), { info });
  }
}

class WorldApi extends Api {
  edit(ops, rest = {}) {
    return this.post("/edits", { ops, ...rest });
  }

  set(pos, block, rest) {
    return this.edit([{ op: "set", pos, block }], rest);
  }

  fill(box, block, rest) {
    return this.edit([{ op: "box", min: box.min, max: box.max, block }], rest);
  }

  async blockAt(pos, rev) {
    return (await this.get(`/voxels/${pos.join("/")}${rev === undefined ? "" : `?rev=${rev}`}`)).block;
  }

  async ids(box, rev) {
    return idsOf(await this.get(`/region?${boxQuery(box)}${rev === undefined ? "" : `&rev=${rev}`}`));
  }

  summary(box, rev) {
    return this.get(`/summary?${boxQuery(box)}${rev === undefined ? "" : `&rev=${rev}`}`);
  }

  async revision() {
    return (await this.get("")).revision;
  }

  async fork(rev) {
    const info = await this.post("/forks", { name: `world-${++worldsMade}`, rev });
    return Object.assign(this.world(info.name), { info });
  }

  socket() {
    return openSocket(`${this.url.replace("http", "ws")}${this.prefix}/live`, this.headers);
  }
}
