// The simulator behind one `GPU` object, and where what it says goes.

import { Engine, type Reply } from "./engine.ts";
import { Handle, type Owner } from "./handle.ts";
import { print } from "./host.ts";
import type { Options } from "./options.ts";
import type { Results, Run } from "./run.ts";

export class Simulator implements Owner {
  readonly engine = Engine.running();
  readonly isChecked: boolean;
  readonly isLost = false;
  readonly handle = new Handle("GPU", this);
  readonly gpuId = this.handle.id;
  readonly #run: Run | undefined;
  readonly #saveResults: (() => void) | undefined;
  /** Kept here too, so that they outlive a crash. */
  #results: Results = { findings: [], hasFailed: false, summary: "" };

  constructor(options: Options, run: Run | undefined) {
    this.isChecked = options.check;
    this.#run = options.check ? run : undefined;
    const capture = this.#run?.settings.captureFolder !== undefined;
    const { typeError } = this.engine.start(this.gpuId, { ...options, capture });
    if (typeError !== undefined) throw new TypeError(typeError);
    this.#saveResults = this.#run?.join(() => this.results());
  }

  hear({ output, projects }: Reply): void {
    if (output === undefined) return;
    print(output);
    for (const [name, text] of projects ?? []) this.#run?.writeProject(name, text);
    if (this.#saveResults) this.#saveResults();
    else if (this.isChecked) this.results();
  }

  results(): Results {
    this.#results = this.handle.call<Results>("results") ?? {
      findings: this.#results.findings,
      hasFailed: true,
      summary: "warpscope: the engine crashed, so not all was checked",
    };
    return this.#results;
  }
}
