// Further runs of the command, which the first talks to through their standard input and output.
// Each is a thread, so that none can outlive the process.

import type { Worker } from "node:worker_threads";
import { Inbox } from "./inbox.ts";
import type { Streams } from "./streams.ts";

type Start = (args: string[], streams: Streams, onEnd: (status: number) => void) => Worker;

interface ChildEvent {
  child: number;
  wrote?: Uint8Array;
  /** How. */
  ended?: string;
}

export function childServices(start: Start) {
  /** The events of each `Children` of cli/system. */
  const families: Inbox<ChildEvent>[] = [];
  const running = new Map<number, { thread: Worker; input: Inbox<Uint8Array> }>();
  let started = 0;

  return {
    newFamily: () => families.push(new Inbox()) - 1,

    startChild(family: number, subcommand: string): number {
      const child = ++started;
      const events = families[family];
      const input = new Inbox<Uint8Array>();
      const streams: Streams = {
        direct: [],
        write(descriptor, wrote) {
          if (descriptor === 1) events.add({ child, wrote });
        },
        terminalColumns: () => undefined,
        nextInput: (wait) => input.take(wait),
      };
      const thread = start([subcommand], streams, (status) => {
        running.delete(child);
        events.add({ child, ended: `exit status: ${status}` });
      });
      running.set(child, { thread, input });
      return child;
    },

    sendToChild(child: number, bytes: Uint8Array): void {
      // No bytes would read as the end.
      if (bytes.length > 0) running.get(child)?.input.add(bytes);
    },

    killChild(child: number): void {
      void running.get(child)?.thread.terminate();
    },

    nextChildEvent: (family: number, wait: number) => families[family].take(wait),
  };
}
