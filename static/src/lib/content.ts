import { h } from "./widget";

export { default as contentStyle } from "./content.css";

/** An element holding HTML that preflab.rendering made safe. Nothing else may be passed here. */
export function rendered(html: string, attributes: Record<string, string> = {}): HTMLElement {
  const element = h("div", { class: "content", ...attributes });
  element.innerHTML = html;
  return element;
}
