// What a disk may hold after a power cut, from the events of shims/recorder.c. It promises only what POSIX does: a sync
// of a file keeps its bytes, a sync of a folder keeps its names, and a sector or a rename is whole. Any other change
// may be there or not, whatever came after it.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SECTOR = 512;
const PAGE = 4096;

export function parseEvents(bytes) {
  const events = [];
  for (let at = 0; at < bytes.length; ) {
    const start = bytes.indexOf("\n", at) + 1;
    const [size, kind, ...words] = bytes.toString("utf8", at, start - 1).split(" ");
    at = start + Number(size);
    events.push({ kind, words, data: bytes.subarray(start, at) });
  }
  return events;
}

/** The fate of changes that were not synced: whether each is kept, and the bytes that are kept or lost together. */
export const ALL_LOST = { keeps: () => false, unit: PAGE };
export const ALL_KEPT = { keeps: () => true, unit: PAGE };

export function randomFate(random) {
  const share = random.pick([0, 0.2, 0.5, 0.9]);
  return { keeps: () => random.chance(share), unit: random.pick([SECTOR, PAGE]) };
}

function resized(bytes, size) {
  return size === bytes.length ? bytes : Buffer.concat([bytes], size);
}

/** Changes `bytes`, or gives a longer copy. A file may also grow without the bytes that made it. */
function written(bytes, { offset, data, size }, { keeps, unit }) {
  if (!data) return keeps() ? resized(bytes, size) : bytes;
  const end = offset + data.length;
  if (end > bytes.length && keeps()) bytes = resized(bytes, end);
  for (let from = offset, to; from < end; from = to) {
    to = Math.min(from - (from % unit) + unit, end);
    if (!keeps()) continue;
    if (to > bytes.length) bytes = resized(bytes, to);
    data.copy(bytes, from, from - offset, to - offset);
  }
  return bytes;
}

class File {
  durable = Buffer.alloc(0);
  pending = [];

  sync() {
    for (const change of this.pending.splice(0)) this.durable = written(this.durable, change, ALL_KEPT);
  }

  syncLastWrite() {
    this.pending.at(-1).fate = ALL_KEPT;
  }

  build(path, fate) {
    let bytes = Buffer.from(this.durable);
    for (const change of this.pending) bytes = written(bytes, change, change.fate ?? fate);
    writeFileSync(path, bytes);
  }
}

class Folder {
  durable = {};
  /** Each gives names their new files, or `undefined`. */
  pending = [];

  sync() {
    Object.assign(this.durable, ...this.pending.splice(0));
  }

  build(path, fate) {
    mkdirSync(path, { recursive: true });
    const names = Object.assign({}, this.durable, ...this.pending.filter(fate.keeps));
    for (const [name, node] of Object.entries(names)) node?.build(join(path, name), fate);
  }
}

/** Writes into `path` what a cut after `events` leaves of the folder with the inode `root`, which began empty. */
export function buildAfterCut(root, events, fate, path) {
  const nodes = { [root]: new Folder() };
  const enter = (folder, name, inode) => nodes[folder].pending.push({ [name]: nodes[inode] });
  const make = (Kind) => (folder, name, inode) => {
    nodes[inode] = new Kind();
    enter(folder, name, inode);
  };
  const effects = {
    send() {},
    create: make(File),
    mkdir: make(Folder),
    link: enter,
    unlink: (folder, name) => enter(folder, name),
    rename(folder, name, inode, fromFolder, from) {
      assert.equal(folder, fromFolder, "a rename between folders is not modelled");
      nodes[folder].pending.push({ [from]: undefined, [name]: nodes[inode] });
    },
    write: (inode, offset, data) => nodes[inode].pending.push({ offset: Number(offset), data }),
    resize: (inode, size) => nodes[inode].pending.push({ size: Number(size) }),
    "sync-last-write": (inode) => nodes[inode].syncLastWrite(),
    "sync-file": (inode) => nodes[inode].sync(),
    "sync-folder": (inode) => nodes[inode]?.sync(),
  };
  for (const { kind, words, data } of events) effects[kind](...words, data);
  nodes[root].build(path, fate);
}
