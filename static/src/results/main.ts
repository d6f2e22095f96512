// Browse's list of pairs. As one element it draws several times faster than a row of Streamlit's for each pair.
import { pageLink } from "../lib/controls";
import { type Host, addStyles, fill, h } from "../lib/widget";
import style from "./results.css";

interface Result {
  href: string;
  line: { excerpt: string; status: string | null; details: string[] };
}

const TONES: Record<string, string> = { needs_review: "warn", disputed: "bad", decided: "good" };

export default function ({ element, data }: Host<Result[]>) {
  addStyles(element, style);
  const item = ({ href, line: { excerpt, status, details } }: Result) =>
    h(
      "li",
      {},
      pageLink(href, h("bdi", {}, excerpt)),
      h("span", { class: "muted" }, details.join(" · ")),
      status && h("span", { class: `status ${TONES[status] ?? "muted"}` }, status.replace("_", " ")),
    );
  const draw = (results: Result[]) => fill(element, h("ul", { "aria-label": "Pairs" }, ...results.map(item)));
  draw(data);
  return draw;
}
