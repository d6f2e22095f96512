// A pair to look at, with nothing to press.
import { contentStyle, rendered } from "../lib/content";
import { type Host, addStyles, fill, h } from "../lib/widget";
import style from "./pair.css";

interface Shown {
  prompt?: string;
  sides: { title: string; html: string }[];
}

export default function ({ element, data }: Host<Shown>) {
  addStyles(element, contentStyle, style);
  const box = (title: string, html: string) => h("section", { tabindex: "0", "aria-label": title }, h("strong", {}, title), rendered(html));
  const draw = ({ prompt, sides }: Shown) =>
    fill(element, prompt && box("Prompt", prompt), h("div", { class: "sides" }, ...sides.map((side) => box(side.title, side.html))));
  draw(data);
  return draw;
}
