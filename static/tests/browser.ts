// The little of a browser that the tested modules use: storage, window events, a clock and `fetch`. Import it first.
import { afterEach, beforeEach, mock } from "node:test";
import type { Routes } from "../src/generated";
import type { Card } from "../src/generated/review";

/** `localStorage`, whose own keys are the stored ones, as in a browser. */
class FakeStorage {
  #limit = Number.POSITIVE_INFINITY;
  #items = this as unknown as Record<string, string>;

  getItem(key: string): string | null {
    return this.#items[key] ?? null;
  }

  setItem(key: string, value: string): void {
    if (Object.values({ ...this.#items, [key]: value }).join("").length > this.#limit) {
      throw new DOMException("The quota has been exceeded.", "QuotaExceededError");
    }
    this.#items[key] = value;
  }

  removeItem(key: string): void {
    delete this.#items[key];
  }

  limitTo(characters: number): void {
    this.#limit = characters;
  }
}

export let storage = new FakeStorage();
let events = new EventTarget();
let requests: Pending<keyof Routes>[] = [];

interface Pending<Path extends keyof Routes> {
  path: Path;
  body: Routes[Path]["request"];
  answer(reply: Routes[Path]["reply"]): Promise<void>;
  refuse(error: string): Promise<void>;
  /** As when the server is down, or its reply is lost. */
  drop(): Promise<void>;
  /** As a proxy answers while the server behind it is down. */
  badGateway(): Promise<void>;
}

function fakeFetch(path: keyof Routes, { body }: { body: string }) {
  return new Promise((resolve, reject) => {
    const respond = (ok: boolean, content: unknown) => tick(0, () => resolve({ ok, json: async () => content }));
    requests.push({
      path,
      body: JSON.parse(body),
      answer: (reply) => respond(true, reply),
      refuse: (error) => respond(false, { error }),
      badGateway: () => tick(0, () => resolve({ status: 502, json: async () => JSON.parse("<html>") })),
      drop: () => tick(0, () => reject(new TypeError("Failed to fetch"))),
    });
  });
}

/** Takes the requests to `path` that have been made since the last call. */
export function requestsTo<Path extends keyof Routes>(path: Path): Pending<Path>[] {
  const found = requests.filter((request) => request.path === path);
  requests = requests.filter((request) => request.path !== path);
  return found as Pending<Path>[];
}

export function onlyRequestTo<Path extends keyof Routes>(path: Path): Pending<Path> {
  const found = requestsTo(path);
  if (found.length !== 1) throw new Error(`Expected one request to ${path}, and there were ${found.length}.`);
  return found[0];
}

/** Lets waiting promises settle, moves the clock on, and lets them settle again. */
export async function tick(milliseconds = 0, first = () => {}): Promise<void> {
  first();
  await new Promise(setImmediate);
  mock.timers.tick(milliseconds);
  await new Promise(setImmediate);
}

/** Fires an event on the window, and says whether a listener cancelled it. */
export function fire(name: string, fields: object = {}): boolean {
  return !events.dispatchEvent(Object.assign(new Event(name, { cancelable: true }), fields));
}

/** Ends everything that the page was doing. Only the storage stays. */
export function reloadPage(now = Date.now()): void {
  events = new EventTarget();
  requests = [];
  mock.timers.reset();
  mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"], now });
}

export function card(id: number): Card {
  const texts = {
    titles: ["Left", "Right"],
    captions: ["", ""],
    body: { prompt: `Prompt ${id}`, candidates: ["a", "b"], columns: "" },
  };
  const flags = { blind: true, restricted: false, skipped: false, correcting: null };
  return { id, ticket: `ticket-${id}`, purpose: "review", criteria: ["overall"], opinions: [], ...texts, ...flags };
}

Object.defineProperty(globalThis, "localStorage", { get: () => storage });
Object.defineProperty(globalThis, "navigator", { value: {} });
Object.assign(globalThis, {
  window: globalThis,
  fetch: fakeFetch,
  requestAnimationFrame: (draw: () => void) => draw(),
  addEventListener: (...given: Parameters<EventTarget["addEventListener"]>) => events.addEventListener(...given),
});

beforeEach(() => {
  storage = new FakeStorage();
  reloadPage(Date.parse("2026-03-02T09:00:00Z"));
});
afterEach(() => mock.timers.reset());
