// The files of the Python runtime, by the name they are served under.
import { readFileSync } from "node:fs";

const PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"];

export async function runtimeFiles() {
  return Object.fromEntries(PYODIDE.map((name) => [name, readFileSync(new URL(`node_modules/pyodide/${name}`, import.meta.url))]));
}
