/** Why `post` failed, for a person to read. */
export function failureInWords(error: unknown): string {
  return error instanceof TypeError ? "The server cannot be reached." : (error as Error).message;
}
