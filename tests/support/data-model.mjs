// A small world whose voxels are each a block and its data, with all its history, written from the API's description.
// A state is an array of `{block, data, since}`, in the order of `VOXELS`.
import { boxAt, contains, Model, voxelsIn } from "./model.mjs";

/** It lies in eight chunks. */
export const BOUNDS = { min: [-3, -2, -3], max: [2, 1, 2] };
export const VOXELS = [...voxelsIn(BOUNDS)];

const AIR = { block: "air", data: null };
const grid = new Model(BOUNDS);
const cellAt = (state, pos) => (contains(BOUNDS, pos) ? state[grid.indexOf(pos)] : AIR);
const familyOf = (block) => block.split("[")[0];
const sameData = (a, b) => JSON.stringify(a.data) === JSON.stringify(b.data);
const same = (a, b) => a.block === b.block && sameData(a, b);

export function replaced(cell, block) {
  return { block, data: familyOf(cell.block) === familyOf(block) ? cell.data : null };
}

function allows({ only }, { block }) {
  return !only || only.includes(block) || only.includes(`${familyOf(block)}[*]`);
}

/** Pairs of where a copy writes and where that comes from. The model of blocks moves numbers in their place. */
function moves({ min, max, to, rotate, mirror }) {
  const sources = [...voxelsIn({ min, max })];
  const numbered = new Model(
    { min, max },
    Uint16Array.from(sources, (_, index) => index + 1),
  );
  const { ids } = grid.edited([{ op: "copy", min, max, to, rotate, mirror, source: {} }], () => numbered);
  return [...ids.entries()].filter(([, number]) => number).map(([index, number]) => [index, sources[number - 1]]);
}

/** `sourceOf` gives the state that a copy's `source` names. */
export function edited(state, op, sourceOf) {
  if (op.op !== "copy") {
    const box = op.pos ? boxAt(op.pos, [1, 1, 1]) : op;
    return state.map((cell, index) => {
      if (!contains(box, VOXELS[index]) || !allows(op, cell)) return cell;
      return { ...replaced(cell, op.block ?? cell.block), ...("data" in op && { data: op.data }) };
    });
  }
  const [next, source] = [[...state], op.source ? sourceOf(op.source) : state];
  for (const [index, from] of moves(op)) {
    const cell = cellAt(source, from);
    if (allows(op, state[index]) && (op.air !== false || cell.block !== "air")) next[index] = cell;
  }
  return next;
}

export function merged(base, ours, theirs, policy) {
  let conflicts = 0;
  const next = ours.map((cell, index) => {
    if (same(theirs[index], base[index]) || same(theirs[index], cell)) return cell;
    if (same(cell, base[index])) return theirs[index];
    conflicts++;
    return policy === "theirs" ? theirs[index] : cell;
  });
  return { next, conflicts };
}

/** The number of blocks that differ in a box, and the data that does, as `{pos, data}`. */
export function difference(from, to, box = BOUNDS) {
  const indices = [...VOXELS.keys()].filter((index) => contains(box, VOXELS[index]));
  return {
    changed: indices.filter((index) => from[index].block !== to[index].block).length,
    data: indices
      .filter((index) => !sameData(from[index], to[index]))
      .map((index) => ({ pos: VOXELS[index], data: to[index].data })),
  };
}

/** What `GET ~/data` lists. */
export function itemsOf(state, box = BOUNDS) {
  return state
    .map(({ data, since }, index) => ({ pos: VOXELS[index], data, data_revision: since }))
    .filter(({ pos, data }) => data !== null && contains(box, pos));
}

export class History {
  constructor(commits = [{ state: VOXELS.map(() => AIR) }]) {
    this.commits = commits;
  }

  get revision() {
    return this.commits.length - 1;
  }

  at(revision = this.revision) {
    return this.commits[revision].state;
  }

  fork(revision) {
    return new History(this.commits.slice(0, revision + 1));
  }

  /** Makes a revision if anything changes, or `always`. */
  commit(next, actor, always = false) {
    const [now, revision] = [this.at(), this.revision + 1];
    if (!always && next.every((cell, index) => same(cell, now[index]))) return;
    const since = (cell, index) => (sameData(cell, now[index]) ? now[index].since : revision);
    this.commits.push({ actor, state: next.map((cell, index) => ({ ...cell, since: since(cell, index) })) });
  }

  /** What an actor's commits found in each voxel and left there. Where they changed nothing, both are as it is now. */
  played({ after, until, actor, ...box }, stopsAtOthers) {
    const [found, left, touched] = [[...this.at()], [...this.at()], new Set()];
    for (let revision = after + 1; revision <= until; revision++) {
      if (actor && this.commits[revision].actor !== actor) continue;
      for (const [index, is] of this.at(revision).entries()) {
        const was = this.at(revision - 1)[index];
        if (same(was, is) || !contains(box, VOXELS[index])) continue;
        if (!touched.has(index) || (stopsAtOthers && !same(left[index], was))) found[index] = was;
        left[index] = is;
        touched.add(index);
      }
    }
    return { found, left };
  }

  reverted(select, force) {
    const { found, left } = this.played(select, !force);
    let skipped = 0;
    const next = this.at().map((cell, index) => {
      if (force || same(cell, left[index]) || same(cell, found[index])) return found[index];
      skipped++;
      return cell;
    });
    return { next, skipped };
  }
}
