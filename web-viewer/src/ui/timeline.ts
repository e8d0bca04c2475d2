// The world's history: scrub, play, see who did what, fork, and return to live.

import type { Commit } from "@voxeld/client";
import { formatLink } from "../link.ts";
import { add, axesOf, centerOf, distance, extentOf } from "../space.ts";
import type { Viewer } from "../viewer.ts";
import { byId, counted, element, onKey, setText, throttled } from "./dom.ts";
import { ask, report } from "./messages.ts";
import { enterWorld } from "./worlds.ts";

const COMMITS_LISTED = 4;
const LISTING_MS = 200;

export function mountTimeline(viewer: Viewer): void {
  const { visit, display } = viewer;
  const timeline = byId("timeline");
  const scrubber = byId("scrubber", HTMLInputElement);
  const playButton = byId("play", HTMLButtonElement);
  const reportReading = report("The history could not be read");
  /** While playing: when the last step was taken. */
  let steppedAt: number | undefined;
  let listed: number | undefined;

  const listCommits = throttled(LISTING_MS, () => {
    const until = visit.revision;
    if (until === listed) return;
    listed = until;
    const after = Math.max(until - COMMITS_LISTED, visit.oldest);
    const reading = after < until ? visit.world.commits({ after, until }) : Promise.resolve({ commits: [] });
    reading.then(({ commits }) => until === listed && showCommits(commits), reportReading);
  });

  function showCommits(commits: readonly Commit[]): void {
    const rows = commits.map((commit) => rowOf(commit, commit.revision === listed, () => goToCommit(commit)));
    const origin = visit.oldest === 0 ? "The land as it was generated." : "Earlier revisions have been pruned.";
    byId("commits").replaceChildren(
      ...(rows.length > 0 ? rows : [element("li", { className: "quiet origin" }, origin)]),
    );
  }

  /** Shows the world just after the commit, and brings the camera to what it changed. */
  function goToCommit({ revision, min, max }: Commit): void {
    scrubTo(revision);
    if (!min || !max) return;
    const pose = { ...viewer.rig.pose, pitch: -0.6 };
    const away = distance(min, max) + 14;
    viewer.rig.jumpTo({ ...pose, eye: add(centerOf(extentOf({ min, max })), axesOf(pose).forward, -away) });
    viewer.rig.setMode("orbit", away);
  }

  function show(): void {
    byId("timeline-button").ariaPressed = String(!timeline.hidden);
    if (timeline.hidden) return;
    Object.assign(scrubber, { min: visit.oldest, max: visit.newest, value: visit.revision });
    setText(byId("revision"), `${visit.revision} of ${visit.newest}`);
    byId("go-live", HTMLButtonElement).disabled = visit.pinned === undefined;
    playButton.disabled = visit.oldest === visit.newest;
    playButton.ariaLabel = steppedAt === undefined ? "Play" : "Pause";
    playButton.querySelector("use")?.setAttribute("href", steppedAt === undefined ? "#i-play" : "#i-pause");
    listCommits();
  }

  function toggle(): void {
    timeline.hidden = !timeline.hidden;
    byId("help").hidden = true;
    if (!timeline.hidden) visit.refreshRange().catch(reportReading);
    show();
  }

  function scrubTo(revision: number | undefined): void {
    steppedAt = undefined;
    visit.pin(revision);
  }

  function playOrPause(): void {
    steppedAt = steppedAt === undefined ? performance.now() : undefined;
    visit.pin(steppedAt !== undefined && visit.revision === visit.newest ? visit.oldest : visit.revision);
  }

  /** A step waits until the last one is on screen, and then takes as many revisions as have come due. */
  function play(now: number): void {
    if (steppedAt === undefined || display.land.shown?.revision !== visit.revision) return;
    const perSecond = Number(byId("play-speed", HTMLSelectElement).value);
    const due = Math.min(Math.floor(((now - steppedAt) / 1000) * perSecond), Math.ceil(perSecond / 4));
    if (due < 1) return;
    steppedAt = now;
    if (visit.revision + due >= visit.newest) scrubTo(undefined);
    else visit.pin(visit.revision + due);
  }

  async function fork(): Promise<void> {
    const rev = visit.revision;
    const name = await ask(
      `Name the new world. It carries on from revision ${rev}.`,
      "Fork",
      `${visit.info.name}-${rev}`,
    );
    if (name === undefined) return;
    const forked = await visit.world.fork({ name, rev });
    enterWorld(formatLink({ ...viewer.link, world: forked.name, revision: undefined }));
  }

  byId("timeline-button").addEventListener("click", toggle);
  onKey("KeyT", toggle);
  scrubber.addEventListener("input", () => scrubTo(scrubber.valueAsNumber));
  playButton.addEventListener("click", playOrPause);
  byId("go-live").addEventListener("click", () => scrubTo(undefined));
  byId("fork").addEventListener("click", () => fork().catch(report("The world was not forked")));
  visit.changed.listen(show);
  viewer.ticked.listen(play);
  if (visit.pinned !== undefined) toggle();
}

function rowOf({ revision, actor, label, changed, time }: Commit, isCurrent: boolean, go: () => void): HTMLElement {
  const part = (className: string, text: string) => element("span", { className }, text);
  const when = new Date(time);
  const isToday = when.toDateString() === new Date().toDateString();
  const button = element(
    "button",
    { type: "button", title: "Go there", ariaPressed: String(isCurrent) },
    part("number", String(revision)),
    part("actor", actor ?? "someone"),
    part("grow", `${label ?? "edit"} · ${counted(changed, "voxel")}`),
    part("time", isToday ? when.toLocaleTimeString() : when.toLocaleDateString()),
  );
  button.addEventListener("click", go);
  return element("li", {}, button);
}
