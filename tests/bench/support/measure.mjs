// What bench.h is to the benchmarks in C: contenders in turn, medians, and a verdict on each target.

/** BENCH_QUICK=1 shows that a benchmark works. Its figures then mean little. */
export const quick = process.env.BENCH_QUICK === "1";

export function percentile(values, share) {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(Math.floor(sorted.length * share), sorted.length - 1)];
}

export const median = (values) => percentile(values, 0.5);
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Runs each contender in turn, round after round. Each gives an object of figures; returns the rounds of each. */
export async function interleave(rounds, contenders) {
  const results = contenders.map(() => []);
  for (let round = 0; round < (quick ? 1 : rounds); round++) {
    for (const [index, run] of contenders.entries()) results[index].push(await run(round));
  }
  return results;
}

export function medianOf(rounds, figure) {
  return median(rounds.map((round) => round[figure]));
}

/** The median, over rounds, of one contender's figure divided by the other's. */
export function ratioOf(rounds, others, figure, othersFigure = figure) {
  return median(rounds.map((round, index) => round[figure] / others[index][othersFigure]));
}

export function title(text) {
  console.log(`\n${text}`);
}

export function row(name, figure, unit) {
  console.log(`  ${name.padEnd(52)} ${figure.toFixed(2).padStart(10)} ${unit}`);
}

export function note(text) {
  console.log(`  ${text}`);
}

/** A miss does not fail the run. */
export function atLeast(claim, figure, target) {
  note(`${figure >= target ? "met " : "MISS"}  ${claim}: ${figure.toFixed(2)} (target: at least ${target})`);
}

export function atMost(claim, figure, target) {
  note(`${figure <= target ? "met " : "MISS"}  ${claim}: ${figure.toFixed(2)} (target: at most ${target})`);
}
