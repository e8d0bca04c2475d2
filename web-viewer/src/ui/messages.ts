// All that the viewer says: a line of status, passing messages, and notices that stop it.

import { ConnectionError, type Schemas, VoxeldError } from "@voxeld/client";
import type { Amount } from "../building/take_back.ts";
import { button, byId, counted, element, setText } from "./dom.ts";
import { openPanel } from "./panels.ts";

const MESSAGES_MAX = 3;
const READING_MS = { least: 3500, perCharacter: 50 };

/** The server writes for programmers. These mark a clause that is of no use to someone with only the page. */
const FOR_PROGRAMMERS = /\b(GET|PUT|POST|PATCH|DELETE) |\/v1\/|Authorization|`voxeld /;

export const isAccessRefused = (error: unknown) =>
  error instanceof VoxeldError && (error.code === "unauthorized" || error.code === "forbidden");

/** The voxel that a zone, or the token's region, kept a write from. */
function placeRefused({ code, conflict }: VoxeldError): Schemas["PlaceConflict"] | undefined {
  return code === "forbidden" && conflict && "pos" in conflict ? conflict : undefined;
}

export function countedChange({ changed, data_changed }: Amount): string {
  if (!data_changed) return counted(changed, "voxel");
  return `${changed > 0 ? `${counted(changed, "voxel")} and ` : ""}the data of ${counted(data_changed, "voxel")}`;
}

export function describe(error: unknown): string {
  if (error instanceof ConnectionError) return "The server does not answer.";
  if (!(error instanceof VoxeldError)) return error instanceof Error ? error.message : String(error);
  const place = placeRefused(error);
  if (place?.zone !== undefined) return `The zone “${place.zone}” is not yours to change (at ${place.pos.join(", ")}).`;
  if (place) return `Your token does not let you build at ${place.pos.join(", ")}.`;
  const text = error.detail
    .split(/; |: (?=send )/)
    .filter((clause) => !FOR_PROGRAMMERS.test(clause))
    .join("; ");
  return text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "The server refused it.";
}

export function setStatus(text: string | undefined): void {
  byId("status").hidden = text === undefined || !byId("notice").hidden;
  setText(byId("status"), text ?? "");
}

function showMessage(message: HTMLElement): () => void {
  const text = message.textContent ?? "";
  const shown = [...byId("messages").querySelectorAll(".passing")];
  for (const [index, old] of shown.entries())
    if (old.textContent === text || index <= shown.length - MESSAGES_MAX) old.remove();
  message.classList.add("glass", "passing");
  byId("messages").append(message);
  setTimeout(() => message.remove(), READING_MS.least + READING_MS.perCharacter * text.length);
  return () => message.remove();
}

/** Returns a function that takes the message away early. */
export const say = (text: string) => showMessage(element("p", {}, text));

export const warn = (...parts: (Node | string)[]) => showMessage(element("p", { className: "problem" }, ...parts));

/** For `.catch()`: says what failed and why, and offers a token where one would help. */
export function report(whatFailed: string): (error: unknown) => void {
  return (error) => {
    const enterToken = () => {
      unsay();
      askForToken();
    };
    const offer = isAccessRefused(error) ? [button({ className: "plain" }, enterToken, "Enter a token")] : [];
    const unsay = warn(`${whatFailed}: ${describe(error)}`, ...offer);
  };
}

export function saySkipped({ skipped }: { skipped: number }): void {
  if (skipped > 0) say(`${counted(skipped, "voxel")} stayed, having been changed since.`);
}

export function askForToken(): void {
  openPanel("account");
  byId("token").focus();
}

export function showNotice(title: string, text: string): void {
  setText(byId("notice-title"), title);
  setText(byId("notice-text"), text);
  byId("notice").hidden = false;
  setStatus(undefined);
}
