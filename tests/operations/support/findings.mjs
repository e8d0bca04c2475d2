// Counts what goes wrong over many trials, so that a soak tells all of it and does not stop at the first.
import assert from "node:assert/strict";

const EXAMPLES_MAX = 20;

/** By the words of the ledger's and the daemon's failures. */
function kindOf({ message }) {
  if (/ended with SIG/.test(message)) return "crashes";
  if (/(and|a world) is lost/.test(message)) return "lost commits";
  return /other voxels/.test(message) ? "wrong reads" : "other faults";
}

export class Findings {
  counts = { trials: 0, "wrong reads": 0, crashes: 0, "lost commits": 0, "other faults": 0 };
  faults = [];

  count(kind, more = 1) {
    this.counts[kind] = (this.counts[kind] ?? 0) + more;
  }

  fault(kind, detail) {
    this.count(kind);
    this.faults.push(`${kind}: ${detail}`);
  }

  /** Counts a failure of `work()` as a fault of the trial `name`. */
  async attempt(name, work) {
    try {
      await work();
    } catch (error) {
      this.fault(kindOf(error), `${name}: ${error.message}`);
    }
  }

  /** Prints the counts, and fails the test if there was any fault. */
  conclude(test, title) {
    const counts = Object.entries(this.counts).map(([kind, count]) => `${kind} ${count}`);
    test.diagnostic(`${title}: ${counts.join(", ")}`);
    assert.ok(this.faults.length === 0, this.faults.slice(0, EXAMPLES_MAX).join("\n"));
  }
}
