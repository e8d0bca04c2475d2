// How pregeneration grows with the land, and shrinks with threads.
import assert from "node:assert/strict";
import { atLeast, atMost, interleave, medianOf, ratioOf, row, secondsOf, title } from "./support/measure.mjs";
import { chunkBox, MAIN, MEGABYTE, withService } from "./support/service.mjs";

const WHOLE = chunkBox([-50, -1, -50], [100, 3, 100]);
const ROUNDS = 5;

/** Land differs in cost, so each round takes another strip of the whole. */
const tenth = (round) => chunkBox([-50 + 20 * round, -1, -50], [10, 3, 100]);

function pregenerate(box, threads) {
  const measure = async (service) => {
    let peakHeap = 0;
    let chunks;
    const sampleHeap = async () => {
      peakHeap = Math.max(peakHeap, (await service.metrics()).heap_bytes);
    };
    const seconds = await secondsOf(async () => {
      chunks = await service.pregenerate(box, sampleHeap);
    });
    assert.equal((await service.json("GET", MAIN)).generated_chunks, chunks);
    return { seconds, peakHeap, heap: (await service.metrics()).heap_bytes };
  };
  return withService(measure, ["--threads", threads]);
}

const [small, whole, twoThreads] = await interleave(ROUNDS, [
  (round) => pregenerate(tenth(round), 1),
  () => pregenerate(WHOLE, 1),
  () => pregenerate(WHOLE, 2),
]);

title("Pregenerating 100 by 3 by 100 chunks around the surface");
for (const [name, rounds] of [
  ["a tenth, one thread", small],
  ["the whole, one thread", whole],
  ["the whole, two threads", twoThreads],
]) {
  const [peak, after] = ["peakHeap", "heap"].map((figure) => (medianOf(rounds, figure) / MEGABYTE).toFixed(1));
  row(name, medianOf(rounds, "seconds") * 1000, `ms; heap ${peak} MB at most, ${after} MB after`);
}
atMost("times a tenth's time", ratioOf(whole, small, "seconds"), 11);
atMost("times a tenth's heap afterwards", ratioOf(whole, small, "heap"), 1.05);
atLeast("two threads against one", ratioOf(whole, twoThreads, "seconds"), 1.7);
