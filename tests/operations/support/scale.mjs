// How long the tests run. `make soak` sets SOAK, and SEED picks another run of random choices.
export const isSoak = Boolean(process.env.SOAK);
export const seed = Number(process.env.SEED ?? 1);

export function scaled(short, long) {
  return isSoak ? long : short;
}

/** Only a hang takes this long. */
export const patience = { timeout: scaled(180_000, 3_600_000) };

/** Runs `work(0)` to `work(count - 1)` side by side. */
export function together(count, work) {
  return Promise.all(Array.from({ length: count }, (_, index) => work(index)));
}
