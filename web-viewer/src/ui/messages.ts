// All that the viewer says: a line of status, passing messages, notices that stop it, and questions.

import { ConnectionError } from "@voxeld/client";
import { saveToken } from "../identity.ts";
import { byId, element, fieldOf, onSubmit, setText } from "./dom.ts";

const MESSAGES_MAX = 3;
const READING_MS = { least: 3500, perCharacter: 50 };

const tokenForm = byId("token-form", HTMLFormElement);
onSubmit(tokenForm, () => {
  saveToken(fieldOf(tokenForm, "token").value);
  location.reload();
});

export function describe(error: unknown): string {
  if (error instanceof ConnectionError) return "The server does not answer.";
  return error instanceof Error ? error.message : String(error);
}

export function setStatus(text: string | undefined): void {
  byId("status").hidden = text === undefined || !byId("notice").hidden;
  setText(byId("status"), text ?? "");
}

/** Returns a function that takes the message away early. */
export function say(text: string, className = ""): () => void {
  const shown = [...byId("messages").querySelectorAll(".passing")];
  for (const [index, old] of shown.entries())
    if (old.textContent === text || index <= shown.length - MESSAGES_MAX) old.remove();
  const message = element("p", { className: `glass passing ${className}` }, text);
  byId("messages").append(message);
  setTimeout(() => message.remove(), READING_MS.least + READING_MS.perCharacter * text.length);
  return () => message.remove();
}

/** For `.catch()`: says what failed and why. */
export function report(whatFailed: string): (error: unknown) => void {
  return (error) => void say(`${whatFailed}: ${describe(error)}`, "problem");
}

export function showNotice(title: string, text: string): void {
  setText(byId("notice-title"), title);
  setText(byId("notice-text"), text);
  byId("notice").hidden = false;
  setStatus(undefined);
}

export function showTokenNotice(title: string, text: string): void {
  showNotice(title, text);
  tokenForm.hidden = false;
}

/** Resolves to the answer, or to undefined if the user cancels. Without a `suggestion` it only asks to confirm. */
export function ask(question: string, confirmation: string, suggestion?: string): Promise<string | undefined> {
  const dialog = byId("question", HTMLDialogElement);
  const answer = byId("question-answer", HTMLInputElement);
  setText(byId("question-text"), question);
  setText(byId("question-yes"), confirmation);
  Object.assign(answer, {
    value: suggestion ?? "",
    hidden: suggestion === undefined,
    required: suggestion !== undefined,
  });
  dialog.returnValue = "";
  dialog.showModal();
  answer.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes" ? answer.value.trim() : undefined), {
      once: true,
    });
  });
}
