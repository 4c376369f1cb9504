// WebGPU's own types come from TypeScript's "dom" library, or in older versions from `@webgpu/types`.

/**
 * A `GPU` on the simulator, to use as `navigator.gpu`. Flags win over the environment, and unknown ones are ignored.
 *
 * - `check` checks every dispatch. `allow=KINDS` and `deny=KINDS` take comma-separated kinds, and `notes` prints notes.
 * - `subgroup-size=N` takes a power of two from 4 to 128. The default is 32.
 * - `order=fastest`, `warps`, `reversed`, `shuffled[:SEED]` or `overlapped[:SEED]` sets the order of threads.
 * - `max-steps=N` sets the most steps of a dispatch.
 */
export function create(flags?: Iterable<string>): GPU;

/** WebGPU's classes and flags, for `Object.assign(globalThis, globals)`. */
export const globals: Record<string, object>;

/** What the checks have found so far on `gpu`, or on `navigator.gpu`. Throws if checking is off. */
export function findings(gpu?: GPU): Finding[];

/** As in the report. Members that do not apply are left out. */
export interface Finding {
  /** Such as `data-race`. */
  kind: string;
  severity: "error" | "warning" | "note";
  message: string;
  help?: string;
  /** The shader, named after its label. */
  file?: string;
  line?: number;
  column?: number;
  other_line?: number;
  variable?: string;
  count?: number;
  /** The shader's line, as text. */
  source?: string;
  entry?: string;
  /** This and the next three are the application's labels. */
  shader?: string;
  pipeline?: string;
  pass?: string;
  debug_groups?: string[];
  /** The label of each variable's buffer. */
  buffers?: Record<string, string>;
  /** This and the next two are places in the application, as `file:line:column`. */
  recorded_at?: string;
  submitted_at?: string;
  uploaded_at?: string;
  /** How many dispatches, or other commands, gave it. */
  commands: number;
}
