// `GPU`, `GPUAdapter`, and what describes an adapter or a device.

import * as descriptors from "./descriptors.ts";
import { GPUDevice } from "./device.ts";
import { FEATURE_NAMES, LIMIT_NAMES } from "./enums.ts";
import { Handle } from "./handle.ts";
import { INTERNAL, forbidConstruction, operationError } from "./idl.ts";
import type { Options } from "./options.ts";
import type { Run } from "./run.ts";
import { Simulator } from "./simulator.ts";
import {
  GPUAdapterInfo, GPUSupportedFeatures, GPUSupportedLimits, WGSLLanguageFeatures, type Capabilities,
} from "./values.ts";

/** A method that gives the findings as JSON. A test in Jest's sandbox may have another copy of this module. */
export const FINDINGS = Symbol.for("warpscope.findings");

export class GPU {
  readonly #options: Options;
  readonly #run: Run | undefined;
  /** The first is started on first use, so that registering costs nothing, and another after each crash. */
  readonly #simulators: Simulator[] = [];
  #languageFeatures: WGSLLanguageFeatures | undefined;

  constructor(key: symbol, options: Options, run: Run | undefined) {
    forbidConstruction(key);
    this.#options = options;
    this.#run = run;
    // Only the engine knows the kinds. Were a wrong one left to `requestAdapter`, a library would fall back to its CPU.
    if (options.allow.length > 0 || options.deny.length > 0) this.#simulator();
  }

  async requestAdapter(options: unknown = {}): Promise<GPUAdapter | null> {
    const { featureLevel } = descriptors.adapterOptions(options, "options");
    if (featureLevel !== "core" && featureLevel !== "compatibility") return null;
    const simulator = this.#simulator();
    const capabilities = simulator.handle.call<Capabilities>("capabilities");
    if (capabilities === undefined) return null;
    return new GPUAdapter(INTERNAL, simulator, capabilities, this.#options.subgroupSize);
  }

  getPreferredCanvasFormat(): string {
    return "bgra8unorm";
  }

  get wgslLanguageFeatures(): WGSLLanguageFeatures {
    this.#languageFeatures ??= new WGSLLanguageFeatures(
      INTERNAL,
      this.#simulator().handle.call<string[]>("languageFeatures") ?? [],
    );
    return this.#languageFeatures;
  }

  [FINDINGS](): string | undefined {
    if (!this.#options.check) return undefined;
    return JSON.stringify(this.#simulators.flatMap((simulator) => simulator.results().findings));
  }

  #simulator(): Simulator {
    const last = this.#simulators.at(-1);
    if (last !== undefined && last.engine.crash === undefined) return last;
    const started = new Simulator(this.#options, this.#run);
    this.#simulators.push(started);
    return started;
  }
}

export class GPUAdapter {
  readonly #simulator: Simulator;
  readonly #features: GPUSupportedFeatures;
  readonly #limits: GPUSupportedLimits;
  readonly #info: GPUAdapterInfo;
  #isConsumed = false;

  constructor(key: symbol, simulator: Simulator, { features, limits }: Capabilities, subgroupSize: number) {
    forbidConstruction(key);
    this.#simulator = simulator;
    this.#features = supportedFeatures(features);
    this.#limits = new GPUSupportedLimits(INTERNAL, limits);
    this.#info = new GPUAdapterInfo(INTERNAL, {
      vendor: "warpscope",
      architecture: "simulator",
      device: "",
      description: "Warpscope's simulator, which runs on the CPU",
      subgroupMinSize: subgroupSize,
      subgroupMaxSize: subgroupSize,
      isFallbackAdapter: true,
    });
  }

  get features(): GPUSupportedFeatures {
    return this.#features;
  }

  get limits(): GPUSupportedLimits {
    return this.#limits;
  }

  get info(): GPUAdapterInfo {
    return this.#info;
  }

  async requestDevice(descriptor: unknown = {}): Promise<GPUDevice> {
    const { label, requiredFeatures, requiredLimits, defaultQueue } = descriptors.device(descriptor, "descriptor");
    const missing = requiredFeatures.find((feature) => !this.#features.has(feature));
    if (missing !== undefined) throw new TypeError(`the adapter lacks the feature "${missing}"`);
    if (this.#isConsumed) throw operationError("an adapter gives one device; request another adapter");
    for (const [name, value] of requiredLimits) {
      if (value !== undefined) this.#checkLimit(name, value);
    }
    this.#isConsumed = true;

    const open = (created: Handle) => {
      const request = { label, features: requiredFeatures, limits: Object.fromEntries(requiredLimits) };
      const capabilities = this.#simulator.handle.call<Capabilities>("requestDevice", request, { created });
      if (capabilities === undefined) throw operationError(`${this.#simulator.engine.crash}`);
      const limits = new GPUSupportedLimits(INTERNAL, capabilities.limits);
      return { features: supportedFeatures(capabilities.features), limits, adapterInfo: this.#info };
    };
    return new GPUDevice(INTERNAL, this.#simulator, open, label, defaultQueue.label);
  }

  #checkLimit(name: string, value: number): void {
    if (!LIMIT_NAMES.includes(name)) throw operationError(`WebGPU has no limit "${name}"`);
    const best = this.#limits[name];
    const isAlignment = name.startsWith("min");
    if (isAlignment ? value < best : value > best) {
      throw operationError(`${name} is required to be ${value}, and the adapter's is ${best}`);
    }
    if (isAlignment && (value >= 2 ** 32 || (value & (value - 1)) !== 0)) {
      throw operationError(`${name} is required to be ${value}, which is not a power of two below 2^32`);
    }
  }
}

/** wgpu has a few features of its own, which a browser does not show. */
function supportedFeatures(names: string[]): GPUSupportedFeatures {
  return new GPUSupportedFeatures(INTERNAL, FEATURE_NAMES.filter((name) => names.includes(name)));
}
