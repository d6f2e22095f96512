// The worker for one hand-in, in the instructor's browser. It is given Python's files, and can fetch nothing.
import type { WorkerSupplies } from "../rerun/protocol";
import { restore } from "../worker/restore";
import { send, serveWhenStarted } from "../worker/serving";

// Other hand-ins run in the same process, so a list that grows for ever must end in a MemoryError.
const MOST_BYTES = 512 * 2 ** 20;
const PAGE_BYTES = 2 ** 16;

const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * PAGE_BYTES > MOST_BYTES) throw new RangeError("Out of memory");
  return grow.call(this, pages);
};

/** A blob is quicker, but WebKit refuses one to a worker that has no origin. */
function imported(source: string) {
  const blob = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return import(blob).catch(() => import(`data:text/javascript,${encodeURIComponent(source)}`));
}

async function boot({ wasm, snapshot, ...supplies }: WorkerSupplies) {
  const [loader, runtime] = await Promise.all([imported(supplies.loader), imported(supplies.runtime)]);
  let bytes: Uint8Array | undefined;
  function library(): Uint8Array {
    if (!bytes) send({ kind: "fetched" });
    bytes ??= new Uint8Array(supplies.library);
    return bytes;
  }
  const lock = JSON.parse(supplies.lock);
  return restore({ loader, runtime, module: wasm, lock, snapshot, library, indexURL: "file:///python/" });
}

self.onmessage = ({ data }) => serveWhenStarted(boot(data));
