// `GPUDevice`: making objects, errors and loss.

import { GPUBuffer, MappedBuffers } from "./buffer.ts";
import * as descriptors from "./descriptors.ts";
import { GPUCommandEncoder } from "./encoder.ts";
import type { Engine, ErrorReply, Reply } from "./engine.ts";
import { errorFilter } from "./enums.ts";
import { GPUPipelineError, GPUUncapturedErrorEvent, makeError, type GPUError } from "./errors.ts";
import { Handle, type Owner } from "./handle.ts";
import { nextTurn } from "./host.ts";
import { INTERNAL, forbidConstruction, operationError, string } from "./idl.ts";
import {
  GPUBindGroup, GPUBindGroupLayout, GPUComputePipeline, GPUPipelineLayout, GPUQuerySet, GPURenderPipeline, GPUSampler,
  GPUShaderModule, GPUTexture, type Message,
} from "./objects.ts";
import { callerPlace } from "./place.ts";
import { GPUQueue } from "./queue.ts";
import * as render from "./render-descriptors.ts";
import { GPURenderBundleEncoder } from "./render.ts";
import type { Simulator } from "./simulator.ts";
import { GPUDeviceLostInfo, type GPUAdapterInfo, type GPUSupportedFeatures, type GPUSupportedLimits } from "./values.ts";

const UNCAPTURED = "uncapturederror";
/** One mistake in a loop would otherwise flood the terminal. */
const MOST_PRINTED_ERRORS = 100;

interface Description {
  features: GPUSupportedFeatures;
  limits: GPUSupportedLimits;
  adapterInfo: GPUAdapterInfo;
}

/** What a device's objects share. */
class DeviceState implements Owner {
  readonly engine: Engine;
  readonly gpuId: number;
  readonly isChecked: boolean;
  isLost = false;
  readonly lost: Promise<GPUDeviceLostInfo>;
  #resolveLost!: (info: GPUDeviceLostInfo) => void;
  readonly #simulator: Simulator;
  readonly #onError: (error: GPUError, place: string | undefined) => void;

  constructor(simulator: Simulator, onError: (error: GPUError, place: string | undefined) => void) {
    this.engine = simulator.engine;
    this.gpuId = simulator.gpuId;
    this.isChecked = simulator.isChecked;
    this.#simulator = simulator;
    this.#onError = onError;
    this.lost = new Promise((resolve) => (this.#resolveLost = resolve));
    resolveAtCrash(this.engine, this.#resolveLost);
  }

  hear(reply: Reply): void {
    this.#simulator.hear(reply);
    if (reply.lost !== undefined) this.lose("unknown", reply.lost);
    if (this.isLost) return;
    for (const error of reply.errors ?? []) this.#onError(makeError(error), callerPlace());
  }

  lose(reason: "unknown" | "destroyed", message: string): void {
    this.isLost = true;
    void nextTurn().then(() => this.#resolveLost(new GPUDeviceLostInfo(INTERNAL, { reason, message })));
  }
}

/** A function of its own, so that the engine keeps only `resolve` alive, and not the device. */
function resolveAtCrash(engine: Engine, resolve: (info: GPUDeviceLostInfo) => void): void {
  void engine.crashed.then((message) => resolve(new GPUDeviceLostInfo(INTERNAL, { reason: "unknown", message })));
}

type Listener = EventListenerOrEventListenerObject | null;

export class GPUDevice extends EventTarget {
  readonly #state: DeviceState;
  readonly #handle: Handle;
  readonly #description: Description;
  readonly #queue: GPUQueue;
  readonly #mappedBuffers = new MappedBuffers();
  #label: string;
  #errorHandler: ((event: Event) => unknown) | null = null;
  /** An `EventTarget` does not tell whether anybody listens. */
  readonly #errorListeners = new Map<Listener, { once: boolean }>();
  #printedErrors = 0;

  /** `open` makes the engine's device. */
  constructor(
    key: symbol,
    simulator: Simulator,
    open: (device: Handle) => Description,
    label: string,
    queueLabel: string,
  ) {
    forbidConstruction(key);
    super();
    this.#state = new DeviceState(simulator, (error, place) => void this.#announce(error, place));
    this.#handle = new Handle("GPUDevice", this.#state);
    this.#description = open(this.#handle);
    this.#queue = new GPUQueue(this.#handle.create("GPUQueue", "getQueue"), queueLabel, this.#handle);
    this.#label = label;
    super.addEventListener(UNCAPTURED, (event) => this.#errorHandler?.call(this, event));
  }

  get label(): string {
    return this.#label;
  }

  set label(label: unknown) {
    this.#label = string(label, "label");
  }

  get features(): GPUSupportedFeatures {
    return this.#description.features;
  }

  get limits(): GPUSupportedLimits {
    return this.#description.limits;
  }

  get adapterInfo(): GPUAdapterInfo {
    return this.#description.adapterInfo;
  }

  get queue(): GPUQueue {
    return this.#queue;
  }

  get lost(): Promise<GPUDeviceLostInfo> {
    return this.#state.lost;
  }

  destroy(): void {
    this.#mappedBuffers.unmapAll();
    this.#state.lose("destroyed", "the device was destroyed");
    this.#handle.call("destroy");
  }

  createBuffer(descriptor: unknown): GPUBuffer {
    const given = descriptors.bufferDescriptor(descriptor, "descriptor");
    if (given.mappedAtCreation && given.size % 4 !== 0) {
      throw new RangeError(`a buffer that is mapped at creation has ${given.size} bytes, which is not a multiple of 4`);
    }
    return new GPUBuffer(this.#handle.create("GPUBuffer", "createBuffer", given), given, this.#mappedBuffers);
  }

  createTexture(descriptor: unknown): GPUTexture {
    const given = descriptors.texture(descriptor, "descriptor");
    return new GPUTexture(this.#handle.create("GPUTexture", "createTexture", given), given);
  }

  createSampler(descriptor: unknown = {}): GPUSampler {
    const given = descriptors.sampler(descriptor, "descriptor");
    return new GPUSampler(this.#handle.create("GPUSampler", "createSampler", given), given.label);
  }

  importExternalTexture(): never {
    throw new TypeError("descriptor.source must be a video, and Node has none");
  }

  createQuerySet(descriptor: unknown): GPUQuerySet {
    const given = descriptors.querySet(descriptor, "descriptor");
    return new GPUQuerySet(this.#handle.create("GPUQuerySet", "createQuerySet", given), given);
  }

  createBindGroupLayout(descriptor: unknown): GPUBindGroupLayout {
    const given = descriptors.bindGroupLayout(descriptor, "descriptor");
    return new GPUBindGroupLayout(this.#handle.create("GPUBindGroupLayout", "createBindGroupLayout", given), given.label);
  }

  createPipelineLayout(descriptor: unknown): GPUPipelineLayout {
    const given = descriptors.pipelineLayout(descriptor, "descriptor");
    return new GPUPipelineLayout(this.#handle.create("GPUPipelineLayout", "createPipelineLayout", given), given.label);
  }

  createBindGroup(descriptor: unknown): GPUBindGroup {
    const given = descriptors.bindGroup(descriptor, "descriptor");
    return new GPUBindGroup(this.#handle.create("GPUBindGroup", "createBindGroup", given), given.label);
  }

  createShaderModule(descriptor: unknown): GPUShaderModule {
    const given = descriptors.shaderModule(descriptor, "descriptor");
    const created = new Handle("GPUShaderModule", this.#state);
    const messages = this.#handle.call<Message[]>("createShaderModule", given, { created });
    return new GPUShaderModule(created, given, messages ?? []);
  }

  createComputePipeline(descriptor: unknown): GPUComputePipeline {
    const given = descriptors.computePipeline(descriptor, "descriptor");
    const created = this.#handle.create("GPUComputePipeline", "createComputePipeline", given);
    return new GPUComputePipeline(created, given.label);
  }

  createRenderPipeline(descriptor: unknown): GPURenderPipeline {
    const given = render.renderPipeline(descriptor, "descriptor");
    return new GPURenderPipeline(this.#handle.create("GPURenderPipeline", "createRenderPipeline", given), given.label);
  }

  async createComputePipelineAsync(descriptor: unknown): Promise<GPUComputePipeline> {
    const given = descriptors.computePipeline(descriptor, "descriptor");
    const created = await this.#createOrReject("GPUComputePipeline", "createComputePipelineAsync", given);
    return new GPUComputePipeline(created, given.label);
  }

  async createRenderPipelineAsync(descriptor: unknown): Promise<GPURenderPipeline> {
    const given = render.renderPipeline(descriptor, "descriptor");
    const created = await this.#createOrReject("GPURenderPipeline", "createRenderPipelineAsync", given);
    return new GPURenderPipeline(created, given.label);
  }

  async #createOrReject(type: string, method: string, given: object): Promise<Handle> {
    const created = new Handle(type, this.#state);
    const error = this.#handle.call<ErrorReply>(method, given, { created });
    await nextTurn();
    if (!error || this.#state.isLost) return created;
    throw new GPUPipelineError(error.message, { reason: error.type === "validation" ? "validation" : "internal" });
  }

  createCommandEncoder(descriptor: unknown = {}): GPUCommandEncoder {
    const given = descriptors.labelled(descriptor, "descriptor");
    const created = this.#handle.create("GPUCommandEncoder", "createCommandEncoder", given);
    return new GPUCommandEncoder(created, given.label, this.#handle);
  }

  createRenderBundleEncoder(descriptor: unknown): GPURenderBundleEncoder {
    const given = render.bundleEncoder(descriptor, "descriptor");
    const created = this.#handle.create("GPURenderBundleEncoder", "createRenderBundleEncoder", given);
    return new GPURenderBundleEncoder(created, given.label);
  }

  pushErrorScope(filter: unknown): void {
    this.#handle.call("pushErrorScope", { filter: errorFilter(filter, "filter") });
  }

  async popErrorScope(): Promise<GPUError | null> {
    const scope = this.#handle.call<ErrorReply | "none">("popErrorScope");
    const wasLost = this.#state.isLost;
    await nextTurn();
    if (wasLost || !scope) return null;
    if (scope === "none") throw operationError("there is no error scope to pop");
    return makeError(scope);
  }

  get onuncapturederror(): unknown {
    return this.#errorHandler;
  }

  set onuncapturederror(handler: unknown) {
    this.#errorHandler = typeof handler === "function" ? (handler as (event: Event) => unknown) : null;
  }

  override addEventListener(type: string, listener: Listener, options?: AddEventListenerOptions | boolean): void {
    super.addEventListener(type, listener, options);
    if (type !== UNCAPTURED) return;
    const { once = false, signal } = typeof options === "object" ? (options ?? {}) : {};
    this.#errorListeners.set(listener, { once });
    signal?.addEventListener("abort", () => this.#errorListeners.delete(listener));
  }

  override removeEventListener(type: string, listener: Listener, options?: EventListenerOptions | boolean): void {
    super.removeEventListener(type, listener, options);
    if (type === UNCAPTURED) this.#errorListeners.delete(listener);
  }

  async #announce(error: GPUError, place: string | undefined): Promise<void> {
    await nextTurn();
    if (this.#errorHandler === null && this.#errorListeners.size === 0) return this.#print(error, place);
    for (const [listener, { once }] of this.#errorListeners) {
      if (once) this.#errorListeners.delete(listener);
    }
    this.dispatchEvent(new GPUUncapturedErrorEvent(UNCAPTURED, { error, cancelable: true }));
  }

  #print(error: GPUError, place: string | undefined): void {
    this.#printedErrors++;
    if (this.#printedErrors > MOST_PRINTED_ERRORS) return;
    console.warn(`Uncaptured ${error.constructor.name}: ${error.message}${place ? `\n    at ${place}` : ""}`);
    if (this.#printedErrors === MOST_PRINTED_ERRORS) console.warn("No more of this device's errors are printed.");
  }
}
