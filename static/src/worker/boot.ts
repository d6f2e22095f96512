// Starts Pyodide from the snapshot that runtime.mjs took.
import type { PyodideAPI } from "pyodide";

const STDLIB = "python_stdlib.zip";

const beside = (name: string) => new URL(name, import.meta.url).href;

async function download(name: string): Promise<Response> {
  const response = await fetch(beside(name));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

export async function boot(): Promise<PyodideAPI> {
  const [loader, runtime, module, stdlib, lock, snapshot] = await Promise.all([
    import(beside("pyodide.mjs")),
    import(beside("pyodide.asm.mjs")),
    WebAssembly.compileStreaming(download("pyodide.asm.wasm")),
    download(STDLIB).then((response) => response.arrayBuffer()),
    download("pyodide-lock.json").then((response) => response.json()),
    download("python.snapshot").then((response) => response.arrayBuffer()),
  ]);
  // Pyodide fetches the library and the wasm itself, and waits for ever if that fails. So they are fetched above, where
  // a failure can be reported, and handed over through the two functions that it calls.
  globalThis.fetch = async (url) => new Response(String(url) === beside(STDLIB) ? stdlib : null);
  WebAssembly.instantiateStreaming = async (_, imports) => ({ module, instance: await WebAssembly.instantiate(module, imports) });
  return loader.loadPyodide({
    indexURL: beside("."),
    stdLibURL: beside(STDLIB),
    lockFileContents: lock,
    createPyodideModule: runtime.default,
    jsglobals: {},
    _loadSnapshot: snapshot,
  });
}
