// A bare socket for tests. Every message is checked against openapi.yaml.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { checkMessage, exercised } from "./contract.mjs";

/** For loading at first use, as most test files open no socket. */
const require = createRequire(import.meta.url);
const sockets = new Set();

class TestSocket {
  /** Whether the message last taken came as an LZ4 frame. */
  wasBinary = false;
  #waiting = [];
  #wake = () => {};
  #closeCode;

  constructor(socket) {
    this.raw = socket;
    socket.on("message", (data, isBinary) => {
      this.#waiting.push({ data, isBinary });
      this.#wake();
    });
    /** Resolves to the close code. */
    this.closed = new Promise((resolve) => {
      socket.on("close", (code) => {
        sockets.delete(socket);
        this.#closeCode = code;
        this.#wake();
        resolve(code);
      });
    });
  }

  send(message) {
    checkMessage("sent", message);
    this.raw.send(JSON.stringify(message));
  }

  async take() {
    while (this.#waiting.length === 0) {
      assert.equal(this.#closeCode, undefined, `the socket closed with ${this.#closeCode}`);
      await new Promise((resolve) => {
        this.#wake = resolve;
      });
    }
    const { data, isBinary } = this.#waiting.shift();
    this.wasBinary = isBinary;
    const message = JSON.parse(Buffer.from(isBinary ? require("lz4js").decompress(data) : data));
    checkMessage("received", message);
    return message;
  }

  /** The next message, which must be of this type. `progress` and `blocks` may come at any time, and are passed over. */
  async expect(type) {
    for (;;) {
      const message = await this.take();
      if (message.type === type) return message;
      assert.ok(
        ["progress", "blocks"].includes(message.type),
        `expected ${type}, got ${JSON.stringify(message).slice(0, 300)}`,
      );
    }
  }

  async subscribe(fields = {}) {
    this.send({ type: "subscribe", ...fields });
    const subscribed = await this.expect("subscribed");
    this.revision = subscribed.revision;
    return subscribed;
  }

  /** The commits in a message, which must follow on from the last with no gap. */
  track(message) {
    if (message.type === "progress") {
      assert.ok(message.revision >= this.revision, "progress ran backwards");
      this.revision = message.revision;
    }
    for (const { previous, revision } of message.commits ?? []) {
      assert.equal(previous, this.revision, `the previous of revision ${revision}`);
      assert.ok(revision > previous);
      this.revision = revision;
    }
    return message.commits ?? [];
  }

  /** Every commit that comes until the subscriber has been told of this revision. */
  async commitsUntil(revision) {
    const commits = [];
    while (this.revision < revision) {
      const message = await this.take();
      assert.ok(["diff", "progress", "blocks"].includes(message.type), `unexpected ${JSON.stringify(message)}`);
      commits.push(...this.track(message));
    }
    return commits;
  }

  close() {
    this.raw.terminate();
  }
}

/** Rejects with an error that has `status` if the handshake is refused. */
export function openSocket(url, headers = {}) {
  return new Promise((resolve, reject) => {
    const WebSocket = require("ws");
    const socket = new WebSocket(url, { headers });
    const wrapped = new TestSocket(socket);
    sockets.add(socket);
    socket.on("error", reject);
    socket.on("unexpected-response", (_, { statusCode }) => {
      exercised.add(`live ${statusCode}`);
      reject(Object.assign(new Error(`The handshake gave ${statusCode}`), { status: statusCode }));
      socket.terminate();
    });
    socket.on("open", () => {
      exercised.add("live 101");
      resolve(wrapped);
    });
  });
}

export function closeSockets() {
  for (const socket of sockets) socket.terminate();
}
