// The capture that is under way: when it begins and ends, and the queue's calls that it has to hear of.

import { extentOf, sideOf } from "./commands.ts";
import * as encoder from "./encoder.ts";
import { after, around, type Arguments, rereadable } from "./intercept.ts";
import { type CommandLog, insertSnapshotsFor } from "./log.ts";
import * as objects from "./objects.ts";
import { projectOf } from "./project.ts";
import { Recording, type Submitted } from "./recording.ts";
import { bufferRegion, type Region, textureRegion, wholeOf } from "./regions.ts";
import * as usage from "./usage.ts";

interface Session {
  recording: Recording;
  submitsLeft: number;
  idle?: number;
  idleTimer?: ReturnType<typeof setTimeout>;
  onProgress?: (dispatches: number) => void;
  onEnd(): void;
}

let session: Session | undefined;
/** Captures that have ended, and whose snapshots are still on their way from the GPU. */
const finishing = new Set<Promise<unknown>>();
let isInstalled = false;

/** Says whether there is a WebGPU to record. */
export function install(): boolean {
  if (isInstalled || !("GPUDevice" in globalThis)) return isInstalled;
  isInstalled = true;
  usage.install();
  objects.install();
  encoder.install();
  installQueue();
  installResources();
  return true;
}

export async function start(options: WarpscopeCaptureOptions = {}, onProgress?: Session["onProgress"]): Promise<WarpscopeCapture> {
  const { submits = Infinity, idle } = options;
  if (!install()) throw new Error("There is no WebGPU here to capture.");
  if (session) throw new Error("A capture is already under way.");
  if (!(submits >= 1)) throw new RangeError("`submits` must be 1 or more.");

  const recording = new Recording();
  insertSnapshotsFor(recording.store);
  await new Promise((resolve, reject) => {
    const onEnd = () => {
      const finished = recording.finish();
      finishing.add(finished);
      void finished.then(resolve, reject).finally(() => finishing.delete(finished));
    };
    session = { recording, submitsLeft: submits, idle, onProgress, onEnd };
  });
  return projectOf(recording);
}

export function stop(): void {
  const ended = session;
  session = undefined;
  insertSnapshotsFor(undefined);
  clearTimeout(ended?.idleTimer);
  ended?.onEnd();
}

function installQueue(): void {
  const { prototype } = GPUQueue;
  around(prototype, "submit", (queue, args, call) => {
    const list = rereadable<GPUCommandBuffer>(args[0]);
    if (!list?.[Symbol.iterator]) return call(args);
    const given = Array.from(list, (commands): Submitted => [commands, encoder.takeLog(commands)]);
    const logs = given.flatMap(([, log]) => log ?? []);
    const device = logs.find((log) => log.device.queue === queue)?.device;
    const isWellFormed = given.every(([commands]) => commands instanceof GPUCommandBuffer);
    if (!session || !isWellFormed || given.length === 0) {
      call([list]);
      return logs.forEach(discardSnapshots);
    }
    if (!device) {
      session.recording.missSubmit();
      return call([list]);
    }
    const before = session.recording.dispatches;
    session.recording.submit(device, given, (all) => call([all]));
    afterSubmit(session, session.recording.dispatches > before);
  });

  beforeUpload("writeBuffer", writtenBytes);
  beforeUpload("writeTexture", ([target, , , size]) => writtenTexels(target, size));
  beforeUpload("copyExternalImageToTexture", ([, target, size]) => writtenTexels(target, size));
}

/** They were encoded during a capture that has ended since. */
function discardSnapshots({ commands }: CommandLog): void {
  for (const command of commands) {
    if ("snapshot" in command) command.snapshot.discard();
  }
}

function afterSubmit(current: Session, hasDispatched: boolean): void {
  if (hasDispatched) {
    current.submitsLeft -= 1;
    current.onProgress?.(current.recording.dispatches);
    clearTimeout(current.idleTimer);
    if (current.idle !== undefined) current.idleTimer = setTimeout(stop, current.idle);
  }
  if (current.submitsLeft < 1 || current.recording.isFull) stop();
}

function beforeUpload(method: string, written: (args: Arguments) => Region | undefined): void {
  around(GPUQueue.prototype, method, (_, args, call) => {
    const region = session && written(args);
    if (region) session?.recording.willLose(region, "the application");
    return call(args);
  });
}

function writtenBytes([buffer, offset, data, first = 0, count]: Arguments): Region | undefined {
  if (!(buffer instanceof GPUBuffer) || !data) return undefined;
  const unit = data.BYTES_PER_ELEMENT ?? 1;
  return bufferRegion(buffer, Number(offset), count === undefined ? data.byteLength - first * unit : count * unit);
}

function writtenTexels(target: GPUTexelCopyTextureInfo | undefined, size: GPUExtent3D | undefined): Region | undefined {
  if (!(target?.texture instanceof GPUTexture) || typeof size !== "object") return undefined;
  const side = sideOf(target);
  return "texture" in side ? textureRegion(side.texture, side.level, side.origin[2], extentOf(size)[2]) : undefined;
}

function installResources(): void {
  after(GPUDevice.prototype, "createBuffer", (_, [descriptor], buffer) => {
    if (!descriptor.mappedAtCreation) session?.recording.created(buffer);
  });
  around(GPUBuffer.prototype, "unmap", (buffer, args, call) => {
    if (buffer.mapState === "mapped") session?.recording.willLose(bufferRegion(buffer), "the application");
    return call(args);
  });
  for (const { prototype } of [GPUBuffer, GPUTexture]) {
    around(prototype, "destroy", (resource, args, call) => {
      for (const region of session ? wholeOf(resource) : []) session?.recording.willLose(region, "the application");
      return call(args);
    });
  }
  // An application that does one burst of work may destroy its device straight after. That has to wait for the snapshots.
  around(GPUDevice.prototype, "destroy", (_, args, call) => {
    const reads = session?.recording.submits.length ? [...finishing, session.recording.finish()] : [...finishing];
    if (reads.length === 0) return call(args);
    void Promise.allSettled(reads).then(() => call(args));
  });
}
