// The speed cases, and the optimised command that runs them.

export const FOLDER = "tests/cases/speed";
/** The work of each large case, in small cases. */
export const WORKLOADS = { "vector-add": 176, "matmul-tiled": 512, "reduce-tree": 128, collatz: 256, "histogram-atomic": 256 };
export const COMMAND = `${process.env.CARGO_TARGET_DIR ?? "target"}/release/warpscope`;
