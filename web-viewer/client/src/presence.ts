// A socket's two halves of presence: what it shows, and whom it sees.
import type { Mover } from "./types.js";

const SEND_EVERY_MS = 50;
/** On a link that falls behind, values are skipped and not queued. */
const UNANSWERED_MAX = 8;

export interface PresenceChange {
  /** Those who came or changed. */
  readonly present: readonly Mover[];
  /** The ids of those who are gone. */
  readonly left: readonly string[];
}

/** Sends the newest of a stream of messages, each of which replaces the last. */
export class Showing {
  readonly #send: (text: string) => void;
  #newest: string | undefined;
  #isSent = true;
  #unanswered = 0;
  #rest: ReturnType<typeof setTimeout> | undefined;

  constructor(send: (text: string) => void) {
    this.#send = send;
  }

  show(text: string): void {
    if (text === this.#newest) return;
    this.#newest = text;
    this.repeat();
  }

  /** The daemon may not have the newest. */
  repeat(): void {
    this.#isSent = false;
    this.#flush();
  }

  answered(): void {
    this.#unanswered--;
    this.#flush();
  }

  /** A new socket shows nothing, and owes no answers. */
  restart(): void {
    this.#unanswered = 0;
    this.repeat();
  }

  stop(): void {
    clearTimeout(this.#rest);
    this.#newest = undefined;
  }

  #flush(): void {
    if (this.#isSent || this.#newest === undefined || this.#rest || this.#unanswered >= UNANSWERED_MAX) return;
    this.#isSent = true;
    this.#unanswered++;
    this.#rest = setTimeout(() => {
      this.#rest = undefined;
      this.#flush();
    }, SEND_EVERY_MS);
    this.#send(this.#newest);
  }
}

/** Who is in a box. Where the daemon starts over with a whole list, this works out who has left. */
export class Watching {
  readonly present = new Map<string, Mover>();
  readonly #tell: (change: PresenceChange) => void;
  #expectsAll = false;

  constructor(tell: (change: PresenceChange) => void) {
    this.#tell = tell;
  }

  expectAll(): void {
    this.#expectsAll = true;
  }

  take({ present, left }: PresenceChange): void {
    const gone = new Set(this.#expectsAll ? this.present.keys() : left.filter((id) => this.present.has(id)));
    const isFirst = this.#expectsAll;
    this.#expectsAll = false;
    for (const mover of present) {
      gone.delete(mover.id);
      this.present.set(mover.id, mover);
    }
    for (const id of gone) this.present.delete(id);
    if (isFirst || present.length + gone.size > 0) this.#tell({ present, left: [...gone] });
  }

  clear(): void {
    if (this.present.size > 0) this.take({ present: [], left: [...this.present.keys()] });
  }
}
