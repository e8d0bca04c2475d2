// Seeded edits, reverts, forks, pruning, deletions and restarts, on a daemon with a tiny cache. The model keeps a whole
// array for every revision of every world, and each one that the daemon keeps must equal it.
import assert from "node:assert/strict";
import { it } from "node:test";
import { assertSameIds, boxAt, changeOf, contains, Model, voxelsOfRuns } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { randomBox, randomOp, strataOf } from "../support/random-ops.mjs";
import { daemonSuite, prune } from "../support/suite.mjs";

const BOUNDS = boxAt([-36, -6, -8], [44, 12, 44]);
const ACTORS = ["ana", "ben", "cy"];
const STEPS = 250;
const MOST_WORLDS = 5;

/** `states[r]` is revision r, which `actors[r]` made. */
class ModelWorld {
  prunedBelow = 0;

  constructor(remote, states, actors, parent) {
    Object.assign(this, { remote, states, actors, parent, forkedAt: states.length - 1 });
  }

  get revision() {
    return this.states.length - 1;
  }

  /** A fork keeps the revision it began at. Those before go when its parent prunes them. */
  get oldest() {
    return Math.max(this.prunedBelow, this.parent ? Math.min(this.forkedAt, this.parent.oldest) : 0);
  }

  commit(next, actor, receipt, what) {
    const change = this.states.at(-1).changeTo(next);
    assert.deepEqual(changeOf(receipt), change, JSON.stringify(what));
    if (change.changed > 0) {
      this.states.push(next);
      this.actors.push(actor);
    }
    assert.equal(receipt.revision, this.revision);
  }

  reverted({ after, until, actor, min, max }, force) {
    const touched = new Map();
    for (let revision = after + 1; revision <= until; revision++) {
      if (actor !== undefined && this.actors[revision] !== actor) continue;
      const [before, left] = [this.states[revision - 1], this.states[revision]];
      for (const index of before.differences(left)) {
        if (min && !contains({ min, max }, left.positionOf(index))) continue;
        // Without force, a revert goes back no further than someone else's change between two chosen commits.
        const earlier = touched.get(index);
        const unbroken = earlier && (force || earlier.left === before.ids[index]);
        touched.set(index, { before: unbroken ? earlier.before : before.ids[index], left: left.ids[index] });
      }
    }
    const next = this.states.at(-1).clone();
    let skipped = 0;
    for (const [index, { before, left }] of touched) {
      if (force || next.ids[index] === left) next.ids[index] = before;
      else if (next.ids[index] !== before) skipped++;
    }
    return { next, skipped };
  }

  async check(revisions) {
    const { remote, oldest } = this;
    const info = await remote.get("");
    assert.deepEqual([info.oldest_revision, info.revision], [oldest, this.revision], `the revisions of ${info.name}`);
    if (oldest > 0) await remote.refused("pruned", "GET", `/voxels/0/0/0?rev=${oldest - 1}`);
    for (const revision of revisions) {
      assertSameIds(await remote.ids(BOUNDS, revision), this.states[revision].ids, `${info.name} at ${revision}`);
    }
  }

  checkAll() {
    return this.check([...this.states.keys()].slice(this.oldest));
  }
}

const keptRevision = (random, world) => random.int(world.oldest, world.revision);

/** Each action takes the run's state and one of its worlds. Its number is how often it comes. */
const ACTIONS = {
  edit: [
    50,
    async ({ random }, world) => {
      const ops = Array.from({ length: random.int(1, 2) }, () => randomOp(random, BOUNDS));
      const actor = random.pick(ACTORS);
      world.commit(world.states.at(-1).edited(ops), actor, await world.remote.edit(ops, { actor }), ops);
    },
  ],
  copy: [
    8,
    async ({ random, worlds }, world) => {
      const from = random.pick(worlds);
      const source = { world: from.remote.info.id, rev: keptRevision(random, from) };
      const ops = [{ ...randomOp(random, BOUNDS, "copy"), source }];
      const next = world.states.at(-1).edited(ops, () => from.states[source.rev]);
      world.commit(next, null, await world.remote.edit(ops), ops);
    },
  ],
  revert: [
    12,
    async ({ random }, world) => {
      const after = keptRevision(random, world);
      const select = {
        after,
        until: random.int(after, world.revision),
        ...(random.chance(0.5) && { actor: random.pick(ACTORS) }),
        ...(random.chance(0.3) && randomBox(random, BOUNDS, 40)),
      };
      const revert = { select, conflicts: random.pick(["skip", "force"]), actor: "cy" };
      const { next, skipped } = world.reverted(select, revert.conflicts === "force");
      const receipt = await world.remote.post("/reverts", revert);
      world.commit(next, "cy", receipt, revert);
      assert.equal(receipt.skipped, skipped, JSON.stringify(revert));
    },
  ],
  changes: [
    8,
    async ({ random }, world) => {
      const [from, to] = [keptRevision(random, world), keptRevision(random, world)];
      const changes = await world.remote.get(`/changes?from=${from}&to=${to}`);
      const chunks = changes.chunks.map(({ chunk }) => chunk);
      assert.deepEqual(changeOf({ ...changes, chunks }), world.states[from].changeTo(world.states[to]));
      const patched = world.states[from].clone();
      for (const [pos, id] of voxelsOfRuns(changes.chunks)) patched.set(pos, id);
      assertSameIds(patched.ids, world.states[to].ids, `changes from ${from} to ${to}`);
    },
  ],
  fork: [
    6,
    async (run, world) => {
      const end = keptRevision(run.random, world) + 1;
      run.worlds.push(
        new ModelWorld(await world.remote.fork(end - 1), world.states.slice(0, end), world.actors.slice(0, end), world),
      );
      if (run.worlds.length > MOST_WORLDS) await ACTIONS.delete[1](run, run.random.pick(run.worlds));
    },
  ],
  delete: [
    2,
    async ({ worlds }, world) => {
      if (worlds.length === 1) return;
      await world.remote.ok("DELETE", "");
      worlds.splice(worlds.indexOf(world), 1);
    },
  ],
  prune: [
    2,
    async ({ random }, world) => {
      const keep = random.int(1, world.revision - world.oldest + 1);
      await prune(world.remote, keep);
      world.prunedBelow = world.revision - keep + 1;
    },
  ],
  restart: [
    2,
    async ({ random, daemon, worlds }) => {
      if (random.chance(0.5)) await daemon.kill();
      await daemon.restart();
      for (const world of worlds) await world.checkAll();
    },
  ],
};

await daemonSuite(
  "history against a model",
  ({ api, daemon }) => {
    for (const seed of (process.env.MODEL_SEEDS ?? "1,2").split(",").map(Number)) {
      it(`keeps every revision of every world, with seed ${seed}`, async () => {
        const random = new Random(seed);
        const layers = strataOf(BOUNDS);
        const root = await api.createWorld({ generator: "layers", bounds: BOUNDS, params: { layers } });
        const worlds = [new ModelWorld(root, [Model.layered(BOUNDS, layers)], [null], null)];
        const deck = Object.values(ACTIONS).flatMap(([weight, action]) => Array(weight).fill(action));
        const unused = new Set(deck);

        for (let step = 0; step < STEPS || unused.size > 0; step++) {
          const action = random.pick(deck);
          unused.delete(action);
          await action({ random, daemon, worlds }, random.pick(worlds));
          const world = random.pick(worlds);
          await world.check([keptRevision(random, world)]);
        }
        for (const world of worlds) await world.checkAll();
      });
    }
  },
  { args: ["--cache-mb", "1"] },
);
