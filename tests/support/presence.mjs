// Showing movers on a test's socket, and keeping track of those that a socket is told of.
import assert from "node:assert/strict";

export async function show(socket, movers) {
  socket.send({ type: "presence", id: "show", movers });
  await socket.expect("shown");
}

/** In a row along x, with keys `m0`, `m1` and so on. */
export function row(count, state, z = 0) {
  return Array.from({ length: count }, (_, x) => ({ key: `m${x}`, pos: [x + 0.5, 5, z], state }));
}

export class Watcher {
  /** By id. */
  movers = new Map();
  messages = 0;

  static async open(world, fields) {
    const watcher = Object.assign(new Watcher(), { socket: await world.socket() });
    await watcher.subscribe(fields);
    return watcher;
  }

  async subscribe(fields) {
    await this.socket.subscribe({ presence: true, ...fields });
    return this.next();
  }

  async next() {
    const message = await this.socket.expect("presence");
    this.messages++;
    for (const id of message.left) assert.ok(this.movers.delete(id), `${id} left, and had never come`);
    for (const mover of message.present) this.movers.set(mover.id, mover);
    return message;
  }

  /** Reads on until `check` holds for the list of those in sight, and gives that. */
  async until(check) {
    while (!check([...this.movers.values()])) await this.next();
    return [...this.movers.values()];
  }

  untilKeys(...keys) {
    return this.until((movers) => String(movers.map(({ key }) => key).sort()) === String(keys.sort()));
  }
}
