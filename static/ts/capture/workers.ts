// Lets a window's button capture in the workers that have loaded the script too. They talk on a channel of their own,
// since the application does not expect messages on its.

import { NothingCaptured } from "./project.ts";
import * as session from "./session.ts";

type Request = { kind: "start"; options: WarpscopeCaptureOptions } | { kind: "stop" };

export type Report =
  | { kind: "progress"; dispatches: number }
  | { kind: "captured"; capture: WarpscopeCapture }
  | { kind: "failed"; message: string };

type Message = Request | Report | { kind: "loaded" };

function connect(hear: (message: Message) => void): (message: Message) => void {
  const channel = new BroadcastChannel("warpscope.capture");
  channel.addEventListener("message", ({ data }) => hear(data));
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel has no target origin
  return (message) => channel.postMessage(message);
}

/** Carries out a button's requests in this window or worker. It never ends a capture that the application began. */
function recorder(report: (report: Report) => void): (request: Request) => void {
  let isRecording = false;
  const record = async (options: WarpscopeCaptureOptions) => {
    const onProgress = (dispatches: number) => report({ kind: "progress", dispatches });
    isRecording = true;
    try {
      report({ kind: "captured", capture: await session.start(options, onProgress) });
    } catch (error) {
      // Most windows and workers have no work of their own to capture.
      const sawNoWork = error instanceof NothingCaptured && error.notes.length === 0;
      if (!sawNoWork) report({ kind: "failed", message: (error as Error).message });
    }
    isRecording = false;
  };
  return (request) => {
    if (request.kind === "stop" && isRecording) session.stop();
    if (request.kind === "start" && !isRecording) void record(request.options);
  };
}

export function serveWindows(): void {
  const send = connect((message) => {
    if (message.kind === "start" || message.kind === "stop") obey(message);
  });
  const obey = recorder(send);
  send({ kind: "loaded" });
}

/** For a window: gives a function that sends a request to its own recorder and to the workers'. */
export function recorders(hear: (report: Report) => void): (request: Request) => void {
  let last: Request = { kind: "stop" };
  const obey = recorder(hear);
  const send = connect((message) => {
    if (message.kind === "loaded" && last.kind === "start") send(last);
    if (message.kind === "progress" || message.kind === "captured" || message.kind === "failed") hear(message);
  });
  return (request) => {
    last = request;
    obey(request);
    send(request);
  };
}
