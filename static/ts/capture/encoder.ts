// Logs what an application puts into its command encoders.

import { type Copy, extentOf, type Opaque, resourceOf, sideOf, sideRegion, type Step } from "./commands.ts";
import * as computePass from "./compute-pass.ts";
import { after, around, type Arguments, type Call, changed, rereadable } from "./intercept.ts";
import { CommandLog } from "./log.ts";
import { bufferRegion, isBuffer, type Resource } from "./regions.ts";
import * as renderPass from "./render-pass.ts";
import { asAsked, isBindable, texelBytes } from "./usage.ts";

const QUERY_BYTES = 8;

const logs = new WeakMap<GPUCommandEncoder | GPUCommandBuffer, CommandLog>();

/** A command buffer runs only once, so its log is let go. Undefined if its encoder is older than the script. */
export function takeLog(commands: GPUCommandBuffer): CommandLog | undefined {
  const log = logs.get(commands);
  logs.delete(commands);
  return log;
}

export function install(): void {
  computePass.install();
  renderPass.install();
  after(GPUDevice.prototype, "createCommandEncoder", (device, _, encoder) => logs.set(encoder, new CommandLog(device, encoder)));

  hook("beginComputePass", (log, args, call) => {
    const pass = call(args);
    computePass.follow(log, pass, args[0]);
    return pass;
  });
  hook("beginRenderPass", (log, [given], call) => {
    const colorAttachments = rereadable(given?.colorAttachments);
    const descriptor = colorAttachments === given?.colorAttachments ? given : changed(given, { colorAttachments });
    const pass = call([descriptor]);
    renderPass.follow(log, pass, descriptor);
    return pass;
  });
  hook("finish", (log, args, call) => {
    const commands = call(args);
    log.isFinished = true;
    logs.delete(log.encoder);
    logs.set(commands, log);
    return commands;
  });

  hook("copyBufferToBuffer", copyBytes);
  for (const method of ["copyBufferToTexture", "copyTextureToBuffer", "copyTextureToTexture"]) hook(method, copyTexels);

  const { prototype } = GPUCommandEncoder;
  after(prototype, "clearBuffer", (encoder, [buffer, offset, size]) => {
    const region = bufferRegion(buffer, offset, size);
    const isStep = isBindable(buffer) && region.start < region.end;
    logs.get(encoder)?.add(isStep ? { kind: "clear", region } : { kind: "opaque", cause: "a clear", written: () => [region] });
  });
  after(prototype, "resolveQuerySet", (encoder, [, , count, buffer, offset]) => {
    const written = () => [bufferRegion(buffer, offset, count * QUERY_BYTES)];
    logs.get(encoder)?.add({ kind: "opaque", cause: "a query", written });
  });
  after(prototype, "pushDebugGroup", (encoder, [label]) => logs.get(encoder)?.debugGroups.push(String(label)));
  after(prototype, "popDebugGroup", (encoder) => logs.get(encoder)?.debugGroups.pop());
}

function hook(method: string, logged: (log: CommandLog, args: Arguments, call: Call) => unknown): void {
  around(GPUCommandEncoder.prototype, method, (encoder, args, call) => {
    const log = logs.get(encoder);
    return log ? logged(log, args, call) : call(args);
  });
}

function copyBytes(log: CommandLog, args: Arguments, call: Call): void {
  const hasOffsets = !(args[1] instanceof GPUBuffer);
  const [source, sourceOffset, target, targetOffset, size] = hasOffsets ? args : [args[0], 0, args[1], 0, args[2]];
  if (!(source instanceof GPUBuffer && target instanceof GPUBuffer)) return call(args);
  const from = { buffer: source, offset: Number(sourceOffset) };
  const to = { buffer: target, offset: Number(targetOffset) };
  const copy: Copy = { kind: "copy", from, to, size: Number(size ?? source.size - from.offset) };
  encodeCopy(log, copy, () => call([asAsked(log.device, source), ...args.slice(1)]));
}

function copyTexels(log: CommandLog, args: Arguments, call: Call): void {
  const [source, target] = args;
  const size = rereadable<number>(args[2]);
  const namesResource = (info?: { buffer?: unknown; texture?: unknown }) =>
    info?.buffer instanceof GPUBuffer || info?.texture instanceof GPUTexture;
  if (!namesResource(source) || !namesResource(target) || typeof size !== "object") return call(args);
  const copy: Copy = { kind: "copy", from: sideOf(source), to: sideOf(target), size: extentOf(size) };
  const asked = asAsked(log.device, resourceOf(copy.from));
  encodeCopy(log, copy, () => call([changed(source, isBuffer(asked) ? { buffer: asked } : { texture: asked }), target, size]));
}

function encodeCopy(log: CommandLog, copy: Copy, encode: () => void): void {
  const command = commandOf(copy);
  if (command.kind !== "opaque") log.prepare(command);
  encode();
  log.add(command);
}

/** A copy is a step of the launch if a dispatch could use one of its sides, and a launch can hold both. */
function commandOf(copy: Copy): Step | Opaque {
  const resources = [copy.from, copy.to].map(resourceOf);
  const fitsLaunch = (resource: Resource) => isBuffer(resource) || texelBytes(resource) !== undefined;
  const isEmpty = [copy.size].flat().includes(0);
  if (!isEmpty && resources.some(isBindable) && resources.every(fitsLaunch)) return copy;
  return { kind: "opaque", cause: "a copy", written: () => (isEmpty ? [] : [sideRegion(copy, copy.to)]) };
}
