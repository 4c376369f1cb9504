// Gives buffers and textures the COPY_SRC usage that a snapshot needs, and hides that from the application.

import { after, around, changed, unobserved } from "./intercept.ts";
import { isBuffer, type Resource } from "./regions.ts";

/** What the application asked for, where it got more. */
const askedUsage = new WeakMap<Resource | GPUCanvasContext, number>();
const destroyed = new WeakSet<Resource>();

const bindableBuffer = () => GPUBufferUsage.STORAGE | GPUBufferUsage.UNIFORM | GPUBufferUsage.INDIRECT;
const bindableTexture = () => GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING;

/** Whether a dispatch could use it. */
export function isBindable(resource: Resource): boolean {
  return (resource.usage & (isBuffer(resource) ? bindableBuffer() : bindableTexture())) !== 0;
}

export function isStorage(resource: Resource): boolean {
  return (resource.usage & (isBuffer(resource) ? GPUBufferUsage.STORAGE : GPUTextureUsage.STORAGE_BINDING)) !== 0;
}

/** Of one texel. Undefined for a texture that WebGPU cannot copy out, or that a launch cannot hold. */
export function texelBytes({ format, sampleCount }: GPUTexture): number | undefined {
  if (sampleCount > 1) return undefined;
  if (/^(rgb10a2|rg11b10|rgb9e5|depth32float$)/.test(format)) return 4;
  if (format === "depth16unorm") return 2;
  const plain = /^(r|rg|rgba|bgra)(8|16|32)[a-z]/.exec(format);
  return plain ? (plain[1].length * Number(plain[2])) / 8 : undefined;
}

/** Whether a copy out of it would be valid now. */
export function isReadable(resource: Resource): boolean {
  if (destroyed.has(resource)) return false;
  if (isBuffer(resource) ? resource.mapState !== "unmapped" : texelBytes(resource) === undefined) return false;
  const source = isBuffer(resource) ? GPUBufferUsage.COPY_SRC : GPUTextureUsage.COPY_SRC;
  return askedUsage.has(resource) || (resource.usage & source) !== 0;
}

/** The source for a copy of the application's. One that it made without COPY_SRC must still be refused. */
export function asAsked<T extends Resource>(device: GPUDevice, resource: T): T {
  if (!askedUsage.has(resource)) return resource;
  const { label, usage } = resource;
  const standIn = (like: Resource) => {
    if (isBuffer(like)) return device.createBuffer({ label, usage, size: like.size });
    const { width, height, depthOrArrayLayers, dimension, format, mipLevelCount } = like;
    return device.createTexture({ label, usage, size: [width, height, depthOrArrayLayers], dimension, format, mipLevelCount });
  };
  return unobserved(() => standIn(resource)) as T;
}

export function install(): void {
  const { MAP_READ, MAP_WRITE, COPY_SRC } = GPUBufferUsage;
  addSource("createBuffer", COPY_SRC, ({ usage }) => (usage & bindableBuffer()) !== 0 && !(usage & (MAP_READ | MAP_WRITE)));
  addSource("createTexture", GPUTextureUsage.COPY_SRC, ({ usage, sampleCount = 1 }) => {
    return (usage & bindableTexture()) !== 0 && sampleCount === 1;
  });
  for (const { prototype } of [GPUBuffer, GPUTexture]) {
    showAskedUsage(prototype);
    after(prototype, "destroy", (resource) => destroyed.add(resource));
  }
  if ("GPUCanvasContext" in globalThis) installForCanvases();
}

function addSource(method: string, source: number, isWanted: (asked: { usage: number; sampleCount?: number }) => boolean) {
  around(GPUDevice.prototype, method, (_, args, call) => {
    const [descriptor] = args;
    if (!descriptor || descriptor.usage & source || !isWanted(descriptor)) return call(args);
    const resource = call([changed(descriptor, { usage: descriptor.usage | source })]);
    askedUsage.set(resource, Number(descriptor.usage));
    return resource;
  });
}

function showAskedUsage(prototype: Resource): void {
  const property = Object.getOwnPropertyDescriptor(prototype, "usage")!;
  Object.defineProperty(prototype, "usage", {
    ...property,
    get(this: Resource) {
      return askedUsage.get(this) ?? property.get!.call(this);
    },
  });
}

/** A dispatch may write straight into a canvas. */
function installForCanvases(): void {
  const { prototype } = GPUCanvasContext;
  around(prototype, "configure", (context, args, call) => {
    const usage = args[0]?.usage;
    const needsSource = usage & bindableTexture() && !(usage & GPUTextureUsage.COPY_SRC);
    call(needsSource ? [changed(args[0], { usage: usage | GPUTextureUsage.COPY_SRC })] : args);
    if (needsSource) askedUsage.set(context, Number(usage));
    else askedUsage.delete(context);
  });
  after(prototype, "getConfiguration", (context, _, configuration) => {
    if (configuration && askedUsage.has(context)) configuration.usage = askedUsage.get(context);
  });
  after(prototype, "getCurrentTexture", (context, _, texture) => {
    const usage = askedUsage.get(context);
    if (usage !== undefined) askedUsage.set(texture, usage);
  });
}
