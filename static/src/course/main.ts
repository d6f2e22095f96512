// The course at a glance: its exercises, and the kit.
import { contentStyle, rendered } from "../lib/content";
import { pageLink } from "../lib/controls";
import { type Listing, courseStyle, lessonUrl } from "../lib/course";
import { isFullPass, recordOf } from "../lib/records";
import { storageWarning } from "../lib/saving";
import { type Host, addStyles, fill, h } from "../lib/widget";
import style from "./overview.css";

interface Data {
  course: Listing[];
  /** The kit's set-up guide, as HTML. */
  setup: string;
  /** The kit's address. */
  kit: string;
}

export default function ({ element, data, base, signal }: Host<Data>) {
  addStyles(element, contentStyle, courseStyle, style);
  const entry = (exercise: Listing) =>
    h("li", {}, pageLink(lessonUrl(base, exercise.name), h("strong", {}, exercise.title), standing(exercise), h("span", { class: "summary small muted" }, exercise.summary)));
  const exercises = h(
    "section",
    {},
    h("h1", {}, "Practice"),
    h("p", {}, "From a dataclass to a DPO loss, in basic Python. Your code runs and stays in this browser."),
    h("ol", { "data-testid": "exercises" }, ...data.course.map(entry)),
  );
  const kit = h(
    "section",
    { class: "kit" },
    h("div", { class: "row" }, h("h2", {}, "Set up the local kit"), h("a", { class: "button push", href: data.kit, download: true }, "Download the kit")),
    rendered(data.setup),
  );
  fill(element, storageWarning(signal), h("div", { class: "overview" }, exercises, kit));
}

function standing({ name, version }: Listing): HTMLElement | false {
  const { practice, drafts } = recordOf(name);
  if (practice.some((run) => run.version === version && isFullPass(run))) return h("span", { class: "small good" }, "Passed in the browser");
  return practice.length + drafts.length > 0 && h("span", { class: "small muted" }, "Begun");
}
