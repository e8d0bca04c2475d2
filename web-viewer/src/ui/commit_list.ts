// The timeline's list of commits, newest first, with its filters.

import { type Commit, type Tag, VoxeldError } from "@voxeld/client";
import { hasChanged } from "../building/take_back.ts";
import { CommitLog, type Filter } from "../history/commit_log.ts";
import { Queue } from "../queue.ts";
import type { Viewer } from "../viewer.ts";
import { button, byId, element, icon, setChildren, setText, throttled } from "./dom.ts";
import { countedChange, describe } from "./messages.ts";

const LISTING_MS = 200;
const RETRY_MS = 1000;

export type CommitActions = Record<"show" | "goTo" | "revert", (commit: Commit) => void>;

export class CommitList {
  /** Brings the list in step with the revision and the filters. */
  readonly refresh = throttled(LISTING_MS, () => this.reads.length < 2 && this.read(() => this.readAround()));

  private readonly actor = byId("filter-actor", HTMLInputElement);
  private readonly inSelection = byId("filter-box", HTMLInputElement);
  private readonly reads = new Queue();
  private log: CommitLog;
  private tags: readonly Tag[] = [];
  private rows = new Map<number, HTMLElement>();
  /** The revision that the list was last read around, and the one that it was last scrolled to. */
  private readFor: number | undefined;
  private scrolledTo: number | undefined;

  constructor(
    private readonly viewer: Viewer,
    private readonly actions: CommitActions,
  ) {
    const { visit, tools } = viewer;
    this.log = new CommitLog(visit.world, {}, visit.revision);
    byId("older-commits").addEventListener("click", () => this.read(() => this.log.readOlder(visit.oldest)));
    byId("newer-commits").addEventListener("click", () => this.read(() => this.log.readNewer(visit.newest)));
    for (const field of [this.actor, this.inSelection]) field.addEventListener("input", () => this.onFilter());
    tools.selectionChanged.listen(() => this.onFilter());
  }

  /** Tags change without a revision, so they are read each time that the timeline opens. */
  async readTags(): Promise<void> {
    this.tags = await this.viewer.visit.world.tags();
    this.showTags();
  }

  get filter(): Filter {
    const box = this.inSelection.checked ? this.viewer.tools.selection : undefined;
    return { actor: this.actor.value.trim() || undefined, ...box };
  }

  get isFiltered(): boolean {
    return Object.values(this.filter).some(Boolean);
  }

  /** Goes to the next commit that passes the filters, or to the end of history if there is none. */
  step(direction: "before" | "beyond"): void {
    const { visit } = this.viewer;
    const [by, end] = direction === "before" ? [-1, visit.oldest] : [1, visit.newest];
    if (visit.revision === end) return;
    if (!this.isFiltered) visit.pin(visit.revision + by);
    else
      this.read(async () => {
        await this.readAround();
        visit.pin(this.log[direction](visit.revision) ?? end);
      });
  }

  private onFilter(): void {
    this.inSelection.disabled = !this.viewer.tools.selection;
    this.inSelection.checked &&= !this.inSelection.disabled;
    byId("revert-listed").hidden = !this.isFiltered;
    this.refresh();
  }

  private async readAround(): Promise<void> {
    const { world, revision, oldest, newest } = this.viewer.visit;
    if (JSON.stringify(this.filter) !== JSON.stringify(this.log.filter)) {
      this.log = new CommitLog(world, this.filter, revision);
      this.readFor = this.scrolledTo = undefined;
    }
    if (revision !== this.readFor || this.log.after < oldest) await this.log.readAround(revision, oldest, newest);
    this.readFor = revision;
  }

  private read(task: () => Promise<void>): void {
    if (byId("timeline").hidden) return;
    this.reads.add(task).then(
      () => this.show(),
      (error) => {
        setText(byId("commits-note"), `The history could not be read: ${describe(error)} Trying again…`);
        this.showRows([]);
        if (error instanceof VoxeldError && error.code === "pruned") this.viewer.visit.refreshRange().catch(() => {});
        setTimeout(this.refresh, RETRY_MS);
      },
    );
  }

  private show(): void {
    const { oldest, newest, revision, pinned } = this.viewer.visit;
    const { commits, after, until } = this.log;
    this.showRows(commits);
    byId("older-commits").hidden = after <= oldest;
    byId("newer-commits").hidden = until >= newest;
    const origin = oldest === 0 ? "The land as it was generated." : "Earlier revisions have been pruned.";
    const end = !this.isFiltered ? origin : commits.length > 0 ? "" : "No commit passes the filters.";
    setText(byId("commits-note"), after > oldest ? "" : end);

    for (const [number, row] of this.rows) row.ariaCurrent = number === revision ? "true" : null;
    // While live, whoever has scrolled down is left there.
    if (revision !== this.scrolledTo && (pinned !== undefined || this.scrolledTo === undefined))
      (this.rows.get(this.log.before(revision + 1) ?? -1) ?? byId("commits-note")).scrollIntoView({ block: "nearest" });
    this.scrolledTo = pinned ?? -1;
  }

  private showRows(commits: readonly Commit[]): void {
    this.rows = new Map(
      commits.map((commit) => [commit.revision, this.rows.get(commit.revision) ?? this.rowOf(commit)]),
    );
    setChildren(byId("commits"), [...this.rows.values()].reverse());
    this.showTags();
  }

  private showTags(): void {
    for (const [revision, row] of this.rows) {
      const names = this.tags.filter(({ rev }) => rev === revision).map(({ name }) => name);
      for (const place of row.querySelectorAll(".tags")) setText(place, names.join(", "));
    }
  }

  private rowOf(commit: Commit): HTMLElement {
    const { revision, actor, by, label, kind, time } = commit;
    const what = !kind || label?.startsWith(kind) ? (label ?? "edit") : label ? `${kind}: ${label}` : kind;
    const part = (className: string, text: string) => element("span", { className }, text);
    const when = new Date(time);
    const isToday = when.toDateString() === new Date().toDateString();
    const action = (name: keyof CommitActions, title: string, symbol: string) =>
      button(
        { title, ariaLabel: `${title} ${revision}`, disabled: !hasChanged(commit) },
        () => this.actions[name](commit),
        icon(symbol),
      );
    return element(
      "li",
      {},
      button(
        { className: "commit", title: "Show the world after this" },
        () => this.actions.show(commit),
        part("number", String(revision)),
        part("actor", `${actor ?? "someone"}${by ? ` (by ${by})` : ""}`),
        part("grow", `${what} · ${countedChange(commit)}`),
        part("tags", ""),
        part("time", isToday ? when.toLocaleTimeString() : when.toLocaleDateString()),
      ),
      action("goTo", "Go to", "target"),
      action("revert", "Revert", "undo"),
    );
  }
}
