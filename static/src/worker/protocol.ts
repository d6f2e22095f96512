// What the page and the worker say to each other. The jobs and replies are those of course/checker/jobs.py.

export interface Problem {
  headline: string;
  explanation: string;
  frames: { file: string; line: number; function: string; code: string }[];
}

export interface Failure {
  call: string;
  got: string;
  expected: string;
  detail: string;
  repair: string;
  problem: Problem | null;
}

export interface Result {
  name: string;
  rule: string;
  failure: Failure | null;
}

export interface Step {
  file: string;
  line: number;
  function: string;
  event: string;
  variables: Record<string, string>;
  /** How many code points had been printed by this step. */
  printed: number;
}

export interface Trace {
  steps: Step[];
  full: boolean;
  output: string;
  problem: Problem | null;
}

type Script = { files: Record<string, string>; main: string };
type Checks = { code: string; checks: string; seed: number };

export interface Jobs {
  check: [Checks, { results: Result[]; problem: Problem | null; support: string[] }];
  run: [Script, { problem: Problem | null }];
  trace: [Script, Trace];
  trace_check: [Checks & { name: string }, Trace];
  experiment: [{ example: string; cases: string[]; choices: string[] }, { outcomes: { outcome: string; shown: string }[] }];
}

/** Without a request, the worker only gets ready for these checks. */
export type ToWorker = { request?: string; checks?: string };

export type FromWorker =
  | { kind: "ready" }
  | { kind: "fetching" }
  | { kind: "fetched" }
  | { kind: "output"; text: string }
  | { kind: "checking"; name: string; passed: number }
  | { kind: "reply"; json: string }
  | { kind: "failed"; why: "download" | "crash"; reason: string };
