// What every widget shares. pages/widgets.py calls a bundle's default export once, when it first appears.
import type { Widgets } from "../generated";
import baseStyle from "./base.css";

/** `Name` is the widget's folder. The type of its data is generated from the struct that its page sends. */
export interface Host<Name extends keyof Widgets> {
  /** An empty element inside the widget's own shadow root. */
  element: HTMLElement;
  data: Widgets[Name];
  /** The app's address without a final slash, a sub-path included. */
  base: string;
  /** Aborted when the widget leaves the page: pass it to listeners on `window` and `document`. */
  signal: AbortSignal;
  /** Reruns the page with a value. Streamlit merges quick triggers, so what must not be lost goes through a route. */
  trigger(value: unknown): void;
}

/** A widget may return a function, which is told when the page hands it other data. */
export type Widget<Name extends keyof Widgets> =
  ((host: Host<Name>) => (data: Widgets[Name]) => void) | ((host: Host<Name>) => void);

export function addStyles(element: HTMLElement, ...styles: string[]): void {
  element.before(h("style", {}, [baseStyle, ...styles].join("\n")));
}

type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;
export type Child = Node | string | null | undefined | false;

/** Builds an element. Strings become text nodes, never markup; `onclick` and the like take functions. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (typeof value === "string" || value) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** A plain timeout may run before the next frame, and delay it. A hidden tab has no frames until it is shown. */
export function afterNextFrame(action: () => void): void {
  requestAnimationFrame(() => setTimeout(action, 0));
}

/** Whether a key press belongs to a text field or a list box, in this shadow root or any other. */
export function isTyping(event: KeyboardEvent): boolean {
  const target = event.composedPath()[0];
  if (target instanceof HTMLInputElement) return !["checkbox", "radio", "button"].includes(target.type);
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("textarea, select"));
}

/** `crypto.randomUUID` is missing over plain HTTP; `getRandomValues` is not. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Runs `action`, which uses the browser's storage. Undefined if the storage is switched off, full or damaged. */
export function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Says whether the value was stored. */
export function tryToStore(key: string, value: unknown): boolean {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const policyTag = (content: string) => h("meta", { "http-equiv": "Content-Security-Policy", content });
