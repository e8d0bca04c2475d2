// What makes trying again safe and polite: keys, and growing waits.

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;
/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The wait after `failures` failed tries. It is spread, so that clients do not all return at once. */
export function backoffMs(failures: number): number {
  return Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** failures) * (0.5 + Math.random() / 2);
}

/** Rejects with the signal's reason if that comes first. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(
      () => {
        signal?.removeEventListener("abort", abort);
        resolve();
      },
      Math.min(ms, LONGEST_TIMER_MS),
    );
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** 128 random bits. They need only be unique, so Node 18, which has no global `crypto`, can use Math.random. */
export function newIdempotencyKey(): string {
  const { crypto } = globalThis as { crypto?: { getRandomValues(words: Uint32Array): Uint32Array } };
  const words = new Uint32Array(4);
  const random = crypto ? crypto.getRandomValues(words) : words.map(() => Math.random() * 2 ** 32);
  return Array.from(random, (word) => word.toString(16).padStart(8, "0")).join("");
}
