// Small applications that make a recorder's life hard. Each gives back all that it can observe, so that a run under
// the capture script can be held against one without.

export interface Stage {
  device: GPUDevice;
  /** Where the capture begins. */
  begin(): void;
  /** A second device. */
  another(): Promise<GPUDevice>;
}

export type Scene = (stage: Stage) => Promise<unknown>;

const ADD = `
  override STEP = 1u;
  /* @group(0) @binding(1) var<storage, read_write> decoy: u32; /* nested */ */
  @group(0) @binding(0) var<storage> source: array<u32>;
  @group(0) @binding(1) var<storage, read_write> sums: array<u32>;
  @compute @workgroup_size(4) fn add(@builtin(global_invocation_id) id: vec3u) { sums[id.x] += source[id.x] * STEP; }`;

const STORAGE_ONLY = () => GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
const READABLE = () => STORAGE_ONLY() | GPUBufferUsage.COPY_SRC;

function buffer(device: GPUDevice, label: string, words: number[], usage = READABLE()): GPUBuffer {
  const made = device.createBuffer({ label, size: words.length * 4, usage, mappedAtCreation: true });
  new Uint32Array(made.getMappedRange()).set(words);
  made.unmap();
  return made;
}

function pipeline(device: GPUDevice, code = ADD, label = "add"): GPUComputePipeline {
  return device.createComputePipeline({ label, layout: "auto", compute: { module: device.createShaderModule({ code }) } });
}

function bind(device: GPUDevice, to: GPUPipelineBase, ...resources: GPUBindingResource[]): GPUBindGroup {
  const entries = resources.map((given, binding) => ({ binding, resource: given instanceof GPUBuffer ? { buffer: given } : given }));
  return device.createBindGroup({ layout: to.getBindGroupLayout(0), entries });
}

function encode(device: GPUDevice, ...parts: ((encoder: GPUCommandEncoder) => void)[]): GPUCommandBuffer {
  const encoder = device.createCommandEncoder();
  for (const part of parts) part(encoder);
  return encoder.finish();
}

function dispatches(kernel: GPUComputePipeline, group: GPUBindGroup, times = 1, descriptor?: GPUComputePassDescriptor) {
  return (encoder: GPUCommandEncoder) => {
    const pass = encoder.beginComputePass(descriptor);
    pass.setPipeline(kernel);
    pass.setBindGroup(0, group);
    for (let time = 0; time < times; time++) pass.dispatchWorkgroups(1);
    pass.end();
  };
}

async function read(device: GPUDevice, source: GPUBuffer, offset = 0, size = 16): Promise<number[]> {
  const target = device.createBuffer({ label: "readback", size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  device.queue.submit([encode(device, (encoder) => encoder.copyBufferToBuffer(source, offset, target, 0, size))]);
  await target.mapAsync(GPUMapMode.READ);
  return Array.from(new Uint32Array(target.getMappedRange()));
}

function adder(device: GPUDevice) {
  const kernel = pipeline(device);
  const source = buffer(device, "source", [1, 2, 3, 4], STORAGE_ONLY());
  const sums = buffer(device, "sums", [10, 20, 30, 40]);
  const group = bind(device, kernel, source, sums);
  return { kernel, source, sums, group, add: (times = 1) => dispatches(kernel, group, times) };
}

/** A render pass fills a texture and stores to a buffer, and a dispatch then reads both. */
function painter(device: GPUDevice) {
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var<storage, read_write> marks: array<u32>;
      @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4u {
        marks[u32(at.x)] = 100;
        return vec4u(u32(at.x) + 5);
      }`,
  });
  const draw = device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment: { module, targets: [{ format: "r32uint" }] } });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
  const picture = device.createTexture({ label: "picture", size: [4, 1], format: "r32uint", usage });
  const marks = buffer(device, "marks", [0, 0, 0, 0]);
  const sums = buffer(device, "sums", [0, 0, 0, 0]);
  const kernel = pipeline(
    device,
    `@group(0) @binding(0) var picture: texture_2d<u32>;
     @group(0) @binding(1) var<storage> marks: array<u32>;
     @group(0) @binding(2) var<storage, read_write> sums: array<u32>;
     @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
       sums[i] += textureLoad(picture, vec2(i, 0), 0).r + marks[i];
     }`,
  );
  const paint = (encoder: GPUCommandEncoder) => {
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view: picture.createView(), loadOp: "clear", storeOp: "store" }] });
    pass.setPipeline(draw);
    pass.setBindGroup(0, bind(device, draw, marks));
    pass.draw(3);
    pass.end();
  };
  return { picture, sums, paint, gather: dispatches(kernel, bind(device, kernel, picture.createView(), marks, sums)) };
}

export const scenes = {
  async onePass({ device, begin }) {
    const { source, sums, group, kernel } = adder(device);
    const querySet = device.createQuerySet({ type: "timestamp", count: 2 });
    const times = device.createBuffer({ size: 16, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
    begin();
    const commands = encode(device, (encoder) => {
      encoder.pushDebugGroup("frame");
      const pass = encoder.beginComputePass({ label: "sums", timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } });
      pass.setPipeline(kernel);
      pass.setBindGroup(0, group);
      pass.pushDebugGroup("twice");
      pass.dispatchWorkgroups(1);
      pass.dispatchWorkgroups(1);
      pass.popDebugGroup();
      pass.dispatchWorkgroups(1);
      pass.end();
      encoder.popDebugGroup();
      encoder.resolveQuerySet(querySet, 0, 2, times, 0);
    });
    device.queue.submit([commands]);
    const [start, end] = new BigUint64Array(Uint32Array.from(await read(device, times)).buffer);
    return [await read(device, sums), source.usage, start > 0n && end >= start];
  },

  // WebGPU takes any iterable, although its types ask for arrays.
  async iterators({ device, begin }) {
    const { kernel, source, sums } = adder(device);
    const entries = [source, sums].map((bound, binding) => ({ binding, resource: { buffer: bound } })).values();
    const group = device.createBindGroup({ layout: kernel.getBindGroupLayout(0), entries: entries as never });
    begin();
    device.queue.submit([encode(device, dispatches(kernel, group))].values() as never);
    return read(device, sums);
  },

  async pooled({ device, begin }) {
    const { source, sums, add } = adder(device);
    begin();
    for (const first of [5, 6, 5]) {
      device.queue.writeBuffer(source, 4, Uint32Array.of(0, first, first), 1);
      device.queue.submit([encode(device, (encoder) => encoder.clearBuffer(sums), add())]);
    }
    const seen = read(device, sums);
    source.destroy();
    sums.destroy();
    return seen;
  },

  async encodedBefore({ device, begin }) {
    const { sums, add } = adder(device);
    const commands = encode(device, add(2));
    begin();
    device.queue.submit([commands]);
    return read(device, sums);
  },

  async hugeArena({ device, begin }) {
    const far = 48 << 20;
    const arena = device.createBuffer({ label: "arena", size: 64 << 20, usage: READABLE() });
    const source = buffer(device, "", [1, 2, 3, 4]);
    const entry = (binding: number, type: GPUBufferBindingType) => ({
      binding,
      visibility: GPUShaderStage.COMPUTE,
      buffer: { type, hasDynamicOffset: binding > 0 },
    });
    const layout = device.createBindGroupLayout({ entries: [entry(7, "read-only-storage"), entry(1, "storage"), entry(0, "read-only-storage")] });
    const kernel = await device.createComputePipelineAsync({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ code: ADD }), entryPoint: "add", constants: { STEP: 3 } },
    });
    const resources = { 0: { buffer: source }, 1: { buffer: arena, offset: 256, size: 16 }, 7: { buffer: source, size: 16 } };
    const group = device.createBindGroup({ layout, entries: Object.entries(resources).map(([at, resource]) => ({ binding: Number(at), resource })) });
    const counts = buffer(device, "counts", [0, 1, 1, 1], GPUBufferUsage.INDIRECT);
    device.queue.writeBuffer(arena, far + 256, Uint32Array.of(7, 7, 7, 7));
    begin();
    const commands = encode(device, (encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(kernel);
      pass.setBindGroup(0, group, [0, 0]);
      pass.dispatchWorkgroups(1);
      pass.setBindGroup(0, group, Uint32Array.of(9, far, 0), 1, 2);
      pass.dispatchWorkgroupsIndirect(counts, 4);
      pass.end();
    });
    device.queue.submit([commands]);
    return [await read(device, arena, 256), await read(device, arena, far + 256)];
  },

  async renderedInOneEncoder({ device, begin }) {
    const { picture, sums, paint, gather } = painter(device);
    begin();
    device.queue.submit([encode(device, gather, paint, gather)]);
    return [await read(device, sums), picture.usage];
  },

  async renderedInOneSubmit({ device, begin }) {
    const { sums, paint, gather } = painter(device);
    begin();
    device.queue.submit([encode(device, gather), encode(device, paint), encode(device, gather)]);
    return read(device, sums);
  },

  async renderedBefore({ device, begin }) {
    const { sums, paint, gather } = painter(device);
    const commands = encode(device, gather, paint, gather);
    begin();
    device.queue.submit([commands]);
    return read(device, sums);
  },

  async textures({ device, begin }) {
    const { TEXTURE_BINDING, STORAGE_BINDING, COPY_DST, COPY_SRC } = GPUTextureUsage;
    const usage = TEXTURE_BINDING | STORAGE_BINDING | COPY_DST | COPY_SRC;
    const pyramid = device.createTexture({ label: "pyramid", size: [2, 2, 2], format: "rgba8unorm", mipLevelCount: 2, usage });
    const kernel = pipeline(
      device,
      `@group(0) @binding(0) var fine: texture_2d<f32>;
       @group(0) @binding(1) var coarse: texture_storage_2d<rgba8unorm, write>;
       @group(0) @binding(2) var blend: sampler;
       @compute @workgroup_size(1) fn main() { textureStore(coarse, vec2(0), textureSampleLevel(fine, blend, vec2(0.5), 0)); }`,
    );
    const view = (baseMipLevel: number) => pyramid.createView({ dimension: "2d", baseArrayLayer: 1, baseMipLevel, mipLevelCount: 1 });
    const group = bind(device, kernel, view(0), view(1), device.createSampler({ magFilter: "linear", minFilter: "linear" }));
    const texels = buffer(device, "texels", [0, 0, 0, 0]);
    begin();
    device.queue.writeTexture({ texture: pyramid, origin: { z: 1 } }, Uint32Array.of(0, 40, 80, 120), { bytesPerRow: 8 }, [2, 2]);
    const copy = (encoder: GPUCommandEncoder) =>
      encoder.copyTextureToBuffer({ texture: pyramid, mipLevel: 1, origin: [0, 0, 1] }, { buffer: texels, offset: 4 }, { width: 1 });
    device.queue.submit([encode(device, dispatches(kernel, group), copy)]);
    return read(device, texels);
  },

  async mistakes({ device, begin }) {
    const { source, sums, add } = adder(device);
    const doomed = adder(device);
    begin();
    const errors = [];
    const withoutCopySource = () => encode(device, add(2), (encoder) => encoder.copyBufferToBuffer(source, 0, sums, 0, 16));
    const withDestroyedBuffer = () => {
      const commands = encode(device, doomed.add(2));
      doomed.sums.destroy();
      return commands;
    };
    for (const commands of [withoutCopySource, withDestroyedBuffer, () => encode(device, add())]) {
      device.pushErrorScope("validation");
      device.queue.submit([commands()]);
      errors.push((await device.popErrorScope())?.message.split("\n")[0]);
    }
    return [errors, await read(device, sums)];
  },

  async twoDevices({ device, begin, another }) {
    const second = await another();
    const [mine, theirs] = [adder(device), adder(second)];
    begin();
    device.queue.submit([encode(device, mine.add())]);
    second.queue.submit([encode(second, theirs.add(2))]);
    second.destroy();
    return [await read(device, mine.sums), (await second.lost).reason];
  },

  async tooMuchData({ device, begin }) {
    const { kernel, sums, add } = adder(device);
    const large = () => bind(device, kernel, device.createBuffer({ size: 100 << 20, usage: STORAGE_ONLY() }), sums);
    const groups = [large(), large(), large()];
    begin();
    device.queue.submit([encode(device, add(), ...groups.map((group) => dispatches(kernel, group)), add())]);
    return read(device, sums);
  },
} satisfies Record<string, Scene>;

export interface Outcome {
  seen: unknown;
  /** Those that no scope of the scene's own caught. */
  errors: string[];
  /** The project's text, where the capture script is loaded. */
  project?: string;
}

export async function play(gpu: GPU, name: keyof typeof scenes): Promise<Outcome> {
  const another = async () => (await gpu.requestAdapter())!.requestDevice({ requiredFeatures: ["timestamp-query"] });
  const device = await another();
  let capture: Promise<WarpscopeCapture> | undefined;
  device.pushErrorScope("validation");
  const seen = await scenes[name]({ device, another, begin: () => (capture = globalThis.warpscopeCapture?.start()) });
  globalThis.warpscopeCapture?.stop();
  const project = await (await capture)?.file.text();
  const error = await device.popErrorScope();
  device.destroy();
  return { seen, errors: error ? [error.message] : [], project };
}
