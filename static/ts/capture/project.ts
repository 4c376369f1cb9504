// Makes a finished recording a project, and says in it what it lacks.

import { accessOf, bindingsOf, sideRegion } from "./commands.ts";
import type { Contents } from "./contents.ts";
import { Files } from "./files.ts";
import { DATA_BYTES, MIB } from "./limits.ts";
import { Buffers } from "./names.ts";
import { kernels, regionsOf } from "./objects.ts";
import type { Recorded, Recording, Upload } from "./recording.ts";
import { isBuffer, lengthOf, type Region, type Resource } from "./regions.ts";
import { StepWriter } from "./steps.ts";
import { texelBytes } from "./usage.ts";

type Entry = Upload | Recorded;

const USUAL_SUBGROUP_SIZE = 32;

export class NothingCaptured extends Error {
  constructor(readonly notes: string[]) {
    super(["No dispatch was captured.", ...notes].join(" "));
  }
}

export function projectOf(recording: Recording): WarpscopeCapture {
  const { notes } = recording;
  const entries = soundEntries(recording);
  const dispatches = entries.filter((entry): entry is Recorded => entry.kind === "step" && entry.step.kind === "dispatch");
  if (dispatches.length === 0) throw new NothingCaptured([...notes]);
  keepResultsThatFit(entries, dispatches, notes);

  const files = new Files();
  const buffers = new Buffers(entries.flatMap(regionsUsedBy).filter(fitsLaunch), variableNames(dispatches));
  const writer = new StepWriter(buffers, files, notes);
  const steps = entries.map((entry) => writer.write(entry));

  const devices = [...new Set(dispatches.map(({ device }) => device))];
  const subgroupSize = subgroupSizeOf(devices, dispatches, notes);
  const adapter = [...new Set(devices.map(adapterName))].join("; ");
  const capture = { adapter: adapter || undefined, modules: files.moduleHashes(), notes: [...notes] };
  const launch = launchText({ capture, subgroup_size: subgroupSize, limits: limitsOf(devices) }, buffers.entries, steps);
  const title = globalThis.location?.host ? `Capture of ${location.host}` : "Capture";
  return { file: files.project(title, launch), dispatches: dispatches.length, notes: capture.notes };
}

/** Without what WebGPU refused, and only as far as every input has arrived. */
function soundEntries({ submits, notes }: Recording): Entry[] {
  if (submits.some(({ hasRun }) => !hasRun)) {
    notes.add("A submit that WebGPU refused is left out. Later dispatches may lack inputs that it would have written.");
  }
  const outlivesRefusal = (entry: Entry) => entry.kind === "upload" && !entry.needsSubmit && entry.contents !== undefined;
  const entries = submits.flatMap((submit) => (submit.hasRun ? submit.entries : submit.entries.filter(outlivesRefusal)));
  const firstMissing = entries.findIndex((entry) => entry.kind === "upload" && !entry.contents);
  if (firstMissing >= 0) {
    notes.add("It ends early: an input could not be read from the GPU, as when the device is lost or out of memory.");
    entries.length = firstMissing;
  }
  // An upload is for the step after it.
  return entries.slice(0, entries.findLastIndex((entry) => entry.kind === "step") + 1);
}

/** Inputs come first, since nothing runs without them. */
function keepResultsThatFit(entries: Entry[], dispatches: Recorded[], notes: Set<string>): void {
  const kept = new Set<Contents>();
  let bytes = 0;
  const keep = (contents: Contents | undefined) => {
    if (contents === undefined) return false;
    if (contents === "zeros" || kept.has(contents)) return true;
    if (bytes + contents.length > DATA_BYTES) return false;
    bytes += contents.length;
    kept.add(contents);
    return true;
  };
  for (const entry of entries) {
    if (entry.kind === "upload") keep(entry.contents);
  }
  for (const dispatch of dispatches) dispatch.results = dispatch.results.filter(({ contents }) => keep(contents));

  const lacking = dispatches.filter(({ step, results }) => {
    return lengthOf(results.map(({ region }) => region)) < lengthOf(accessOf(step).outputs);
  });
  if (lacking.length > 0) {
    notes.add(
      `Some of the GPU's results are missing for ${lacking.length} of ${dispatches.length} dispatches: they were ` +
        `overwritten before they could be read, or did not fit in the limit of ${DATA_BYTES / MIB} MiB.`,
    );
  }
}

function regionsUsedBy(entry: Entry): Region[] {
  if (entry.kind === "upload") return [entry.region];
  const { step } = entry;
  if (step.kind === "copy") return [sideRegion(step, step.from), sideRegion(step, step.to)];
  const { inputs, outputs } = accessOf(step);
  return [...inputs, ...outputs];
}

const fitsLaunch = ({ resource }: Region) => isBuffer(resource) || texelBytes(resource) !== undefined;

/** For each resource, the first variable that it is bound to. */
function variableNames(dispatches: Recorded[]): Map<Resource, string> {
  const names = new Map<Resource, string>();
  for (const { bound, variable } of dispatches.flatMap(({ step }) => (step.kind === "dispatch" ? bindingsOf(step) : []))) {
    const [region] = regionsOf(bound);
    if (region && variable && !names.has(region.resource)) names.set(region.resource, variable);
  }
  return names;
}

function adapterName({ adapterInfo }: GPUDevice): string {
  return [adapterInfo?.vendor, adapterInfo?.architecture, adapterInfo?.description].filter(Boolean).join(" ");
}

/** WebGPU tells only the range from which the GPU chooses. */
function subgroupSizeOf(devices: GPUDevice[], dispatches: Recorded[], notes: Set<string>): number | undefined {
  const { subgroupMinSize: least, subgroupMaxSize: most } = devices[0].adapterInfo ?? {};
  if (!least || !most) return undefined;
  const size = Math.min(Math.max(USUAL_SUBGROUP_SIZE, least), most);
  const shaders = new Set(dispatches.map(({ step }) => step.kind === "dispatch" && kernels.get(step.pipeline)!.shader));
  const usesSubgroups = [...shaders].some((shader) => shader && /\benable\b[^;]*\bsubgroups\b/.test(shader.code));
  if (least < most && usesSubgroups) {
    notes.add(`The GPU may have used any subgroup size from ${least} to ${most}. The simulator uses ${size}, the launch's subgroup_size.`);
  }
  return size;
}

/** The most that any of the devices allows. */
function limitsOf(devices: GPUDevice[]): Record<string, number> {
  const limits: Record<string, number> = {};
  for (const name in devices[0].limits) {
    const values = devices.map((device) => Reflect.get(device.limits, name));
    if (typeof values[0] === "number") limits[name] = name.startsWith("min") ? Math.min(...values) : Math.max(...values);
  }
  return limits;
}

/** With a line for each buffer and each step, so that a finding's line means one of them. */
function launchText(settings: object, buffers: Map<string, object>, steps: object[]): string {
  const member = ([key, value]: [string, unknown]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`;
  const block = (lines: string[]) => `\n    ${lines.join(",\n    ")}\n  `;
  const members = [
    ...Object.entries(settings).filter(([, value]) => value !== undefined).map(member),
    `"buffers": {${block(Array.from(buffers, member))}}`,
    `"dispatches": [${block(steps.map((step) => JSON.stringify(step)))}]`,
  ];
  return `{\n  ${members.join(",\n  ")}\n}\n`;
}
