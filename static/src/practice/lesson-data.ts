import type { Listing } from "../lib/course";
import type { Draft } from "../lib/record-formats";

export interface Question {
  ask: string;
  html: string;
}

/** Written by `lesson` in course/lesson.py. Texts are HTML, except code and `task_text`. */
export interface Lesson extends Listing {
  refresh: string[];
  sections: Record<"Idea" | "Example" | "Task" | "New inputs" | "Idea to keep", string>;
  task_text: string;
  questions: (Question & { answer: string })[];
  experiment: { intro: string; choices: string[]; cases: { code: string; why: string }[] };
  hints: string[];
  self_review: Question[];
  without_support: string;
  starters: Record<Draft["name"], string>;
  checks: string;
  solutions: { code: string; html: string }[];
}
