// Concurrent edits that can be audited afterwards. Each fills two boxes across chunk borders and carries its own ops as
// `meta`, so the log alone says what every revision must hold.
import assert from "node:assert/strict";
import { Random } from "../../support/random.mjs";

export const YARD = { min: [-32, -4, -32], max: [31, 3, 31] };
/** With so many edits waiting, the daemon applies some over others that are not yet durable. */
export const BUSY_DEPTH = 48;
const [SIZE_X, SIZE_Y, SIZE_Z] = YARD.max.map((most, axis) => most - YARD.min[axis] + 1);

function paint(cells, { min, max, block }) {
  for (let x = min[0]; x <= max[0]; x++) {
    for (let y = min[1]; y <= max[1]; y++) {
      const row = ((x - YARD.min[0]) * SIZE_Y + y - YARD.min[1]) * SIZE_Z - YARD.min[2];
      cells.fill(block, row + min[2], row + max[2] + 1);
    }
  }
}

export async function commitsAfter(world, after) {
  const commits = [];
  while (after !== null) {
    const page = await world.get(`/edits?after=${after}&limit=1000`);
    commits.push(...page.commits);
    after = page.next;
  }
  return commits;
}

/** What the yard of an empty world holds after these commits. */
export function replayed(commits, cells = new Uint16Array(SIZE_X * SIZE_Y * SIZE_Z)) {
  for (const { meta } of commits) for (const op of meta.ops) paint(cells, op);
  return cells;
}

export async function assertYard(world, revision, cells) {
  const found = await world.ids(YARD, revision);
  assert.ok(Buffer.from(found.buffer).equals(Buffer.from(cells.buffer)), `revision ${revision} has other voxels`);
}

export class Ledger {
  /** The revision of each edit that was acknowledged, by its serial number. */
  acknowledged = new Map();
  /** Those that were answered with an error. */
  refused = new Set();
  revision = 0;
  #random;
  #serial;
  #committed = new Map();
  #cells = replayed([]);

  /**
   * The world must be new and empty. Ledgers with different seeds share no serial numbers. A busy one is for
   * BUSY_DEPTH. Each of its boxes is one voxel, so later edits seldom paint over a wrong one.
   */
  constructor(world, seed, { isBusy = false } = {}) {
    this.world = world;
    this.isBusy = isBusy;
    this.#random = new Random(seed);
    this.#serial = seed * 1_000_000;
  }

  nextEdit() {
    const ops = [0, 1].map(() => {
      const min = YARD.min.map((least, axis) => this.#random.int(least, this.isBusy ? YARD.max[axis] : -1));
      const max = this.isBusy ? min : YARD.max.map((most) => this.#random.int(0, most));
      return { op: "box", min, max, block: this.#random.int(0, 12) };
    });
    return { ops, meta: { serial: ++this.#serial, ops } };
  }

  /** Gives the reply, or `undefined` if the connection broke. */
  async write(edit = this.nextEdit()) {
    const { serial } = edit.meta;
    const headers = { "Idempotency-Key": serial, "X-Request-Id": `edit-${serial}` };
    const reply = await this.world.send("POST", "/edits", edit, headers).catch((error) => {
      if (error instanceof assert.AssertionError) throw error;
    });
    if (reply?.status === 200) this.acknowledged.set(serial, reply.json.revision);
    else if (reply) this.refused.add(serial);
    return reply;
  }

  /** Keeps `depth` edits waiting on a socket until it closes, or until `more()` is false. */
  async writeOnSocket(socket, depth, more = () => true) {
    const send = () => {
      const edit = this.nextEdit();
      socket.raw.send(JSON.stringify({ type: "edit", id: edit.meta.serial, ...edit }));
    };
    socket.raw.on("message", (text) => {
      const { type, id, revision } = JSON.parse(text);
      if (type === "receipt") this.acknowledged.set(id, revision);
      else this.refused.add(id);
      if (more()) send();
      else if (--depth === 0) socket.close();
    });
    for (let sent = 0; sent < depth; sent++) send();
    await socket.closed;
  }

  /** With no edit under way: each is there whole or not at all, and as it was answered. Gives the new commits. */
  async audit() {
    const commits = await commitsAfter(this.world, this.revision);
    for (const { revision, meta } of commits) {
      assert.equal(revision, ++this.revision, "the log has a gap");
      assert.ok(!this.#committed.has(meta.serial), `edit ${meta.serial} was applied twice`);
      assert.ok(!this.refused.has(meta.serial), `edit ${meta.serial} was refused, and applied`);
      this.#committed.set(meta.serial, revision);
    }
    for (const [serial, revision] of this.acknowledged) {
      assert.equal(this.#committed.get(serial), revision, `edit ${serial} was acknowledged, and is lost`);
    }
    assert.equal(await this.world.revision(), this.revision);

    const split = this.#random.int(0, commits.length);
    await assertYard(
      this.world,
      this.revision - commits.length + split,
      replayed(commits.slice(0, split), this.#cells),
    );
    await assertYard(this.world, this.revision, replayed(commits.slice(split), this.#cells));
    return commits;
  }
}
