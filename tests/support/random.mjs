/** Repeatable random numbers: Marsaglia's xorshift32. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b1) | 1;
  }

  /** From 0 up to 1. */
  next() {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  int(least, most) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  /** Fills a typed array as `int` would. `from` and `map` take many times as long. */
  fill(array, least, most) {
    for (let index = 0; index < array.length; index++) array[index] = this.int(least, most);
    return array;
  }

  /** In steps of 1/1024, which a double still holds exactly at 2³⁶. */
  real(least, most) {
    return least + this.int(0, (most - least) * 1024) / 1024;
  }

  chance(share) {
    return this.next() < share;
  }

  pick(choices) {
    return choices[this.int(0, choices.length - 1)];
  }
}
