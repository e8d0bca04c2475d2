// The dialog that asks for a confirmation or a name.

import { byId, onSubmit, setText } from "./dom.ts";
import { describe } from "./messages.ts";

interface Question {
  text: string;
  /** The name of the button that agrees. */
  yes: string;
  /** With it, there is a field to answer in. */
  suggestion?: string;
  /** What is agreed to cannot be undone, so the dialog opens on Cancel. */
  isFinal?: boolean;
  /** The dialog stays open until this succeeds, and shows why it failed. */
  act?: (answer: string) => Promise<void>;
}

const dialog = byId("question", HTMLDialogElement);
const answer = byId("question-answer", HTMLInputElement);
const yesButton = byId("question-yes", HTMLButtonElement);
const problem = byId("question-problem");
let act: Question["act"];

// The Enter that opened the dialog may still be held.
dialog.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
byId("question-no").addEventListener("click", () => dialog.close());
onSubmit(byId("question-form", HTMLFormElement), async () => {
  yesButton.disabled = true;
  try {
    await act?.(answer.value.trim());
    dialog.close("yes");
  } catch (error) {
    setText(problem, describe(error));
    answer.focus();
  }
  yesButton.disabled = false;
});

/** Resolves to whether the user agreed. */
export function ask(question: Question): Promise<boolean> {
  const { suggestion } = question;
  act = question.act;
  setText(byId("question-text"), question.text);
  setText(yesButton, question.yes);
  setText(problem, "");
  Object.assign(answer, {
    value: suggestion ?? "",
    hidden: suggestion === undefined,
    required: suggestion !== undefined,
  });
  dialog.returnValue = "";
  dialog.showModal();
  answer.select();
  if (question.isFinal) byId("question-no").focus();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }),
  );
}
