// Buffers: mapping, writes and copies.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  COPY_DST, COPY_SRC, MAP_READ, MAP_WRITE, STORAGE, assertAccepted, assertRefused, bufferOf, device, newDevice, notOnDawn,
  read, submit,
} from "./gpu.ts";

const OPERATION = { name: "OperationError" };
const ABORT = { name: "AbortError" };

test("a buffer goes through its states, and its ranges are detached", async () => {
  const buffer = bufferOf([1, 2, 3, 4], MAP_READ);
  assert.deepEqual([buffer.size, buffer.usage, buffer.mapState], [16, MAP_READ, "unmapped"]);
  const mapped = buffer.mapAsync(GPUMapMode.READ, 8);
  assert.equal(buffer.mapState, "pending");
  assert.throws(() => buffer.getMappedRange(8), OPERATION);
  await mapped;
  assert.equal(buffer.mapState, "mapped");
  const range = buffer.getMappedRange(8);
  assert.deepEqual([...new Uint32Array(range)], [3, 4]);
  buffer.unmap();
  assert.deepEqual([range.byteLength, buffer.mapState], [0, "unmapped"]);
});

test("a range is aligned, within the mapping, and apart from the others", () => {
  const buffer = device.createBuffer({ size: 64, usage: STORAGE, mappedAtCreation: true });
  buffer.getMappedRange(32, 8);
  buffer.getMappedRange(8, 8);
  for (const [offset, size] of [[4, 4], [0, 2], [56, 16], [0, 12], [8, 4], [24, 24], [0, undefined]]) {
    assert.throws(() => buffer.getMappedRange(offset, size), OPERATION, `${offset}, ${size}`);
  }
  assert.equal(buffer.getMappedRange(16, 16).byteLength, 16);
  assert.equal(buffer.getMappedRange(64).byteLength, 0);
});

test("a mapping for writing shows the contents, and keeps what is not written", async () => {
  const buffer = bufferOf([1, 2, 3, 4], MAP_WRITE | COPY_SRC);
  await buffer.mapAsync(GPUMapMode.WRITE);
  new Uint32Array(buffer.getMappedRange(8, 8))[1] += 10;
  buffer.unmap();
  assert.deepEqual(await read(buffer), [1, 2, 3, 14]);
});

test("a write to a mapping for reading is discarded", notOnDawn("keeps it"), async () => {
  const buffer = bufferOf([5], MAP_READ);
  for (let round = 0; round < 2; round++) {
    await buffer.mapAsync(GPUMapMode.READ);
    assert.equal(new Uint32Array(buffer.getMappedRange())[0]++, 5);
    buffer.unmap();
  }
});

test("a map that is refused rejects, and one that is overtaken aborts", async () => {
  const buffer = bufferOf([1, 2], MAP_READ);
  for (const wrong of [[GPUMapMode.WRITE], [3], [GPUMapMode.READ, 4], [GPUMapMode.READ, 0, 16]]) {
    await assertRefused(() => assert.rejects(buffer.mapAsync(...wrong), OPERATION));
  }
  const first = assert.rejects(buffer.mapAsync(GPUMapMode.READ), ABORT);
  buffer.unmap();
  const second = buffer.mapAsync(GPUMapMode.READ);
  await Promise.all([first, second]);
  await assertRefused(() => assert.rejects(buffer.mapAsync(GPUMapMode.READ), OPERATION));
  assert.equal(buffer.mapState, "mapped");
  buffer.destroy();
  await assertRefused(() => assert.rejects(buffer.mapAsync(GPUMapMode.READ), OPERATION));
});

test("onSubmittedWorkDone comes after the maps before it", async () => {
  const buffer = bufferOf([1], MAP_READ);
  void buffer.mapAsync(GPUMapMode.READ);
  await device.queue.onSubmittedWorkDone();
  assert.equal(buffer.mapState, "mapped");
});

test("unmap and destroy reject a waiting map at once", async () => {
  for (const end of ["unmap", "destroy"] as const) {
    const buffer = bufferOf([1], MAP_READ);
    const mapped = buffer.mapAsync(GPUMapMode.READ);
    const laterTurn = new Promise((resolve) => process.nextTick(resolve));
    buffer[end]();
    await assert.rejects(Promise.race([mapped, laterTurn]), ABORT);
  }
});

test("an invalid buffer can still be mapped at creation", async () => {
  await assertRefused(() => {
    const buffer = device.createBuffer({ size: 8, usage: MAP_READ | STORAGE, mappedAtCreation: true });
    new Uint32Array(buffer.getMappedRange()).fill(1);
    buffer.unmap();
  });
  assert.throws(() => device.createBuffer({ size: 6, usage: STORAGE, mappedAtCreation: true }), RangeError);
});

test("writeBuffer counts in the data's elements", async () => {
  const buffer = bufferOf([0, 0, 0, 0, 0], COPY_DST | COPY_SRC);
  const words = new Uint32Array([1, 2, 3, 4]);
  device.queue.writeBuffer(buffer, 0, words, 3);
  device.queue.writeBuffer(buffer, 4, words.buffer, 4, 4);
  device.queue.writeBuffer(buffer, 8, words.subarray(1), 1, 1);
  device.queue.writeBuffer(buffer, 12, new Uint8Array(words.buffer, 0, 8));
  assert.deepEqual(await read(buffer), [4, 2, 3, 1, 2]);
  assert.throws(() => device.queue.writeBuffer(buffer, 0, words, 5), OPERATION);
  assert.throws(() => device.queue.writeBuffer(buffer, 0, words, 2, 3), OPERATION);
  assert.throws(() => device.queue.writeBuffer(buffer, 0, new Uint8Array(3)), OPERATION);
  assert.throws(() => device.queue.writeBuffer(buffer, 0, [1]), TypeError);
  await assertRefused(() => device.queue.writeBuffer(buffer, 8, words));
  await assertRefused(() => device.queue.writeBuffer(buffer, 2, words));
});

test("a copy has two forms, and a clear has a range", async () => {
  const from = bufferOf([1, 2, 3, 4]);
  const to = bufferOf([9, 9, 9, 9], COPY_DST | COPY_SRC);
  await assertAccepted(() =>
    submit((encoder) => {
      encoder.copyBufferToBuffer(from, to);
      encoder.copyBufferToBuffer(from, 12, to, 0);
      encoder.clearBuffer(to, 8, 4);
    }),
  );
  assert.deepEqual(await read(to), [4, 2, 0, 4]);
  await assertRefused(() => submit((encoder) => encoder.copyBufferToBuffer(to, from)));
  await assertRefused(() => submit((encoder) => encoder.copyBufferToBuffer(from, 4, to, 4, 16)));
});

test("a buffer that is mapped, destroyed or another device's cannot be used", async () => {
  const mapped = device.createBuffer({ size: 4, usage: COPY_DST, mappedAtCreation: true });
  const destroyed = bufferOf([1], COPY_DST);
  destroyed.destroy();
  const foreign = bufferOf([1], COPY_DST, await newDevice());
  for (const buffer of [mapped, destroyed, foreign]) {
    await assertRefused(() => submit((encoder) => encoder.clearBuffer(buffer)));
    await assertRefused(() => device.queue.writeBuffer(buffer, 0, new Uint32Array(1)));
  }
});
