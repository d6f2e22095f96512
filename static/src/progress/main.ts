// The Progress page, section by section.
import { pageLink } from "../lib/controls";
import { type Listing, courseStyle, lessonUrl } from "../lib/course";
import { onRecordsChange } from "../lib/record-storage";
import { storageWarning } from "../lib/saving";
import { type Host, addStyles, fill, h } from "../lib/widget";
import { filesSection } from "./files";
import style from "./progress.css";
import { type Row, recordsTable, storedRows } from "./table";
import tableStyle from "./table.css";

interface Data {
  course: Listing[];
}

export default function ({ element, data: { course }, base, signal }: Host<Data>) {
  addStyles(element, courseStyle, tableStyle, style);
  element.className = "progress";
  const table = h("section", { class: "table", tabindex: "0", "aria-label": "Your records" });
  const heading = ({ name, title, exercise }: Row) => (exercise ? pageLink(lessonUrl(base, name), title) : title);
  const draw = () => fill(table, recordsTable(storedRows(course), heading));
  draw();
  onRecordsChange(draw, signal);
  fill(
    element,
    storageWarning(signal),
    h("p", {}, "All of this is kept in this browser, under this address. Browsers sometimes clear their storage, so save a file now and then. Receipts come from ", pageLink(`${base}/practice`, "the local kit"), "."),
    filesSection(course),
    table,
  );
}
