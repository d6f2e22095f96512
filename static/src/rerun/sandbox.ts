// Where other people's code runs: workers in a frame that has no origin, and a policy that lets nothing be fetched.
import { h, policyTag } from "../lib/widget";
import type { FromWorker, ToWorker } from "../worker/protocol";
import { END, type Supplies, type ToFrame } from "./protocol";

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob: data:; worker-src data:";
const PATIENCE_MS = 60_000;

/** A fault of this browser or its connection, which says nothing about the code that was to run. */
export class SandboxFailure extends Error {}

export class Sandbox {
  private constructor(private readonly frame: Window) {}

  /** `runtime` is the address of the folder of built files. Aborting `signal` ends the frame and all of its workers. */
  static async open(runtime: string, signal: AbortSignal): Promise<Sandbox> {
    const { script, supplies } = await download(runtime, signal);
    signal.throwIfAborted();
    const srcdoc = `${policyTag(POLICY).outerHTML}<script type="module">${script}</script>`;
    const frame = h("iframe", { hidden: true, sandbox: "allow-scripts", srcdoc });
    signal.addEventListener("abort", () => frame.remove());
    await new Promise((loaded) => {
      document.body.appendChild(frame).onload = loaded;
      signal.addEventListener("abort", loaded);
    });
    signal.throwIfAborted();
    const sandbox = new Sandbox(frame.contentWindow!);
    sandbox.tell({ kind: "supplies", supplies }, [supplies.wasm, supplies.snapshot, supplies.library]);
    return sandbox;
  }

  /** A Python that has run nothing yet. */
  worker(signal: AbortSignal): SandboxedWorker {
    const { port1, port2 } = new MessageChannel();
    this.tell({ kind: "start" }, [port2]);
    return new SandboxedWorker(port1, signal);
  }

  private tell(message: ToFrame, transfer: Transferable[]): void {
    this.frame.postMessage(message, "*", transfer); // a frame without an origin cannot be named
  }
}

export class SandboxedWorker {
  constructor(
    private readonly port: MessagePort,
    private readonly signal: AbortSignal,
  ) {}

  send(message: ToWorker): void {
    this.port.postMessage(message);
  }

  /** Passes each message to `hear`, until that calls `finish` or the sandbox is closed. */
  listen<Value>(start: (finish: (value: Value) => void) => (message: FromWorker | typeof END) => void): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      const abort = () => reject(this.signal.reason);
      this.signal.addEventListener("abort", abort);
      const hear = start((value) => {
        this.signal.removeEventListener("abort", abort);
        resolve(value);
      });
      this.port.onmessage = ({ data }) => hear(data);
    });
  }

  async ready(): Promise<void> {
    const message = await this.expect((one) => one !== END && (one.kind === "ready" || one.kind === "failed"));
    if (message !== END && message.kind === "failed")
      throw new SandboxFailure(`Python did not start in this browser (${message.reason}).`);
  }

  /** Throws if the frame itself has died, since the worker's silence was then no fault of its code. */
  async end(): Promise<void> {
    this.port.postMessage(END);
    await this.expect((message) => message === END);
    this.port.close();
  }

  private async expect(isAwaited: (message: FromWorker | typeof END) => boolean): Promise<FromWorker | typeof END> {
    let timer: number | undefined;
    const message = await this.listen<FromWorker | typeof END | undefined>((finish) => {
      timer = setTimeout(() => finish(undefined), PATIENCE_MS);
      return (one) => isAwaited(one) && finish(one);
    }).finally(() => clearTimeout(timer));
    if (!message) throw new SandboxFailure("Python stopped answering in this browser.");
    return message;
  }
}

async function download(runtime: string, signal: AbortSignal) {
  async function file(name: string): Promise<Response> {
    // biome-ignore lint/style/noRestrictedGlobals: these are files of the runtime, not JSON routes
    const response = await fetch(`${runtime}/${name}`, { signal });
    if (!response.ok) throw new SandboxFailure("Python could not be fetched. Reload the page.");
    return response;
  }
  const text = async (name: string) => (await file(name)).text();
  const bytes = async (name: string) => (await file(name)).arrayBuffer();
  const [[script, worker, loader, asm, lock], [wasm, snapshot, library]] = await Promise.all([
    Promise.all(["rerun-frame.js", "rerun-worker.js", "pyodide.mjs", "pyodide.asm.mjs", "pyodide-lock.json"].map(text)),
    Promise.all(["pyodide.asm.wasm", "python.snapshot", "python_stdlib.zip"].map(bytes)),
  ]);
  const supplies: Supplies<ArrayBuffer> = { worker, loader, runtime: asm, lock, wasm, snapshot, library };
  return { script, supplies };
}
