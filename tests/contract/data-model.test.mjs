// Data on voxels through random edits, copies, reverts, forks, merges and prunes, against a model of arrays.
import assert from "node:assert/strict";
import { it } from "node:test";
import { succeeds } from "../operations/support/process.mjs";
import { scaled, seed } from "../operations/support/scale.mjs";
import { boxQuery } from "../support/api.mjs";
import { BOUNDS, difference, edited, History, itemsOf, merged, replaced, VOXELS } from "../support/data-model.mjs";
import { byCoordinates, contains, voxelsIn } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { randomVoxel } from "../support/random-ops.mjs";
import { daemonSuite, prune } from "../support/suite.mjs";

/** Two families whose states no turn changes. */
const FAMILIES = ["drift", "ash"].map((name) => ({ name, shape: "layer" }));
const STATES = ["drift[layers=2]", "drift[layers=3]", "ash[layers=2]"];
const NAMES = ["air", "stone", "sand", "drift", ...STATES];
const VALUES = [null, 0, false, "", "ü\n", { spice: 1 }, { spice: 2 }, [[], {}], "long ".repeat(500)];
const ACTORS = ["ana", "ben"];
const WATCHED = { min: [-1, -1, -3], max: [2, 1, 0] };

const inOrder = (items = []) => [...items].sort((a, b) => byCoordinates(a.pos, b.pos));

async function listData(world, query, limit) {
  const items = [];
  for (let after = ""; ; ) {
    const page = await world.get(`/data?${query}&limit=${limit}${after}`);
    items.push(...page.items);
    if (page.next === null) return inOrder(items);
    assert.equal(page.items.length, limit);
    after = `&after=${page.next}`;
  }
}

/** A world beside its model. */
class Side {
  static async open(world, history) {
    const socket = await world.socket();
    await socket.subscribe(WATCHED);
    return Object.assign(new Side(), { world, history, socket });
  }

  async oldest() {
    return (await this.world.get("")).oldest_revision;
  }

  /** Checks the receipt of a write that should give `next`, and takes that on. */
  follow(receipt, next, actor, always) {
    const { changed, data } = difference(this.history.at(), next);
    this.history.commit(next, actor, always);
    assert.deepEqual(
      [receipt.revision, receipt.changed, receipt.data_changed ?? 0],
      [this.history.revision, changed, data.length],
    );
  }

  async note() {
    this.follow(await this.world.edit([], { meta: "a commit of its own" }), this.history.at(), null, true);
  }

  /** The socket is told of just the data in its box, and of no commit that only changed data elsewhere. */
  async checkDiffs(socket) {
    const first = socket.revision + 1;
    const told = await socket.commitsUntil(this.history.revision);
    for (let revision = first; revision <= this.history.revision; revision++) {
      const [was, is] = [this.history.at(revision - 1), this.history.at(revision)];
      const [whole, inside] = [difference(was, is), difference(was, is, WATCHED)];
      const commit = told.find((each) => each.revision === revision);
      assert.deepEqual(inOrder(commit?.data), inside.data, `the diff of revision ${revision}`);
      if (commit) assert.equal(commit.changed, whole.changed);
      if (!whole.changed && whole.data.length) assert.equal(commit !== undefined, inside.data.length > 0);
    }
    socket.close();
  }

  async checkAll() {
    const oldest = await this.oldest();
    for (let rev = oldest; rev <= this.history.revision; rev++)
      assert.deepEqual(await listData(this.world, `rev=${rev}`, 1000), itemsOf(this.history.at(rev)), `at ${rev}`);
    await this.checkDiffs(this.socket);
    const replaying = await this.world.socket();
    await replaying.subscribe({ ...WATCHED, since: oldest });
    await this.checkDiffs(replaying);
  }
}

/** Two worlds at a time: a parent, and its newest fork. */
class Story {
  constructor(random, met) {
    Object.assign(this, { random, met });
  }

  box(margin = 0) {
    const corners = [0, 1].map(() => randomVoxel(this.random, BOUNDS, margin));
    const each = (choose) => [0, 1, 2].map((axis) => choose(corners[0][axis], corners[1][axis]));
    return { min: each(Math.min), max: each(Math.max) };
  }

  async span(side) {
    const after = this.random.int(await side.oldest(), side.history.revision);
    return { after, until: this.random.int(after, side.history.revision) };
  }

  async op(side, other) {
    const { random } = this;
    const [pos, block, data] = [randomVoxel(random, BOUNDS), random.pick(NAMES), random.pick(VALUES)];
    const only = random.chance(0.2) && { only: ["air", "drift[*]", random.pick(NAMES)].slice(random.int(0, 2)) };
    const kind = random.int(0, 19);
    if (kind < 9) return { op: "set", pos, block, data, ...only };
    if (kind < 14) return { op: "data", pos, data, ...only };
    if (kind < 16) return { op: "set", pos, block, ...only };
    if (kind < 17) return { op: "box", ...this.box(1), block, ...only };
    const from = random.pick([undefined, side, other]);
    const source = from && {
      ...(from === other && { world: other.world.info.name }),
      ...((from === side || random.chance(0.5)) && { rev: (await this.span(from)).until }),
    };
    const [rotate, mirror] = [random.pick([0, 90, 180, 270]), random.pick([undefined, "x", "y", "z"])];
    const to = randomVoxel(random, BOUNDS, 1).map((value) => value - 1);
    return { op: "copy", ...this.box(1), to, rotate, mirror, air: random.chance(0.7), source, ...only };
  }

  async edit(side, other) {
    const [ops, actor] = [[], this.random.pick(ACTORS)];
    for (let count = this.random.pick([1, 4, 12, 20]); count > 0; count--) ops.push(await this.op(side, other));
    const sourceOf = ({ world, rev }) => (world ? other : side).history.at(rev);
    const next = ops.reduce((state, op) => edited(state, op, sourceOf), side.history.at());
    side.follow(await side.world.edit(ops, { actor }), next, actor);
  }

  /** A few changes to voxels that have data already, which is what makes conflicts. */
  async rewrite(side) {
    const [items, actor] = [itemsOf(side.history.at()), this.random.pick(ACTORS)];
    const ops = items
      .filter(() => this.random.chance(0.15))
      .map(({ pos }) => ({ op: "data", pos, data: this.random.pick(VALUES) }));
    const next = ops.reduce((state, op) => edited(state, op), side.history.at());
    side.follow(await side.world.edit(ops, { actor }), next, actor);
  }

  async putRegion(side) {
    const box = this.box();
    const names = new Map([...voxelsIn(box)].map((pos) => [String(pos), this.random.pick(NAMES)]));
    const ids = Uint16Array.from(names.values(), (name) => this.names.indexOf(name));
    const next = side.history
      .at()
      .map((cell, index) => (contains(box, VOXELS[index]) ? replaced(cell, names.get(String(VOXELS[index]))) : cell));
    side.follow(await side.world.ok("PUT", `/region?${boxQuery(box)}`, ids), next, null);
  }

  async revert(side) {
    const { random } = this;
    const box = random.chance(0.3) ? this.box() : BOUNDS;
    const select = { ...(await this.span(side)), actor: random.pick([undefined, ...ACTORS]), ...box };
    const conflicts = random.pick(["skip", "skip", "force"]);
    const { next, skipped } = side.history.reverted(select, conflicts === "force");
    const receipt = await side.world.post("/reverts", { select, conflicts });
    assert.equal(receipt.skipped, skipped);
    this.met.skipped += skipped;
    this.met.restored += receipt.data_changed ?? 0;
    side.follow(receipt, next, null);
  }

  async merge(side, other) {
    const policy = this.random.pick(["ours", "theirs"]);
    const { next, conflicts } = merged(this.base, side.history.at(), other.history.at(), policy);
    const receipt = await side.world.post("/merges", { source: { world: other.world.info.name }, conflicts: policy });
    assert.equal(receipt.conflicts, conflicts);
    this.met.conflicts += receipt.conflicting?.filter(({ data_differs }) => data_differs).length ?? 0;
    side.follow(receipt, next, null, conflicts > 0);
    this.base = other.history.at();
    await side.note();
  }

  /** Either world becomes the parent, and the other is deleted. */
  async fork(parent, retired) {
    await retired?.checkAll();
    await retired?.world.ok("DELETE", "");
    // The first revision adds the states.
    const until = Math.max(1, (await this.span(parent)).until);
    this.sides = [parent, await Side.open(await parent.world.fork(until), parent.history.fork(until))];
    this.base = parent.history.at(until);
    for (const side of this.sides) await side.note();
  }

  async prune(side) {
    if (side.history.revision > 3) await prune(side.world, 3);
  }

  async read(side, other) {
    const { world, history } = side;
    const [{ after, until }, box] = [await this.span(side), this.random.chance(0.5) ? this.box() : BOUNDS];
    const assertChanges = async (query, from, to) => {
      const { changed, data } = await world.get(`/changes?${query}&${boxQuery(box)}&runs=false`);
      assert.deepEqual({ changed, data: inOrder(data) }, difference(from, to, box), query);
    };
    const blocks = Array.from(await world.ids(BOUNDS), (id) => this.names[id]);
    assert.deepEqual(
      blocks,
      history.at().map(({ block }) => block),
    );
    assert.deepEqual(await listData(world, `${boxQuery(box)}&rev=${after}`, 9), itemsOf(history.at(after), box));
    const index = this.random.int(0, VOXELS.length - 1);
    const { data = null, data_revision } = await world.get(`/voxels/${VOXELS[index].join("/")}?rev=${after}`);
    const cell = history.at(after)[index];
    assert.deepEqual([data, data_revision], [cell.data, cell.data === null ? undefined : cell.since]);

    const { found, left } = history.played({ after, until, actor: "ana", ...BOUNDS }, false);
    if (this.random.chance(0.5)) {
      await assertChanges(`from=${after}&to=${until}`, history.at(after), history.at(until));
      await assertChanges(`from=${until}&to=${after}&actor=ana`, left, found);
    } else {
      await assertChanges(`from=${until}&to=${after}`, history.at(until), history.at(after));
      await assertChanges(`from=${after}&to=${until}&actor=ana`, found, left);
    }
    await assertChanges(`from_world=${other.world.info.name}&to=${until}`, other.history.at(), history.at(until));
  }

  async play(api, steps) {
    const world = await api.createWorld({ bounds: BOUNDS, blocks: FAMILIES });
    const first = await Side.open(world, new History());
    const ops = STATES.map((block, x) => ({ op: "set", pos: [x, 0, 0], block }));
    const next = ops.reduce((state, op) => edited(state, op), first.history.at());
    first.follow(await world.edit(ops), next, null);
    this.names = (await world.get("/blocks")).blocks.map(({ name }) => name);
    await this.fork(first);

    const usual = "edit edit edit edit edit rewrite rewrite putRegion revert revert merge read read".split(" ");
    for (let step = 1; step <= steps; step++) {
      const [side, other] = this.random.chance(0.5) ? this.sides : [...this.sides].reverse();
      await this[step % 30 === 0 ? "fork" : step % 23 === 0 ? "prune" : this.random.pick(usual)](side, other);
    }
    for (const side of this.sides) await side.checkAll();
  }
}

await daemonSuite("data on voxels", ({ api, daemon }) => {
  it("agrees with a model through random histories, and verify finds nothing", async () => {
    const met = { skipped: 0, restored: 0, conflicts: 0 };
    const stories = Array.from({ length: scaled(3, 12) }, (_, index) => new Story(new Random(100 * seed + index), met));
    await Promise.all(stories.map((story) => story.play(api, scaled(85, 1000))));
    for (const [what, count] of Object.entries(met)) assert.ok(count > 10, `only ${count} ${what}`);
    await daemon.stop();
    await succeeds(["verify", "--data", daemon.dataDir]);
  });
});
