// HTTP servers on the loopback address, and the user's browser.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Inbox } from "./inbox.ts";

/** Each is known by its port. Headers are one list of names and values in turn. */
export function serverServices() {
  const waiting = new Map<number, Inbox<ServerResponse>>();
  const beingAnswered = new Map<number, ServerResponse>();

  return {
    async listen(wantedPort: number): Promise<number> {
      const responses = new Inbox<ServerResponse>();
      const server = createServer((_, response) => responses.add(response));
      await once(server.listen(wantedPort, "127.0.0.1"), "listening");
      const { port } = server.address() as AddressInfo;
      waiting.set(port, responses);
      return port;
    },

    async nextRequest(port: number, wait: number) {
      const response = await waiting.get(port)!.take(wait);
      if (response === undefined) return undefined;
      beingAnswered.set(port, response);
      const { method, url, rawHeaders } = response.req;
      return { method, target: url, headers: rawHeaders };
    },

    respond(port: number, status: number, headers: string[], body: Uint8Array): void {
      beingAnswered.get(port)!.writeHead(status, [...headers, "Content-Length", `${body.length}`]).end(body);
    },
  };
}

/** None goes through a shell, to which an address's `&` would mean something. */
const OPENERS: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };

export async function openInBrowser(address: string): Promise<void> {
  const [program, ...args] = OPENERS[process.platform] ?? ["xdg-open"];
  const opener = spawn(program, [...args, address], { detached: true, stdio: "ignore" });
  await once(opener, "spawn");
}
