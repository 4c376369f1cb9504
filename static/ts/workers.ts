// Starts the engine in a worker. The messages are described in app/worker/src/main.rs.

export interface Channel {
  post(message: unknown[], transfer: Transferable[]): void;
  terminate(): void;
}

let engine: Promise<WebAssembly.Module> | undefined;

/** Fetched and compiled once, for both workers and for every restart. */
function compileEngine(): Promise<WebAssembly.Module> {
  engine ??= download().then((bytes) => WebAssembly.compile(bytes));
  return engine;
}

/** As bytes, since compiling a stream fails on a server that does not know wasm's media type. */
async function download(): Promise<ArrayBuffer> {
  const response = await fetch(new URL("warpscope-worker_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`warpscope-worker is missing (HTTP ${response.status})`);
  return response.arrayBuffer();
}

export function startWorker(name: string, receive: (kind: string, id: number, body: unknown) => void): Channel {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name });
  let isLive = true;
  const crash = (cause: unknown) => isLive && receive("crash", 0, String(cause));
  // A message that arrives before the wasm listens would be lost, so the worker speaks first.
  const ready = new Promise<void>((resolve) => {
    worker.addEventListener("message", ({ data: [kind, id, body] }) => {
      if (kind === "ready") resolve();
      else if (isLive) receive(kind, id, body);
    });
  });
  worker.addEventListener("error", (event) => crash(event.message ?? "it could not be loaded"));
  compileEngine().then(
    (module) => worker.postMessage(module, []),
    (error) => {
      engine = undefined;
      crash(error);
    },
  );
  return {
    post: (message, transfer) => void ready.then(() => worker.postMessage(message, transfer)),
    terminate() {
      isLive = false;
      worker.terminate();
    },
  };
}
