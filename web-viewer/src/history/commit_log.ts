// A stretch of a world's log that grows at either end. The API lists oldest first, so going back reads windows of
// revisions, which widen while the filter passes few. A read that fails leaves the stretch as it was.

import type { Commit, Query, World } from "@voxeld/client";

export type Filter = Pick<Query<"listCommits">, "actor" | "min" | "max">;

export const PAGE = 50;
const WIDEST_WINDOW = 100 * PAGE;
/** Beyond this many, the far end is let go. */
const COMMITS_KEPT = 10 * PAGE;

export class CommitLog {
  /** Oldest first: all that pass the filter, after `after` and up to `until`. */
  commits: readonly Commit[] = [];
  after: number;
  until: number;

  constructor(
    private readonly world: World,
    readonly filter: Filter,
    start: number,
  ) {
    this.after = this.until = start;
  }

  /** Adds a page, or all that there is back to `oldest`. */
  async readOlder(oldest: number): Promise<void> {
    let found: Commit[] = [];
    let until = this.after;
    for (let width = PAGE; found.length < PAGE && until > oldest; width = Math.min(4 * width, WIDEST_WINDOW)) {
      const after = Math.max(until - width, oldest);
      const window: Commit[] = [];
      for await (const commit of this.world.allCommits({ ...this.filter, after, until, limit: 1000 }))
        window.push(commit);
      found = [...window, ...found];
      until = after;
    }
    this.after = found.length > PAGE ? found[found.length - PAGE].revision - 1 : until;
    const commits = [...found.slice(-PAGE), ...this.commits];
    if (commits.length > COMMITS_KEPT) this.until = commits[COMMITS_KEPT].revision - 1;
    this.commits = commits.slice(0, COMMITS_KEPT);
  }

  /** Adds a page, or all that there is up to `newest`. */
  async readNewer(newest: number): Promise<void> {
    const found: Commit[] = [];
    let after = this.until;
    while (found.length < PAGE && after < newest) {
      const page = await this.world.commits({ ...this.filter, after, until: newest, limit: PAGE - found.length });
      found.push(...page.commits);
      after = page.next ?? newest;
    }
    this.until = after;
    const commits = [...this.commits, ...found];
    this.commits = commits.slice(-COMMITS_KEPT);
    if (commits.length > COMMITS_KEPT) this.after = this.commits[0].revision - 1;
  }

  /** Reads until it holds the commits on both sides of `revision`, where the world has any. */
  async readAround(revision: number, oldest: number, newest: number): Promise<void> {
    if (revision < this.after - PAGE || revision > this.until + PAGE || this.until < oldest) {
      this.commits = [];
      this.after = this.until = revision;
    }
    while (this.after > oldest && this.before(revision) === undefined) await this.readOlder(oldest);
    while (this.until < newest && this.beyond(revision) === undefined) await this.readNewer(newest);
    this.after = Math.max(this.after, oldest);
    this.commits = this.commits.filter((commit) => commit.revision > oldest);
  }

  before(revision: number): number | undefined {
    return this.commits.findLast((commit) => commit.revision < revision)?.revision;
  }

  beyond(revision: number): number | undefined {
    return this.commits.find((commit) => commit.revision > revision)?.revision;
  }
}
