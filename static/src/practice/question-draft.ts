// The words of a question for a tutor, put together in the page.
import type { Bench } from "./bench";
import type { Lesson } from "./lesson-data";

export function draftQuestion(lesson: Lesson, bench: Bench): string {
  return [
    `I am working on the exercise "${lesson.title}". Please give me a hint, not the solution.`,
    "What I have tried, and where I am stuck:\n",
    firstFailure(bench),
    `My code:\n\`\`\`python\n${bench.drafts.code(bench.drafts.mode).trimEnd()}\n\`\`\``,
    `The task:\n${lesson.task_text}`,
  ].join("\n\n");
}

function firstFailure({ checked, drafts }: Bench): string {
  if (checked?.mode !== drafts.mode) return "I have not run the checks yet.";
  const older = checked.code === drafts.code(drafts.mode) ? "" : " (before my last edit)";
  if (checked.unfinished) return `The checks did not finish${older}. ${checked.unfinished}`;
  const first = checked.results.find(({ failure }) => failure);
  if (!first?.failure) return `Every check passed${older}.`;
  const { call, got, expected, detail, problem } = first.failure;
  const frame = problem?.frames.at(-1);
  const lines = [call && `Call: ${call}`, `Came back: ${got}`, `Expected: ${expected}`, detail, frame && `At line ${frame.line}: ${frame.code}`];
  return [`The first check that fails${older}: ${first.rule}`, ...lines].filter(Boolean).join("\n");
}
