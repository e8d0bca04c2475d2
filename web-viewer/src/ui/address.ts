// Keeps the address in step with the view, in both directions.

import { formatLink, parseLink } from "../link.ts";
import type { Viewer } from "../viewer.ts";
import { byId } from "./dom.ts";
import { say, warn } from "./messages.ts";
import { ask } from "./question.ts";

/** Browsers limit how often a page may rewrite its address. */
const REWRITE_MS = 400;

export function mountAddress(viewer: Viewer): void {
  let written = location.hash;
  let writtenAt = -Infinity;

  function write(): void {
    history.replaceState(null, "", formatLink(viewer.link));
    written = location.hash;
    writtenAt = performance.now();
  }

  viewer.ticked.listen((now) => {
    // An address that someone else has changed is about to be followed.
    if (now - writtenAt >= REWRITE_MS && location.hash === written && formatLink(viewer.link) !== written) write();
  });

  // So that the browser's Back returns here.
  viewer.departing.listen(() => {
    write();
    history.pushState(null, "", written);
    writtenAt = -Infinity;
  });

  // Whoever was asked about leaving, and stayed, is still in this world.
  viewer.input.clicked.listen(() => location.hash !== written && write());

  viewer.visit.missed.listen((revision) => {
    const { oldest, pinned } = viewer.visit;
    const why = revision < oldest ? "has been pruned. This is the oldest" : "does not exist yet. This is the newest";
    warn(`Revision ${revision} ${why}, ${pinned}.`);
  });

  addEventListener("hashchange", () => {
    const link = parseLink(location.hash);
    if (link.world !== viewer.visit.info.name) return;
    written = location.hash;
    viewer.follow(link);
  });

  byId("copy-link").addEventListener("click", async () => {
    const address = new URL(formatLink(viewer.link), location.href).href;
    try {
      await navigator.clipboard.writeText(address);
      say("The link to this view is copied.");
    } catch {
      // Pages that are not served securely have no clipboard.
      await ask({ text: "Copy the link to this view.", yes: "Done", suggestion: address });
    }
  });
}
