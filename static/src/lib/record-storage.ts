// Where a learner's records lie: localStorage, which the worker cannot reach, with one key for each exercise.
import { parse } from "valibot";
import { type ExerciseRecord, exerciseRecord } from "./record-formats";

const PREFIX = "preflab.course.1.";
const PROBE = "preflab.course.probe";

interface PageState {
  /** What storage refused, kept for as long as the page is open. */
  unsaved: Map<string, ExerciseRecord>;
  damaged: Set<string>;
  /** Whether storage refused the latest write. */
  refusing: boolean;
  changes: EventTarget;
}

// On the window, because Practice and Progress are separate bundles in one page.
const shared = window as { preflabCourse?: PageState };
const state: PageState = (shared.preflabCourse ??= { unsaved: new Map(), damaged: new Set(), refusing: !probe(), changes: new EventTarget() });

addEventListener("beforeunload", (event) => state.unsaved.size && event.preventDefault());

/** Runs `action`, and gives `undefined` if storage is switched off or full. */
function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function probe(): boolean | undefined {
  return attempt(() => (localStorage.setItem(PROBE, "1"), localStorage.removeItem(PROBE), true));
}

const announce = () => state.changes.dispatchEvent(new Event("change"));

export function load(exercise: string): ExerciseRecord {
  const unsaved = state.unsaved.get(exercise);
  if (unsaved) return structuredClone(unsaved);
  const text = attempt(() => localStorage.getItem(PREFIX + exercise));
  const record = text ? attempt(() => parse(exerciseRecord, JSON.parse(text))) : undefined;
  if (text && !record) {
    if (!state.damaged.has(exercise)) queueMicrotask(announce); // whoever is loading may be only half built
    state.damaged.add(exercise);
    attempt(() => localStorage.setItem(`preflab.course.damaged.${exercise}`, text));
  }
  return record ?? { drafts: [], set_aside: [], notes: [], guidance: [], practice: [], receipts: [] };
}

export function store(exercise: string, record: ExerciseRecord): void {
  state.unsaved.set(exercise, record);
  for (const [name, waiting] of state.unsaved) {
    attempt(() => (localStorage.setItem(PREFIX + name, JSON.stringify(waiting)), state.unsaved.delete(name)));
  }
  state.refusing = state.unsaved.size > 0;
  announce();
}

export function storedExercises(): string[] {
  const keys = (attempt(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(PREFIX));
  return [...new Set([...keys.map((key) => key.slice(PREFIX.length)), ...state.unsaved.keys()])].sort();
}

/** What the learner must be told about storage; empty if all is well. */
export function storageTrouble(): string {
  if (state.refusing) return "This browser's storage is full or switched off, so your work lasts only until this page is closed or reloaded.";
  if (state.damaged.size) return `What this browser had stored for ${[...state.damaged].join(", ")} is damaged. Restore a saved file on the Progress page.`;
  return "";
}

/** Calls `listener` whenever a record changes, in this tab or another. */
export function onRecordsChange(listener: () => void, signal: AbortSignal): void {
  state.changes.addEventListener("change", listener, { signal });
  window.addEventListener("storage", ({ key }) => key !== PROBE && listener(), { signal });
}
