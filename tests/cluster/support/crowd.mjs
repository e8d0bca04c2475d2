// Users of a primary and its followers, who write, read and subscribe at random, and try again when a node fails them.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { BLOCKS, boxAt, Model, voxelsIn } from "../../support/model.mjs";
import { Random } from "../../support/random.mjs";
import { randomOp, randomVoxel, strataOf } from "../../support/random-ops.mjs";
import { eventually } from "../../support/suite.mjs";
import { noisyImage, npyFile } from "./contents.mjs";
import { History } from "./history.mjs";
import { unlessCutOff, untilCaughtUp } from "./nodes.mjs";
import { assertSameBlobs, assertSameWorlds, BLOB_PATHS, essenceOf, SITE, worldsOf } from "./sameness.mjs";

const MOST_WORLDS = 6;
const RETRY_MS = 50;
/** The pause between one user's requests, unless the crowd is in a rush. */
const STROLL_MS = 400;

async function editOnSocket(world, edit) {
  const socket = await world.socket();
  try {
    socket.send({ type: "edit", idempotency_key: edit.label, ...edit });
    const json = await socket.take();
    return { status: json.type === "receipt" ? 200 : json.status, json };
  } finally {
    socket.close();
  }
}

export class Crowd {
  /** How often each thing was done. */
  counts = {};
  /** While this is false, a request that the primary fails is a failure of the test. */
  primaryMayFail = false;
  #random;
  #serial = 0;
  #histories = [];
  #sightings = [];
  #watched = [];
  #users = [];
  #rushing = false;
  #stopping = false;
  #failure;

  /** `entrances` are further ways in, such as a proxy, each with an `api`. */
  constructor({ primary, followers, entrances = [], seed }) {
    Object.assign(this, { primary, followers, entrances });
    this.#random = new Random(seed);
  }

  async start() {
    const main = this.primary.api.world("main");
    this.#histories.push(new History(await main.get(""), new Model(SITE, await main.ids(SITE))));
    await this.#createWorld(this.primary);
    const nodes = [this.primary, ...this.followers, ...this.entrances];
    this.#users = [
      ...[this.primary, ...nodes].map((node) => this.#repeat(() => this.#write(node))),
      ...this.followers.map((follower) => this.#repeat(() => this.#look(follower))),
      this.#repeat(() => this.#administer(this.#random.pick([this.primary, ...this.followers]))),
      this.#repeat(() => this.#watch(this.#random.pick([...this.followers, ...this.entrances]))),
    ];
  }

  /** Goes at full speed for `writes` writes, then during `event`, and for as many writes again. */
  async rush(writes, event = () => {}) {
    const progress = async () => {
      const goal = (this.counts.writes ?? 0) + writes;
      await eventually(() => this.#failure || this.counts.writes >= goal);
      if (this.#failure) throw this.#failure;
    };
    this.#rushing = true;
    await progress();
    await event();
    await progress();
    this.#rushing = false;
  }

  /** Lets every request get its answer. */
  async finish() {
    this.#stopping = true;
    await Promise.all(this.#users);
    if (this.#failure) throw this.#failure;
  }

  /** Gives up on the requests under way. */
  abandon() {
    this.#failure ??= new Error("The crowd was abandoned.");
  }

  async audit() {
    const { primary, followers } = this;
    // Pruning would go on in the background.
    for (const { info } of this.#histories) await primary.api.world(info.id).ok("PATCH", "", { retention: null });
    await untilCaughtUp(primary, ...followers);
    const ids = this.#histories.map(({ info }) => info.id);
    assert.deepEqual((await worldsOf(primary)).map(({ id }) => id).sort(), [...ids].sort());
    for (const id of ids) await assertSameBlobs([primary, ...followers], id);
    await assertSameWorlds(primary, ...followers);
    for (const [index, history] of this.#histories.entries()) await history.audit(followers[index % followers.length]);

    for (const { path, seen } of this.#sightings) {
      const reply = await primary.api.send("GET", `${path}&rev=${seen["voxel-revision"]}`);
      if (["pruned", "world_not_found"].includes(reply.json?.code)) continue;
      assert.deepEqual({ path, ...seen, "cache-control": null }, { path, ...essenceOf(reply), "cache-control": null });
      this.#count("blobs compared");
    }

    const [main] = this.#histories;
    while (this.#watched.length < main.revision) await this.#watch(followers[0]);
    const socket = await primary.api.world("main").socket();
    await socket.subscribe({ since: 0 });
    assert.deepEqual(this.#watched, await socket.commitsUntil(main.revision));
    socket.close();
  }

  #count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  async #repeat(act) {
    try {
      while (!this.#stopping && !this.#failure) {
        await act();
        for (let waited = 0; waited === 0 || (waited < STROLL_MS && !this.#rushing); waited += 10) await sleep(10);
      }
    } catch (error) {
      this.#failure ??= error;
    }
  }

  /** Repeats `send(api)` until it is answered, through any node after the first. `codes` are the refusals to accept. */
  async #insist(node, send, codes = []) {
    for (; !this.#failure; node = this.#random.pick([this.primary, ...this.followers])) {
      const mayFail = this.primaryMayFail;
      const reply = await send(node.api).catch(unlessCutOff);
      if (reply?.status < 300 || codes.includes(reply?.json?.code)) return reply;
      const what = `${node.url} gave ${JSON.stringify(reply?.json)}`;
      assert.ok(!reply || reply.status === 502 || reply.status === 503, what);
      assert.ok(node !== this.primary || mayFail || this.primaryMayFail, `the primary failed a write: ${what}`);
      this.#count("retries");
      await sleep(RETRY_MS);
    }
    throw this.#failure;
  }

  async #write(node) {
    const history = this.#random.pick(this.#histories);
    const label = `write-${++this.#serial}`;
    const writing = this.#serial % 6 === 0 ? this.#import(node, history, label) : this.#edit(node, history, label);
    history.pending.add(writing);
    await writing;
    history.pending.delete(writing);
    this.#count("writes");
  }

  async #edit(node, history, label) {
    const random = this.#random;
    // The model ends at the site, so it cannot tell what a copy would bring in from an endless world.
    const kinds = ["set", "box", "sphere", "cylinder", ...(history.info.bounds ? ["copy"] : [])];
    const ops = Array.from({ length: random.int(1, 2) }, () => randomOp(random, SITE, random.pick(kinds)));
    if (history.addedBlocks.length > 0) {
      ops.push({ op: "set", pos: randomVoxel(random, SITE), block: random.pick(history.addedBlocks).id });
    }
    const edit = { ops, label, meta: label };
    const send = random.chance(0.25)
      ? (api) => editOnSocket(api.world(history.info.id), edit)
      : (api) => api.world(history.info.id).send("POST", "/edits", edit, { "Idempotency-Key": label });
    history.acknowledge((await this.#insist(node, send)).json.revision, edit);
  }

  async #import(node, history, label) {
    const size = [0, 1, 2].map(() => this.#random.int(3, 8));
    const at = size.map((length, axis) => this.#random.int(SITE.min[axis], SITE.max[axis] - length + 1));
    const voxels = [...voxelsIn(boxAt(at, size))];
    const ops = voxels.map((pos) => ({ op: "set", pos, block: this.#random.int(0, BLOCKS.length - 1) }));
    const ids = Uint16Array.from(ops, ({ block }) => block);
    const request = ["POST", `/imports?at=${at}&air=true`, npyFile(size, ids), { "Idempotency-Key": label }];
    const { json } = await this.#insist(node, (api) => api.world(history.info.id).send(...request));
    history.acknowledge(json.revision, { ops, label });
    this.#count("imports");
  }

  /** These have no idempotency key, so a second try may find its work done. */
  async #administer(node) {
    const history = this.#random.pick(this.#histories);
    // The first two worlds keep their whole history. The first chore makes a third.
    const mortal = this.#random.pick(this.#histories.slice(2));
    const chores = {
      forks: () => this.#fork(node, this.#random.pick(this.#histories.slice(1))),
      "block types": () => this.#addBlock(node, history),
      retentions: () =>
        this.#ask(node, mortal, ["PATCH", "", { retention: { max_revisions: this.#random.int(5, 30) } }]),
      textures: () => this.#putTexture(node, history),
      worlds: () => this.#createWorld(node),
      deletions: () => this.#delete(node, mortal),
    };
    const names = Object.keys(chores);
    const turn = names[(this.counts.chores ?? 0) % names.length];
    await chores[turn]();
    if (this.#histories.length > MOST_WORLDS) await this.#delete(node, this.#histories.at(-2));
    this.#count(turn);
    this.#count("chores");
  }

  #ask(node, { info }, request, codes) {
    return this.#insist(node, (api) => api.world(info.id).send(...request), codes);
  }

  #lookUp(name) {
    return this.#insist(this.primary, () => this.primary.api.world(name).send("GET", ""), ["world_not_found"]);
  }

  async #createWorld(node) {
    const layers = strataOf(SITE);
    const settings = { name: `world-${++this.#serial}`, generator: "layers", params: { layers }, bounds: SITE };
    await this.#insist(node, (api) => api.send("POST", "/v1/worlds", settings), ["name_taken"]);
    this.#histories.push(new History((await this.#lookUp(settings.name)).json, Model.layered(SITE, layers)));
  }

  async #fork(node, parent) {
    const fork = { name: `fork-${++this.#serial}`, rev: Math.max(parent.revision - this.#random.int(0, 3), 0) };
    await this.#ask(node, parent, ["POST", "/forks", fork], ["name_taken", "pruned"]);
    const { status, json } = await this.#lookUp(fork.name);
    if (status === 200) this.#histories.push(new History(json, parent.land, parent));
  }

  async #delete(node, history) {
    this.#histories.splice(this.#histories.indexOf(history), 1);
    await Promise.all(history.pending);
    await this.#ask(node, history, ["DELETE", ""], ["world_not_found"]);
  }

  async #addBlock(node, history) {
    const name = `type-${++this.#serial}`;
    const type = { name, ...this.#random.pick([{}, { opacity: 0.5 }, { size: [1, 0.5, 1] }, { type: "liquid" }]) };
    await this.#ask(node, history, ["POST", "/blocks", type], ["name_taken"]);
    const color = `#${this.#random.int(0x100000, 0xffffff).toString(16)}`;
    await this.#ask(node, history, ["PATCH", "/blocks/grass", { color }]);
    history.addedBlocks.push((await this.#ask(node, history, ["PATCH", `/blocks/${name}`, { color }])).json);
  }

  async #putTexture(node, history) {
    const [name, file] = [this.#random.pick(["stone", "bark"]), noisyImage(++this.#serial, 16)];
    await this.#ask(node, history, ["PUT", `/textures/${name}`, file]);
    history.textures.set(name, file);
  }

  /** Keeps a follower's caches warm, and notes what it served as the newest. */
  async #look(follower) {
    const { id } = this.#random.pick(this.#histories).info;
    await follower.api.send("GET", `/v1/worlds/${id}/map/0/0/0.png`).catch(unlessCutOff);
    for (let count = 0; count < 4; count++) {
      const path = `/v1/worlds/${id}${this.#random.pick(BLOB_PATHS)}`;
      const reply = await follower.api.send("GET", path).catch(unlessCutOff);
      if (reply?.status === 200) this.#sightings.push({ path, seen: essenceOf(reply) });
      else assert.ok(!reply || reply.status === 503 || reply.json.code === "world_not_found", reply?.json.detail);
    }
  }

  /** Takes the next few commits of `main` from this node, which may be behind the last one. */
  async #watch(node) {
    const [main] = this.#histories;
    const socket = await node.api.world("main").socket().catch(unlessCutOff);
    if (!socket) return;
    const timer = setTimeout(() => socket.close(), 4 * STROLL_MS);
    const since = this.#watched.length;
    const goal = Math.max(main.revision, since + 1);
    try {
      socket.send({ type: "subscribe", world: main.info.id, since });
      // A follower that has not heard of `since` yet cannot tell it from a revision that never was.
      if ((await socket.take()).type === "resync") return this.#count("resyncs");
      socket.revision = since;
      while (socket.revision < goal) this.#watched.push(...socket.track(await socket.take()));
    } catch (error) {
      unlessCutOff(error);
    } finally {
      clearTimeout(timer);
      socket.close();
    }
  }
}

/** Calls `disturb` while a crowd is at work, then checks all that the crowd did and saw. Gives its counts. */
export async function underCrowd(options, disturb) {
  const crowd = new Crowd(options);
  try {
    await crowd.start();
    await disturb(crowd);
    await crowd.finish();
    await crowd.audit();
    return crowd.counts;
  } finally {
    crowd.abandon();
  }
}
