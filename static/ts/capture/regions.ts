// Parts of buffers and textures, and a map from such parts to values.

export type Resource = GPUBuffer | GPUTexture;

/** Bytes of a buffer, or images of one level of a texture. An image's number is `level * depthOrArrayLayers + layer`. */
export interface Region {
  resource: Resource;
  start: number;
  end: number;
}

export const isBuffer = (resource: Resource): resource is GPUBuffer => resource instanceof GPUBuffer;

export const roundDown = (value: number, step: number) => Math.floor(value / step) * step;
export const roundUp = (value: number, step: number) => Math.ceil(value / step) * step;

/** In whole words, and within the buffer, so that it can always be copied. */
export function bufferRegion(buffer: GPUBuffer, offset = 0, size = buffer.size - offset): Region {
  const end = Math.min(roundUp(offset + size, 4), roundDown(buffer.size, 4));
  return { resource: buffer, start: Math.min(roundDown(offset, 4), end), end };
}

/** Width, height, and the depth or the layers. */
export function levelSize(texture: GPUTexture, level: number): [number, number, number] {
  const shrunk = (side: number) => Math.max(1, side >> level);
  const depth = texture.dimension === "3d" ? shrunk(texture.depthOrArrayLayers) : texture.depthOrArrayLayers;
  return [shrunk(texture.width), shrunk(texture.height), depth];
}

/** Within the texture, so that it can always be copied. The slices of a 3D texture count as layers. */
export function textureRegion(texture: GPUTexture, level: number, layer = 0, layers = Infinity): Region {
  const available = level < texture.mipLevelCount ? levelSize(texture, level)[2] : 0;
  const image = (index: number) => level * texture.depthOrArrayLayers + Math.min(index, available);
  return { resource: texture, start: image(layer), end: image(layer + layers) };
}

/** The box of texels that a texture's region is. */
export function boxOf({ start, end }: Region, texture: GPUTexture) {
  const level = Math.floor(start / texture.depthOrArrayLayers);
  const [width, height] = levelSize(texture, level);
  return { level, origin: [0, 0, start % texture.depthOrArrayLayers], extent: [width, height, end - start] };
}

export function wholeOf(resource: Resource): Region[] {
  if (isBuffer(resource)) return [bufferRegion(resource)];
  return Array.from({ length: resource.mipLevelCount }, (_, level) => textureRegion(resource, level));
}

export const lengthOf = (regions: Region[]) => regions.reduce((sum, { start, end }) => sum + end - start, 0);

export interface Piece<Value> extends Region {
  value: Value;
}

export class RegionMap<Value> {
  /** Each resource's are in order, and apart. */
  private readonly pieces = new Map<Resource, Piece<Value>[]>();

  set(region: Region, value: Value): void {
    this.replace(region, [{ ...region, value }]);
  }

  delete(region: Region): void {
    if (this.pieces.has(region.resource)) this.replace(region, []);
  }

  all(): Piece<Value>[] {
    return [...this.pieces.values()].flat();
  }

  /** The parts of a region that have a value. */
  within(region: Region): Piece<Value>[] {
    const pieces = this.pieces.get(region.resource) ?? [];
    const clipped = (piece: Piece<Value>) => ({
      ...piece,
      start: Math.max(piece.start, region.start),
      end: Math.min(piece.end, region.end),
    });
    return pieces.slice(...overlapping(pieces, region)).map(clipped);
  }

  /** The parts of a region that have none. */
  gaps(region: Region): Region[] {
    const gaps: Region[] = [];
    let start = region.start;
    for (const piece of this.within(region)) {
      gaps.push({ resource: region.resource, start, end: piece.start });
      start = piece.end;
    }
    gaps.push({ resource: region.resource, start, end: region.end });
    return gaps.filter((gap) => gap.start < gap.end);
  }

  private replace(region: Region, inner: Piece<Value>[]): void {
    if (region.start >= region.end) return;
    const pieces = this.pieces.get(region.resource) ?? [];
    const [first, afterLast] = overlapping(pieces, region);
    if (first < afterLast) {
      if (pieces[first].start < region.start) inner.unshift({ ...pieces[first], end: region.start });
      if (pieces[afterLast - 1].end > region.end) inner.push({ ...pieces[afterLast - 1], start: region.end });
    }
    pieces.splice(first, afterLast - first, ...inner);
    this.pieces.set(region.resource, pieces);
  }
}

/** The range of indices of the pieces that share something with a region. */
function overlapping(pieces: Region[], { start, end }: Region): [number, number] {
  if (start >= end) return [0, 0];
  return [countLeading(pieces, (piece) => piece.end <= start), countLeading(pieces, (piece) => piece.start < end)];
}

/** By bisection, for a test that holds of the first items and of no others. */
function countLeading<T>(items: T[], holds: (item: T) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
