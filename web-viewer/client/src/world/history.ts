import type { CallOptions, ConditionalOptions } from "../transport.js";
import type * as api from "../types.js";
import { conditions, pathOf, type WriteOptions } from "./calls.js";
import { WritingRoutes } from "./writing.js";

/** A point in a world's history. */
export type Moment =
  | { readonly revision: number }
  | { readonly time: Date | string }
  | { readonly tick: number }
  | { readonly tag: string };

/** A world's commits, and its reverts, merges, tags and forks. */
export class HistoryRoutes extends WritingRoutes {
  /** One page of commits, oldest first. */
  commits({ signal, ...query }: api.Query<"listCommits"> & CallOptions = {}): Promise<api.CommitList> {
    return this.calls.json("/edits", { query, signal });
  }

  /** Every commit that passes the filter, fetched a page at a time. */
  async *allCommits(filter: api.Query<"listCommits"> & CallOptions = {}): AsyncGenerator<api.Commit> {
    let page = await this.commits(filter);
    yield* page.commits;
    while (page.next !== null) {
      page = await this.commits({ ...filter, after: page.next });
      yield* page.commits;
    }
  }

  /** The revision in force at a moment. */
  async revisionAt(moment: Moment, { signal }: CallOptions = {}): Promise<number> {
    if ("revision" in moment) return moment.revision;
    const query = "time" in moment && moment.time instanceof Date ? { time: moment.time.toISOString() } : moment;
    return (await this.calls.json<api.Schemas["RevisionReply"]>("/revision", { query, signal })).revision;
  }

  changes({ signal, ...query }: api.Query<"getChanges"> & CallOptions): Promise<api.Changes> {
    return this.calls.json("/changes", { query, signal });
  }

  revert(revert: api.Revert, options: WriteOptions = {}): Promise<api.RevertReceipt> {
    return this.calls.write("/reverts", { ...options, method: "POST", json: revert });
  }

  /** Fails with the code `merge_conflict`, unless `conflicts` says how to settle them. */
  merge(merge: api.Merge, options: WriteOptions = {}): Promise<api.MergeReceipt> {
    return this.calls.write("/merges", { ...options, method: "POST", json: merge });
  }

  async tags({ signal }: CallOptions = {}): Promise<readonly api.Tag[]> {
    return (await this.calls.json<api.Schemas["TagList"]>("/tags", { signal })).tags;
  }

  tag(name: string, { signal }: CallOptions = {}): Promise<api.Tag> {
    return this.calls.json(pathOf("tag", name), { signal });
  }

  putTag(name: string, tag: api.Schemas["NewTag"] = {}, options: ConditionalOptions = {}): Promise<api.Tag> {
    return this.calls.json(pathOf("tag", name), { method: "PUT", json: tag, ...conditions(options) });
  }

  async deleteTag(name: string, options: ConditionalOptions = {}): Promise<void> {
    await this.calls.send(pathOf("tag", name), { method: "DELETE", ...conditions(options) });
  }

  fork(fork: api.Fork, options: WriteOptions = {}): Promise<api.WorldInfo> {
    return this.calls.write("/forks", { ...options, method: "POST", json: fork });
  }
}
