// Undoes a run completely. All of Python's state is in its linear memory, so copying that back removes every import
// and every patch, which no amount of tidying `sys.modules` could. Files live outside it, and are cleared separately.
import type { PyodideAPI } from "pyodide";

const SCRATCH_FOLDERS = ["/home/pyodide", "/tmp"];
const STANDARD_STREAMS = 3;

interface Internals {
  _module: { HEAPU8: Uint8Array };
  FS: PyodideAPI["FS"] & { streams: (Parameters<PyodideAPI["FS"]["close"]>[0] | null)[] };
}

/** Returns a function that puts Python back as it is now. */
export function checkpoint(pyodide: PyodideAPI): () => void {
  const { _module: runtime, FS: files } = pyodide as unknown as Internals;
  const memory = runtime.HEAPU8.slice();

  function empty(folder: string): void {
    for (const name of files.readdir(folder).filter((name: string) => name !== "." && name !== "..")) {
      const path = `${folder}/${name}`;
      if (files.isDir(files.lstat(path).mode)) {
        empty(path);
        files.rmdir(path);
      } else files.unlink(path);
    }
  }

  return () => {
    runtime.HEAPU8.set(memory);
    for (const stream of files.streams.slice(STANDARD_STREAMS)) if (stream) files.close(stream);
    files.chdir(SCRATCH_FOLDERS[0]);
    SCRATCH_FOLDERS.forEach(empty);
  };
}
