// Calls the server's JSON routes. The types of each request and reply are generated from the route in Python.
import type { Routes } from "../generated";

const UNREACHABLE = "The server cannot be reached.";
const FROM_A_PROXY = [502, 503, 504];

/** The server answered with an error. The message is written for the person at the page. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** `base` is the app's address. Throws `Refused`, or whatever `fetch` does when the server cannot be reached. */
export async function post<Path extends keyof Routes>(
  base: string,
  path: Path,
  body: Routes[Path]["request"],
  options: RequestInit = {},
): Promise<Routes[Path]["reply"]> {
  // biome-ignore lint/style/noRestrictedGlobals: this is the one place where the routes are fetched
  const response = await fetch(base + path, { method: "POST", body: JSON.stringify(body), ...options });
  if (response.ok) return response.json();
  const error = FROM_A_PROXY.includes(response.status) ? UNREACHABLE : `The server answered ${response.status}.`;
  const reply = await response.json().catch(() => ({ error }));
  throw new Refused(reply.error, response.status);
}

/** Why `post` failed, for a person to read. */
export function failureInWords(error: unknown): string {
  return error instanceof Refused ? error.message : UNREACHABLE;
}
