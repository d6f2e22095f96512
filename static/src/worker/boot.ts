// Starts Pyodide from the snapshot that runtime.mjs took.
import type { PyodideAPI } from "pyodide";
import type { RuntimeUrls } from "./protocol";

async function download(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

export async function boot(urls: RuntimeUrls): Promise<PyodideAPI> {
  const [loader, runtime, module, stdlib, lock, snapshot] = await Promise.all([
    import(urls.loader),
    import(urls.module),
    WebAssembly.compileStreaming(download(urls.wasm)),
    download(urls.stdlib).then((response) => response.arrayBuffer()),
    download(urls.lock).then((response) => response.json()),
    download(urls.snapshot).then((response) => response.arrayBuffer()),
  ]);
  // Pyodide fetches the library and the wasm itself, and waits for ever if that fails. So they are fetched above, where
  // a failure can be reported, and handed over through the two functions that it calls.
  globalThis.fetch = async (url) => new Response(String(url) === urls.stdlib ? stdlib : null);
  WebAssembly.instantiateStreaming = async (_, imports) => ({ module, instance: await WebAssembly.instantiate(module, imports) });
  return loader.loadPyodide({
    indexURL: new URL(".", urls.loader).href,
    stdLibURL: urls.stdlib,
    lockFileContents: lock,
    createPyodideModule: runtime.default,
    jsglobals: {},
    _loadSnapshot: snapshot,
  });
}
