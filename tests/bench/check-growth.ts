// What a full check costs, against another build of the command on the same kernels.
// WARPSCOPE_EARLIER names that build, such as one that `cargo install --git URL --rev COMMIT warpscope` made.

import { execFileSync } from "node:child_process";

import { COMMAND, FOLDER, WORKLOADS } from "./support/workloads.ts";

const ROUNDS = 5;

/** Of the whole process. It throws if the check finds an error. */
function secondsOfCheck(command: string, name: string): number {
  const words = `check ${FOLDER}/${name}.wgsl --launch ${FOLDER}/${name}.large.json --print check --json`;
  const start = performance.now();
  execFileSync(command, words.split(" "));
  return (performance.now() - start) / 1000;
}

function compareWith(earlier: string): void {
  const rows = Object.keys(WORKLOADS).map((name) => {
    let [before, now] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      before = Math.min(before, secondsOfCheck(earlier, name));
      now = Math.min(now, secondsOfCheck(COMMAND, name));
    }
    return { name, "earlier (s)": before.toFixed(2), "now (s)": now.toFixed(2), ratio: (now / before).toFixed(2) };
  });
  console.table(rows);
}

const earlier = process.env.WARPSCOPE_EARLIER;
if (earlier === undefined) console.log("Nothing was timed: set WARPSCOPE_EARLIER to the command to compare with.");
else compareWith(earlier);
