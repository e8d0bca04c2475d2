// What a socket shows of itself, and what it is told of others.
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
