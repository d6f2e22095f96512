// What every widget shares. pages/widgets.py calls a bundle's default export once, when it first appears.
import baseStyle from "./base.css";

export interface Host<Data> {
  /** An empty element inside the widget's own shadow root. */
  element: HTMLElement;
  data: Data;
  /** The app's address without a final slash, a sub-path included. */
  base: string;
  /** Aborted when the widget leaves the page: pass it to listeners on `window` and `document`. */
  signal: AbortSignal;
  /** Reruns the page with a value. Triggers coalesce, so anything that must not be lost goes through a route. */
  trigger(value: unknown): void;
}

/** A widget may return a function, which is told when the page hands it other data. */
export type Widget<Data> = (host: Host<Data>) => void | ((data: Data) => void);

export function addStyles(element: HTMLElement, ...styles: string[]): void {
  element.before(h("style", {}, [baseStyle, ...styles].join("\n")));
}

type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;
export type Child = Node | string | null | undefined | false;

/** Builds an element. Strings become text nodes, never markup; `onclick` and the like take functions. */
export function h<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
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

export class Refused extends Error {
  constructor(message: string, readonly status: number) {
    super(message);
  }
}

/** Calls a JSON route. Throws `Refused` with the server's words, or a `TypeError` where it cannot be reached. */
export async function post<Reply>(url: string, body: unknown, options: RequestInit = {}): Promise<Reply> {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body), ...options });
  if (response.ok) return response.json();
  const reply = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Refused(reply.error, response.status);
}
