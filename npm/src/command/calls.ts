// Calls from a command's thread, which waits, to functions of the main thread, which may be asynchronous.

import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";

/** The caller's end. */
export interface Line {
  port: MessagePort;
  /** Its one element is 1 once the reply is on the port. */
  isAnswered: Int32Array;
}

type Functions = Record<string, (...args: never[]) => unknown>;

/** The same functions, with what each promises in place of the promise. */
type Blocking<F extends Functions> = { [Name in keyof F]: (...args: Parameters<F[Name]>) => Awaited<ReturnType<F[Name]>> };

interface Reply {
  value?: unknown;
  /** Not the error itself, whose clone would lack the code and the number. */
  thrown?: Pick<NodeJS.ErrnoException, "message" | "code" | "errno">;
}

export function answerCalls(functions: Functions): Line {
  const { port1: ownPort, port2: port } = new MessageChannel();
  const isAnswered = new Int32Array(new SharedArrayBuffer(4));
  ownPort.on("message", async ([name, args]: [string, never[]]) => {
    const reply: Reply = {};
    try {
      reply.value = await functions[name](...args);
    } catch (error) {
      const { message, code, errno } = error as NodeJS.ErrnoException;
      reply.thrown = { message, code, errno };
    }
    ownPort.postMessage(reply);
    Atomics.store(isAnswered, 0, 1);
    Atomics.notify(isAnswered, 0);
  });
  return { port, isAnswered };
}

export function caller<F extends Functions>({ port, isAnswered }: Line): Blocking<F> {
  function call(name: string, args: unknown[]): unknown {
    Atomics.store(isAnswered, 0, 0);
    // Bytes from the wasm are a view of its memory, all of which a message would copy.
    port.postMessage([name, args.map((argument) => (argument instanceof Uint8Array ? argument.slice() : argument))]);
    // The last call's notification may come late.
    while (Atomics.load(isAnswered, 0) === 0) Atomics.wait(isAnswered, 0, 0);
    const { value, thrown }: Reply = receiveMessageOnPort(port)!.message;
    if (thrown !== undefined) throw Object.assign(new Error(), thrown);
    return value;
  }
  return new Proxy({} as Blocking<F>, { get: (_, name: string) => (...args: unknown[]) => call(name, args) });
}
