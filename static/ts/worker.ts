// The worker's script. Its first message is the compiled engine.

addEventListener("unhandledrejection", (event) => postMessage(["crash", 0, String(event.reason)]));

addEventListener(
  "message",
  async ({ data }) => {
    const engine = await import(new URL("warpscope-worker.js", import.meta.url).href);
    await engine.default({ module_or_path: data });
    postMessage(["ready"]);
  },
  { once: true },
);
