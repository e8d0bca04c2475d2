// Keeps the address in step with the view, in both directions.

import { formatLink, parseLink } from "../link.ts";
import type { Viewer } from "../viewer.ts";
import { byId } from "./dom.ts";
import { ask, say } from "./messages.ts";

/** Browsers limit how often a page may rewrite its address. */
const REWRITE_MS = 400;

export function mountAddress(viewer: Viewer): void {
  let written = location.hash;
  let writtenAt = -Infinity;

  viewer.ticked.listen((now) => {
    // An address that someone else has changed is about to be followed.
    if (now - writtenAt < REWRITE_MS || location.hash !== written) return;
    const link = formatLink(viewer.link);
    if (link === written) return;
    history.replaceState(null, "", link);
    written = location.hash;
    writtenAt = now;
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
      await ask("Copy the link to this view.", "Done", address);
    }
  });
}
