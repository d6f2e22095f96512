// What the Practice, course and Progress widgets share.
import { onRecordsChange, storageTrouble } from "./record-storage";
import { everything } from "./records";
import { type Child, fill, h } from "./widget";

export { default as courseStyle } from "./course.css";

/** Written by `listing` in course/lesson.py. */
export interface Listing {
  name: string;
  title: string;
  summary: string;
  version: number;
  group: string;
  /** Each check's rule, by the check's name. */
  rules: Record<string, string>;
  checks_sha256: string;
}

export const lessonUrl = (base: string, exercise: string) => `${base}/practice?exercise=${exercise}`;

export const moment = (time: string) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function button(label: string, onclick: () => void, attributes: Record<string, string | boolean> = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** Opens a page of the app as Back and Forward do. Loading it afresh would lose a running Python, and unstored work. */
export function goTo(url: string): void {
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function pageLink(href: string, ...children: Child[]): HTMLAnchorElement {
  const link = h("a", { href }, ...children);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(href);
  };
  return link;
}

export function download(name: string, text: string, type: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveEverything(): void {
  download("preflab-progress.json", JSON.stringify(everything(), null, 1), "application/json");
}

/** Hidden until storage fails. Then it says so, and offers the download. */
export function storageWarning(signal: AbortSignal): HTMLElement {
  const warning = h("div", { class: "notice warning", role: "alert", "data-testid": "storage-warning", hidden: true });
  let shown = "";
  function update(): void {
    if (storageTrouble() === shown) return;
    shown = storageTrouble();
    warning.hidden = !shown;
    fill(warning, h("span", {}, shown), button("Download my work", saveEverything));
  }
  update();
  onRecordsChange(update, signal);
  return warning;
}
