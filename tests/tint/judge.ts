// Says what Tint makes of programs. Each line of input is a program as a JSON string, and its answer is `verdict`
// and then null or the reason for refusing it. Dawn's null back end needs no GPU, and has every feature.

import { createInterface } from "node:readline";

import { create } from "webgpu";

const gpu = create(["backend=null"]);
const adapter = (await gpu.requestAdapter())!;
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });

async function refusal(code: string): Promise<string | null> {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  // Overrides get their values only in a pipeline.
  if (/@\s*compute[^{]*fn\s+pipeline\b/.test(code)) {
    device.createComputePipeline({ layout: "auto", compute: { module, entryPoint: "pipeline" } });
  }
  const error = await device.popErrorScope();
  if (!error) return null;
  const lines = error.message.split("\n");
  return (lines.find((line) => line.includes("error: ")) ?? lines[0]!).replace(/.*error: /, "");
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(`verdict ${JSON.stringify(await refusal(JSON.parse(line)))}`);
}
// Dawn keeps Node alive for as long as `gpu` is reachable, and crashes if it is collected sooner.
process.stdout.write("", () => process.exit(gpu ? 0 : 1));
