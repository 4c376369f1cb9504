// Finds the line of JavaScript that made a call.

import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Handle } from "./handle.ts";

/** Deep enough to get through a library to the application that called it. */
const MOST_FRAMES = 64;

/** From where V8 says that a frame is, to where the source maps say. */
const mappedPlaces = new Map<string, string | undefined>();

/**
 * As `file:line:column`. It is the innermost frame of the application's own files, or else of a library's. Bare frames
 * are cheap to take. Only a stack's text goes through source maps, so that is taken once for each place.
 */
export function callerPlace(): string | undefined {
  const frames = takeStack((_, sites) => sites) as NodeJS.CallSite[];
  const frame = chooseFrame(frames, (site) => site.getFileName());
  if (frame === undefined) return undefined;
  const key = `${frame.getFileName()}:${frame.getLineNumber()}:${frame.getColumnNumber()}`;
  if (!mappedPlaces.has(key)) mappedPlaces.set(key, mappedPlace());
  return mappedPlaces.get(key);
}

export function placeIfChecked({ owner }: Handle): string | undefined {
  return owner.isChecked ? callerPlace() : undefined;
}

function takeStack(prepare: typeof Error.prepareStackTrace): unknown {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = prepare;
  Error.stackTraceLimit = MOST_FRAMES;
  try {
    return new Error().stack;
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function chooseFrame<Frame>(frames: Frame[], fileOf: (frame: Frame) => string | null | undefined): Frame | undefined {
  let inLibrary: Frame | undefined;
  for (const frame of frames) {
    const file = fileOf(frame);
    // Code from `eval` is in no file that the user can open.
    if (!file || file === __filename || file.startsWith("node:") || file.startsWith("eval at ")) continue;
    if (!file.includes("node_modules")) return frame;
    inLibrary ??= frame;
  }
  return inLibrary;
}

/** `at name (FILE:LINE:COLUMN)`, or `at FILE:LINE:COLUMN`. */
const FRAME = /^\s*at (?:async )?(?:.*? \((.+):(\d+:\d+)\)|(.+):(\d+:\d+))$/gm;

function mappedPlace(): string | undefined {
  const frames = [...`${takeStack(Error.prepareStackTrace)}`.matchAll(FRAME)].map((match) => ({
    file: match[1] ?? match[3],
    position: match[2] ?? match[4],
  }));
  const frame = chooseFrame(frames, ({ file }) => file);
  return frame && `${shortPath(frame.file)}:${frame.position}`;
}

function shortPath(file: string): string {
  const path = file.startsWith("file:") ? fileURLToPath(file) : file;
  if (!isAbsolute(path)) return path;
  const fromHere = relative(process.cwd(), path);
  return fromHere.startsWith(`..${sep}`) ? path : fromHere;
}
