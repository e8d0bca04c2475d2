// The world's history: scrub, step, play, revert, fork, and return to live.

import type { Commit } from "@voxeld/client";
import { type Outcome, takeBack } from "../building/take_back.ts";
import { siteOf } from "../history/commit_site.ts";
import { formatLink } from "../link.ts";
import { centerOf, distance, extentOf } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { CommitList } from "./commit_list.ts";
import { byId, onKey, setText } from "./dom.ts";
import { countedChange, report, say, saySkipped } from "./messages.ts";
import { ask } from "./question.ts";
import { enterWorld } from "./worlds.ts";

/** How far the camera stays from a commit, beyond the commit's own size. */
const STANDOFF_VOXELS = 14;

export function mountTimeline(viewer: Viewer): void {
  const { visit, display, editor } = viewer;
  const timeline = byId("timeline");
  const scrubber = byId("scrubber", HTMLInputElement);
  const playButton = byId("play", HTMLButtonElement);
  const reportReverting = report("Nothing was reverted");
  /** While playing: when the last step was taken. */
  let steppedAt: number | undefined;
  let wasPinned = false;

  const list = new CommitList(viewer, {
    show: ({ revision }) => scrubTo(revision),
    goTo: (commit) => goTo(commit).catch(report("The commit was not found")),
    revert: ({ revision }) =>
      revert(() => takeBack(visit.world, revision, { actor: visit.actor, label: `revert ${revision}` })).catch(
        reportReverting,
      ),
  });

  async function goTo(commit: Commit): Promise<void> {
    const site = await siteOf(visit.world, commit, viewer.rig.pose.eye);
    if (site) viewer.orbitAround(centerOf(extentOf(site)), distance(site.min, site.max) + STANDOFF_VOXELS);
    scrubTo(commit.revision);
  }

  /** A revert is a commit of the present, so that is where it is shown. */
  async function revert(write: () => Promise<Outcome>): Promise<void> {
    const outcome = await editor.commit(write);
    scrubTo(undefined);
    say(`Reverted ${countedChange(outcome)}.`);
    saySkipped(outcome);
  }

  async function revertListed(): Promise<void> {
    const select = { ...list.filter, after: visit.oldest, until: visit.newest };
    const request = { select, actor: visit.actor, label: "revert" };
    const trial = await visit.world.revert({ ...request, dry_run: true });
    const text = `Revert every commit that passes the filters? That restores ${countedChange(trial)}.`;
    if (await ask({ text, yes: "Revert" })) await revert(() => visit.world.revert(request));
  }

  function show(): void {
    // A link into the past brings the way back with it.
    if (visit.pinned !== undefined && !wasPinned && timeline.hidden) {
      timeline.hidden = false;
      list.readTags().catch(report("The tags could not be read"));
    }
    wasPinned = visit.pinned !== undefined;
    byId("timeline-button").ariaPressed = String(!timeline.hidden);
    if (timeline.hidden) return;
    Object.assign(scrubber, { min: visit.oldest, max: visit.newest, value: visit.revision });
    setText(byId("revision"), `${visit.revision} of ${visit.newest}`);
    byId("go-live", HTMLButtonElement).disabled = visit.pinned === undefined;
    playButton.disabled = visit.oldest === visit.newest;
    playButton.ariaLabel = steppedAt === undefined ? "Play" : "Pause";
    playButton.querySelector("use")?.setAttribute("href", steppedAt === undefined ? "#i-play" : "#i-pause");
    list.refresh();
  }

  function toggle(): void {
    timeline.hidden = !timeline.hidden;
    if (!timeline.hidden)
      Promise.all([visit.refreshRange(), list.readTags()]).catch(report("The history could not be read"));
    show();
  }

  function scrubTo(revision: number | undefined): void {
    steppedAt = undefined;
    visit.pin(revision);
  }

  function step(direction: "before" | "beyond"): void {
    steppedAt = undefined;
    list.step(direction);
  }

  function playOrPause(): void {
    steppedAt = steppedAt === undefined ? performance.now() : undefined;
    visit.pin(steppedAt !== undefined && visit.revision === visit.newest ? visit.oldest : visit.revision);
  }

  /** A step waits until the last one is on screen, and then takes as many revisions as have come due. */
  function play(now: number): void {
    if (steppedAt !== undefined) viewer.loop.stir();
    if (steppedAt === undefined || display.land.shown?.revision !== visit.revision) return;
    const perSecond = Number(byId("play-speed", HTMLSelectElement).value);
    const due = Math.min(Math.floor(((now - steppedAt) / 1000) * perSecond), Math.ceil(perSecond / 4));
    if (due < 1) return;
    steppedAt = now;
    if (visit.revision + due >= visit.newest) scrubTo(undefined);
    else visit.pin(visit.revision + due);
  }

  function fork(): void {
    const rev = visit.revision;
    void ask({
      text: `Name the new world. It carries on from revision ${rev}.`,
      yes: "Fork",
      suggestion: `${visit.info.name}-${rev}`,
      act: async (name) => {
        const forked = await visit.world.fork({ name, rev });
        enterWorld(formatLink({ ...viewer.link, world: forked.name, revision: undefined }));
      },
    });
  }

  for (const id of ["timeline-button", "close-timeline"]) byId(id).addEventListener("click", toggle);
  for (const [direction, key] of [
    ["before", "Comma"],
    ["beyond", "Period"],
  ] as const) {
    byId(`step-${direction}`).addEventListener("click", () => step(direction));
    onKey(key, () => step(direction));
  }
  onKey("KeyT", toggle);
  scrubber.addEventListener("input", () => scrubTo(scrubber.valueAsNumber));
  playButton.addEventListener("click", playOrPause);
  byId("go-live").addEventListener("click", () => scrubTo(undefined));
  byId("fork").addEventListener("click", fork);
  byId("revert-listed").addEventListener("click", () => revertListed().catch(reportReverting));
  visit.changed.listen(show);
  viewer.ticked.listen(play);
}
