// Asking a tutor. The question is drafted and edited here, and leaves only by the learner's own act.
import { sender } from "../classroom/send";
import { button } from "../lib/controls";
import { addGuidance } from "../lib/records";
import { h } from "../lib/widget";
import type { Context } from "./lesson";
import { draftQuestion } from "./question-draft";

export function tutorPanel({ lesson, bench, base, signal }: Context): HTMLElement {
  const question = h("textarea", { rows: "12", "aria-label": "Your question", "data-testid": "tutor-question", oncopy: copied, oncut: copied });
  const status = h("span", { class: "small muted", role: "status" });
  const actions = h("p", { class: "row" }, button("Copy", copy), button("Draft it afresh", draft), status);
  const send = sender(base, signal, lesson.name, () => question.value, sent);
  const form = h("div", { hidden: true }, question, actions, send.actions);
  const start = button("Draft a question", ask);
  let drafted = "";

  function draft(): void {
    question.value = drafted = draftQuestion(lesson, bench);
    status.textContent = "Drafting sends nothing.";
    const blank = drafted.indexOf("\n\n\n") + 1;
    question.setSelectionRange(blank, blank);
    question.focus({ preventScroll: true });
    question.scrollTop = 0;
  }

  function ask(): void {
    [form.hidden, start.hidden] = [false, true];
    if (question.value === drafted) draft(); // one that the learner has edited is theirs
    panel.scrollIntoView({ block: "nearest" });
  }

  function sent(): void {
    [form.hidden, start.hidden] = [true, false];
    drafted = question.value; // so the next question is drafted afresh
  }

  // There is no clipboard API over plain HTTP. This way works everywhere, and fires the same event as Ctrl-C.
  function copy(): void {
    question.select();
    if (!document.execCommand("copy")) status.textContent = "Press Ctrl-C to copy.";
  }

  function copied(): void {
    addGuidance(lesson.name, "question_copied");
    status.textContent = "Copied, and noted as guidance.";
  }

  const words = "The page drafts a question from the task, your code and the first failure, for you to edit.";
  const panel = h("div", { "data-testid": "tutor" }, h("h3", {}, "Ask a tutor"), h("p", { class: "small muted" }, words), start, form, send.replies);
  bench.onAsk = ask;
  return panel;
}
