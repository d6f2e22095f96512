// A learner's way out of browser storage: everything as one file, offered unasked when storage fails.
import { button, download } from "./controls";
import { onRecordsChange, storageTrouble } from "./record-storage";
import { everything } from "./records";
import { fill, h } from "./widget";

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
