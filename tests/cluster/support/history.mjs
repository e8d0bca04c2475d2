// What one world must hold, going by the receipts that writers got and by the model alone.
import assert from "node:assert/strict";
import { assertSameIds } from "../../support/model.mjs";
import { SITE } from "./sameness.mjs";

export class History {
  /** The ids of the block types that were added, and the newest file of each texture. */
  addedBlocks = [];
  textures = new Map();
  /** Writes that have not been answered yet. */
  pending = new Set();
  #commits = new Map();

  /** `land` is the model of revision 0. */
  constructor(info, land, parent) {
    Object.assign(this, { info, land, parent });
    this.revision = info.parent?.revision ?? 0;
  }

  acknowledge(revision, commit) {
    const other = this.#commitAt(revision);
    assert.ok(!other, `${other?.label} is lost: ${commit.label} got its revision too`);
    this.#commits.set(revision, commit);
    this.revision = Math.max(this.revision, revision);
  }

  #commitAt(revision) {
    const isInherited = this.parent && revision <= this.info.parent.revision;
    return isInherited ? this.parent.#commitAt(revision) : this.#commits.get(revision);
  }

  /** Every write was repeated until it was answered, so a revision without a receipt is a write applied twice. */
  async audit({ api }) {
    const { name, id } = this.info;
    const world = api.world(id);
    const { revision, oldest_revision: oldest } = await world.get("");
    assert.equal(revision, this.revision, `the newest revision of ${name}`);
    let model = this.land;
    for (let rev = 1; rev <= revision; rev++) {
      const { ops, label } = this.#commitAt(rev) ?? assert.fail(`nobody got a receipt for ${rev} of ${name}`);
      model = model.edited(ops);
      if (rev >= oldest) assertSameIds(await world.ids(SITE, rev), model.ids, `${name} at ${rev}, after ${label}`);
    }
    const { blocks } = await world.get("/blocks");
    for (const block of this.addedBlocks) assert.equal(blocks[block.id].guid, block.guid);
    for (const [texture, file] of this.textures) assert.deepEqual(await world.get(`/textures/${texture}`), file);
  }
}
