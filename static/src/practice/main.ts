// A lesson on the left, and the bench on which its code is written and run on the right.
import { contentStyle } from "../lib/content";
import { goTo, keepKeysFromStreamlit, pageLink } from "../lib/controls";
import { type Listing, courseStyle, lessonUrl } from "../lib/course";
import { storageWarning } from "../lib/saving";
import { type Host, addStyles, fill, h } from "../lib/widget";
import { Bench } from "./bench";
import benchStyle from "./bench.css";
import type { Lesson } from "./lesson-data";
import { lessonPane } from "./lesson";
import lessonStyle from "./lesson.css";
import { Python } from "./python";

interface Data {
  lesson: Lesson;
  course: Listing[];
  /** The folder of the runtime's files. */
  runtime: string;
}

export default function ({ element, data, base, signal }: Host<Data>) {
  addStyles(element, contentStyle, courseStyle, lessonStyle, benchStyle);
  element.className = "practice";
  keepKeysFromStreamlit(element);
  const python = new Python(location.origin + data.runtime);
  let visit: AbortController | undefined;

  function open({ lesson, course }: Data): void {
    visit?.abort();
    visit = new AbortController();
    const [left, right] = [h("div", { class: "lesson" }), h("div", { class: "bench" })];
    fill(element, storageWarning(visit.signal), h("div", { class: "columns" }, left, right));
    const bench = new Bench(right, lesson, python, visit.signal);
    fill(left, heading(lesson, course, base), ...lessonPane({ lesson, course, base, bench, signal: visit.signal }));
  }

  signal.addEventListener("abort", () => (visit?.abort(), python.close()));
  open(data);
  return open;
}

function heading(lesson: Lesson, course: Listing[], base: string): HTMLElement {
  const options = course.map(({ name, title }, index) => h("option", { value: name, selected: name === lesson.name }, `${index + 1}. ${title}`));
  const chooser = h("select", { "aria-label": "Exercise", onchange: () => goTo(lessonUrl(base, chooser.value)) }, ...options);
  return h("header", { class: "row" }, chooser, h("span", { class: "push small" }, pageLink(`${base}/practice`, "All exercises")));
}
