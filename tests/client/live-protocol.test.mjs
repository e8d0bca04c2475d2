// How the live socket meets what a sound daemon never sends, against a scripted one.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { describe, it } from "node:test";
import { Client, ConnectionError, FormatError } from "../../web-viewer/client/dist/index.js";

/** A live socket whose peer is the test. `next()` gives each connection that it makes, once open. */
function scripted(context, options = {}, clientOptions = {}) {
  const connections = new EventEmitter();
  class FakeSocket extends EventTarget {
    sent = [];
    constructor(url, protocols) {
      super();
      Object.assign(this, { url, protocols });
      setImmediate(() => {
        this.dispatchEvent(new Event("open"));
        connections.emit("open", this);
      });
    }
    send(text) {
      this.sent.push(JSON.parse(text));
    }
    close() {
      this.dispatchEvent(new Event("close"));
    }
    tell(message) {
      const data = typeof message === "string" ? message : JSON.stringify(message);
      this.dispatchEvent(Object.assign(new Event("message"), { data }));
    }
    accept(revision, request = this.sent.at(-1)) {
      this.tell({ type: "subscribed", id: request.id, world: "id-1", revision });
    }
    diff(...steps) {
      this.tell({ type: "diff", commits: steps.map(([previous, revision]) => ({ previous, revision })) });
    }
  }
  const heard = [];
  const client = new Client("https://127.0.0.1:1/prefix", { WebSocket: FakeSocket, ...clientOptions });
  const live = client.world("w").live({ onCommit: ({ revision }) => heard.push(revision), ...options });
  context.after(() => live.close());
  return { live, heard, next: async () => (await once(connections, "open"))[0] };
}

describe("a live socket", { timeout: 60_000 }, () => {
  it("connects under the base address, with the token as a subprotocol", async (context) => {
    const { live, next } = scripted(context, {}, { token: "old" });
    const first = await next();
    assert.deepEqual(
      [first.url, first.protocols],
      ["wss://127.0.0.1:1/prefix/v1/worlds/w/live", ["voxeld", "bearer.old"]],
    );
    const renewed = live.authenticate("new");
    first.tell({ type: "authenticated", id: first.sent.at(-1).id });
    await renewed;
    first.close();
    assert.deepEqual((await next()).protocols, ["voxeld", "bearer.new"]);
  });

  it("hands over nothing past a gap, asks for what it missed, and drops repeats", async (context) => {
    const { heard, next } = scripted(context);
    const first = await next();
    first.accept(10);
    first.diff([10, 12], [13, 14], [14, 15]);
    assert.deepEqual(heard, [12]);

    const second = await next();
    assert.deepEqual([second.sent[0].since, second.sent[0].world], [12, "id-1"]);
    second.accept(12);
    second.diff([10, 12], [12, 13], [13, 14]);
    assert.deepEqual(heard, [12, 13, 14]);
  });

  it("hears the old box out after a move, but not after a new subscription", async (context) => {
    const { live, heard, next } = scripted(context, { since: 0 });
    const socket = await next();
    socket.accept(0);
    live.move({ min: [0, 0, 0], max: [1, 1, 1] });
    assert.equal(socket.sent.at(-1).since, undefined);
    socket.diff([0, 1]);
    socket.accept(2);
    live.subscribe({ since: 50 });
    socket.diff([2, 60]);
    socket.accept(50);
    socket.diff([50, 51]);
    assert.deepEqual(heard, [1, 51]);
  });

  it("pings a silent peer, and then replaces it", async (context) => {
    const { next } = scripted(context, { heartbeatMs: 20 });
    const first = await next();
    await next();
    assert.deepEqual(
      first.sent.map(({ type }) => type),
      ["subscribe", "ping"],
    );
  });

  it("sends an unanswered edit again with the same key, and in the end gives up", async (context) => {
    const { live, next } = scripted(context, { subscribe: false }, { retries: 1 });
    const refused = assert.rejects(live.edit({ ops: [] }), ConnectionError);
    const first = await next();
    first.close();
    const second = await next();
    assert.ok(first.sent[0].idempotency_key);
    assert.deepEqual(second.sent, first.sent);
    second.close();
    await refused;
  });

  it("sends only the newest movers, stops while the peer is behind, and repeats what was over the rate", async (context) => {
    const refusals = [];
    const { live, next } = scripted(context, { subscribe: false, onShowRefused: ({ code }) => refusals.push(code) });
    const socket = await next();
    context.mock.timers.enable({ apis: ["setTimeout"] });
    const show = (state) => live.show([{ key: "me", pos: [0, 0, 0], state }]);
    const sent = () => socket.sent.splice(0).map(({ movers }) => movers[0].state);
    for (const state of [1, 2, 3]) show(state);
    const { id } = socket.sent[0];
    context.mock.timers.tick(100);
    assert.deepEqual(sent(), [1, 3]);

    for (let state = 4; state <= 50; state++) {
      context.mock.timers.tick(100);
      show(state);
    }
    assert.deepEqual(sent(), [4, 5, 6, 7, 8, 9]);
    for (const answer of [{ type: "shown" }, { type: "error", status: 429, code: "rate_limited" }]) {
      socket.tell({ ...answer, id });
      context.mock.timers.tick(100);
      assert.deepEqual(sent(), [50]);
    }
    socket.tell({ type: "error", id, status: 401, code: "unauthorized" });
    assert.deepEqual([sent(), refusals, live.state], [[], ["unauthorized"], "open"]);
    context.mock.timers.reset();
  });

  it("closes for good on a message that it cannot read", async (context) => {
    const errors = [];
    const { live, next } = scripted(context, { onError: (error) => errors.push(error) });
    (await next()).tell("<html>");
    assert.deepEqual([live.state, errors.map((error) => error instanceof FormatError)], ["closed", [true]]);
  });
});
