// The process's standard streams, on the main thread.

import { isatty } from "node:tty";
import { Inbox } from "./inbox.ts";

/** A command's standard streams. Descriptor 1 is its output, and 2 its errors. */
export interface Streams {
  /** The descriptors that are the process's own files or pipes, to which its thread can write by itself. */
  readonly direct: number[];
  write(descriptor: number, bytes: Uint8Array): Promise<void> | void;
  terminalColumns(descriptor: number): number | undefined;
  /** Empty at the end, and nothing if nothing came in that time. */
  nextInput(wait: number): Promise<Uint8Array | undefined>;
}

/** For a terminal that does not say. */
const USUAL_COLUMNS = 80;
/** So much is read ahead of the command, and no more. */
const MOST_CHUNKS = 16;

export class ProcessStreams implements Streams {
  /** A console of Windows needs Node's stream, for UTF-8 and colours. */
  readonly direct = [1, 2].filter((descriptor) => !isatty(descriptor));
  /** Made on first use, so that a command that reads nothing leaves the input to the next. */
  #input: Inbox<Uint8Array> | undefined;

  write(descriptor: number, bytes: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      streamOf(descriptor).write(bytes, (error) => (error ? reject(error) : resolve()));
    });
  }

  terminalColumns(descriptor: number): number | undefined {
    return isatty(descriptor) ? streamOf(descriptor).columns || USUAL_COLUMNS : undefined;
  }

  nextInput(wait: number): Promise<Uint8Array | undefined> {
    this.#input ??= readInput();
    if (this.#input.size < MOST_CHUNKS) process.stdin.resume();
    return this.#input.take(wait);
  }
}

function streamOf(descriptor: number): NodeJS.WriteStream {
  return descriptor === 1 ? process.stdout : process.stderr;
}

function readInput(): Inbox<Uint8Array> {
  const input = new Inbox<Uint8Array>();
  process.stdin.on("data", (chunk) => {
    input.add(chunk);
    if (input.size >= MOST_CHUNKS) process.stdin.pause();
  });
  for (const event of ["end", "error"]) process.stdin.on(event, () => input.add(new Uint8Array()));
  return input;
}
