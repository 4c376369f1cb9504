// Textures, query sets, shader modules, pipelines, and the objects that have only a label.

import * as descriptors from "./descriptors.ts";
import { GPUObjectBase, handleOf, type Handle } from "./handle.ts";
import { nextTurn } from "./host.ts";
import { INTERNAL } from "./idl.ts";
import { GPUCompilationInfo, GPUCompilationMessage } from "./values.ts";

export class GPUTextureView extends GPUObjectBase {}
export class GPUSampler extends GPUObjectBase {}
export class GPUBindGroupLayout extends GPUObjectBase {}
export class GPUBindGroup extends GPUObjectBase {}
export class GPUPipelineLayout extends GPUObjectBase {}
export class GPUCommandBuffer extends GPUObjectBase {}
export class GPURenderBundle extends GPUObjectBase {}

type TextureDescriptor = ReturnType<typeof descriptors.texture>;

/** Near enough for the collector. */
const BYTES_A_TEXEL = 4;

export class GPUTexture extends GPUObjectBase {
  readonly #descriptor: TextureDescriptor;

  constructor(handle: Handle, descriptor: TextureDescriptor) {
    super(handle, descriptor?.label);
    this.#descriptor = descriptor;
    handle.weigh(this.width * this.height * this.depthOrArrayLayers * BYTES_A_TEXEL);
  }

  createView(descriptor: unknown = {}): GPUTextureView {
    const given = descriptors.view(descriptor, "descriptor");
    return new GPUTextureView(handleOf(this).create("GPUTextureView", "createView", given), given.label);
  }

  destroy(): void {
    handleOf(this).weigh(0);
    handleOf(this).call("destroy");
  }

  get width(): number {
    return this.#descriptor.size.width;
  }

  get height(): number {
    return this.#descriptor.size.height;
  }

  get depthOrArrayLayers(): number {
    return this.#descriptor.size.depthOrArrayLayers;
  }

  get mipLevelCount(): number {
    return this.#descriptor.mipLevelCount;
  }

  get sampleCount(): number {
    return this.#descriptor.sampleCount;
  }

  get dimension(): string {
    return this.#descriptor.dimension;
  }

  get format(): string {
    return this.#descriptor.format;
  }

  get usage(): number {
    return this.#descriptor.usage;
  }

  /** Only a device in compatibility mode has one. */
  get textureBindingViewDimension(): undefined {
    return undefined;
  }
}

type QuerySetDescriptor = ReturnType<typeof descriptors.querySet>;

export class GPUQuerySet extends GPUObjectBase {
  readonly #descriptor: QuerySetDescriptor;

  constructor(handle: Handle, descriptor: QuerySetDescriptor) {
    super(handle, descriptor?.label);
    this.#descriptor = descriptor;
  }

  destroy(): void {
    handleOf(this).call("destroy");
  }

  get type(): string {
    return this.#descriptor.type;
  }

  get count(): number {
    return this.#descriptor.count;
  }
}

/** As the engine gives it. `span` is an offset and a length. */
export interface Message {
  message: string;
  type: string;
  span: [number, number] | null;
}

/** WGSL's. */
const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;

function compilationMessage({ message, type, span }: Message, code: string): object {
  const [offset, length] = span ?? [0, 0];
  const linesBefore = code.slice(0, offset).split(LINE_BREAK);
  const lineNum = span ? linesBefore.length : 0;
  const linePos = span ? linesBefore.at(-1)!.length + 1 : 0;
  return new GPUCompilationMessage(INTERNAL, { message, type, lineNum, linePos, offset, length });
}

export class GPUShaderModule extends GPUObjectBase {
  readonly #messages: readonly object[];

  constructor(handle: Handle, descriptor: { label: string; code: string }, messages: Message[]) {
    super(handle, descriptor?.label);
    this.#messages = Object.freeze(messages.map((message) => compilationMessage(message, descriptor.code)));
  }

  async getCompilationInfo(): Promise<object> {
    await nextTurn();
    return new GPUCompilationInfo(INTERNAL, { messages: this.#messages });
  }
}

class GPUPipelineBase extends GPUObjectBase {
  getBindGroupLayout(index: unknown): GPUBindGroupLayout {
    if (arguments.length === 0) throw new TypeError("index is required");
    // This one index wraps, where all others must be in range.
    const given = { index: (index as number) >>> 0 };
    return new GPUBindGroupLayout(handleOf(this).create("GPUBindGroupLayout", "getBindGroupLayout", given), "");
  }
}

export class GPUComputePipeline extends GPUPipelineBase {}
export class GPURenderPipeline extends GPUPipelineBase {}
