// The limits of one capture. docs/applications.md states them.

export const MIB = 2 ** 20;

/** Of its data files together. */
export const DATA_BYTES = 256 * MIB;
/** Results are read back after every dispatch until they take this much, and from then on only at the end. */
export const EAGER_RESULT_BYTES = 128 * MIB;
export const DISPATCHES = 10_000;
/** The engine's limit on a launch's steps, less room for the uploads of one more dispatch. */
export const STEPS = 60_000;
/** The engine's limits on a project's source files. */
export const MODULES = 4096;
export const MODULE_BYTES = 4 * MIB;
