// What differs on a site that `preflab site` wrote, which has no routes and cannot set headers.
import { h, policyTag } from "./widget";

export const isStaticSite = () => document.documentElement.hasAttribute("data-static-site");

/**
 * Keeps the page to its own host. Python's worker inherits this policy, and in Firefox `'self'` then matches nothing,
 * so the origin is spelled out. Only the browser knows it.
 */
export function confinePage(): void {
  const host = `'self' ${location.origin}`;
  const sources = `default-src ${host}; script-src ${host} 'wasm-unsafe-eval'; img-src ${host} data:; worker-src blob:`;
  document.head.append(policyTag(`${sources}; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`));
}

const frames = new Map<string, Promise<typeof globalThis>>();

/**
 * Starts Python's worker so that it can reach only the folder `runtime`, as a header ensures in the app. A worker made
 * from a blob inherits the policy of the document that made it, so an empty frame with that policy makes it.
 */
export async function confinedWorker(runtime: string): Promise<Worker> {
  if (!frames.has(runtime)) frames.set(runtime, frameConfinedTo(runtime));
  const frame = await frames.get(runtime)!;
  const script = `import(${JSON.stringify(`${runtime}/worker.js?static`)}).catch(reportError)`;
  const address = frame.URL.createObjectURL(new frame.Blob([script], { type: "text/javascript" }));
  return new frame.Worker(address, { type: "module" });
}

function frameConfinedTo(runtime: string): Promise<typeof globalThis> {
  const folder = `${runtime.replace(/[;,]/g, encodeURIComponent)}/`;
  // Workers come only from blobs, since one that was started from a file would have no policy.
  const content = `default-src 'none'; script-src ${folder} 'wasm-unsafe-eval'; connect-src ${folder}; worker-src blob:`;
  const srcdoc = policyTag(content).outerHTML;
  return new Promise((resolve) => {
    const onload = () => resolve(frame.contentWindow as Window & typeof globalThis);
    const frame = document.body.appendChild(h("iframe", { hidden: true, srcdoc, onload }));
  });
}
