/** Runs tasks one at a time, in the order given. One that fails does not stop the next. */
export class Queue {
  /** When each task was added that has not ended yet, oldest first. */
  private readonly addedAt: number[] = [];
  private last: Promise<unknown> = Promise.resolve();

  get length(): number {
    return this.addedAt.length;
  }

  get longestWaitMs(): number {
    return this.length > 0 ? performance.now() - this.addedAt[0] : 0;
  }

  add<Result>(task: () => Promise<Result>): Promise<Result> {
    this.addedAt.push(performance.now());
    const result = this.last.then(task).finally(() => this.addedAt.shift());
    this.last = result.catch(() => undefined);
    return result;
  }
}
