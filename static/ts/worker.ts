// The worker's script. Its first message is the compiled engine.

addEventListener("unhandledrejection", (event) => postMessage(["crash", 0, String(event.reason)]));

const FEATURES_UNKNOWN_TO_WGPU = [
  "texture-formats-tier1",
  "texture-formats-tier2",
  "subgroup-size-control",
  "chromium-experimental-subgroup-matrix",
];

// wgpu cannot ask for those features. And it asks for every limit that it knows, though a browser refuses the device
// if it does not know one of them.
if ("GPUAdapter" in self) {
  const requestDevice = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = function (descriptor) {
    const known = Object.entries(descriptor?.requiredLimits ?? {}).filter(([name]) => name in this.limits);
    const offered = FEATURES_UNKNOWN_TO_WGPU.filter((name) => this.features.has(name)) as GPUFeatureName[];
    const requiredFeatures = [...(descriptor?.requiredFeatures ?? []), ...offered];
    return requestDevice.call(this, { ...descriptor, requiredFeatures, requiredLimits: Object.fromEntries(known) });
  };
}

addEventListener(
  "message",
  async ({ data }) => {
    const engine = await import(new URL("warpscope-worker.js", import.meta.url).href);
    await engine.default({ module_or_path: data });
    postMessage(["ready"]);
  },
  { once: true },
);
