// A static site's stand-in for Streamlit: it shows the widget that the address names, without loading the page again.

import { goTo } from "../lib/controls";
import { courseStyle } from "../lib/course";
import { savePrompt } from "../lib/saving";
import { confinePage } from "../lib/static-site";
import { addStyles, type Child, fill, h } from "../lib/widget";
import type { Start, Update } from "../loader/main";

/** Addresses within the site, as static_site/contents.py writes them. */
interface View {
  script: string;
  data: string;
}

type ByName<Value> = Record<string, Value | undefined>;

const contents: { pages: ByName<View>; lessons: ByName<View>; titles: ByName<string> } = JSON.parse(
  document.getElementById("contents")!.textContent,
  (_, value) => (value?.constructor === Object ? Object.setPrototypeOf(value, null) : value), // `?exercise=constructor`
);
const root = new URL("../..", import.meta.url);
const base = root.href.slice(0, -1);
const main = document.querySelector("main")!;
const links = [...document.querySelectorAll<HTMLAnchorElement>("nav a")];
/** The keys of a widget's data that hold a path, which must start with the sub-path that the site is under. */
const PATHS = ["runtime", "kit"];

let shown: { view: View; life: AbortController; update: Update } | undefined;
let visits = 0;

function shadowed(parent: Element): HTMLElement {
  return parent.appendChild(h("div")).attachShadow({ mode: "open" }).appendChild(h("div"));
}

async function dataOf(view: View): Promise<unknown> {
  // biome-ignore lint/style/noRestrictedGlobals: this is a file of the site, not a JSON route
  const response = await fetch(base + view.data);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const data = await response.json();
  for (const key of PATHS) if (key in data) data[key] = root.pathname.slice(0, -1) + data[key];
  return data;
}

function replacePage(...children: Child[]): void {
  shown?.life.abort();
  shown = undefined;
  fill(main, ...children);
  scrollTo(0, 0);
}

async function show(): Promise<void> {
  const visit = ++visits;
  const page = location.pathname.slice(root.pathname.length).replace(/\/?(index\.html)?$/, "");
  // Widgets link to the app's `/practice`. A file host has that as a folder.
  history.replaceState(history.state, "", root.href + (page && `${page}/`) + location.search + location.hash);
  const title = contents.titles[page] ?? page;
  document.title = `${title} · preflab`;
  for (const link of links) link.ariaCurrent = link.pathname === location.pathname ? "page" : null;

  const exercise = (page === "practice" && new URLSearchParams(location.search).get("exercise")) || "";
  const view = contents.lessons[exercise] ?? contents.pages[page];
  if (!view) return replacePage(h("h1", {}, title), onlyInTheApp());
  const fetched = await Promise.all([import(base + view.script), dataOf(view)]).catch(() => undefined);
  if (visit !== visits) return;
  if (!fetched) return replacePage(h("p", { role: "alert" }, "This page could not be fetched. Reload to try again."));
  const [{ default: start }, data]: [{ default: Start }, unknown] = fetched;

  // From one lesson to the next the widget stays, and with it a running Python.
  if (contents.lessons[exercise] && shown?.view.script === view.script && shown.update) {
    if (shown.view !== view) shown.update(data);
    shown.view = view;
    return;
  }
  replacePage(
    page === "progress" && h("h1", {}, title),
    exercise &&
      !contents.lessons[exercise] &&
      h("p", { role: "alert" }, `There is no exercise called ${exercise}. Choose one below.`),
  );
  const life = new AbortController();
  shown = { view, life, update: start({ element: shadowed(main), data, base, signal: life.signal, trigger() {} }) };
}

function onlyInTheApp(): HTMLElement {
  return h(
    "p",
    { "data-testid": "only-in-the-app" },
    "This page is part of the preflab app, which works on your own datasets. This site holds only the course. ",
    "To use the app, install preflab and run ",
    h("code", {}, "preflab serve"),
    ".",
  );
}

confinePage();
for (const link of links) {
  link.href = link.href.toString(); // absolute, since the page's own address is about to change
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(link.href);
  };
}
const corner = shadowed(document.querySelector("header")!);
addStyles(corner, courseStyle);
fill(corner, savePrompt(new AbortController().signal, "Not saved to a file."));
addEventListener("popstate", show);
show();
