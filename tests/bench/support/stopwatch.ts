// Times the page's own questions to its workers, from the question to the reply, without reading either.

import type { Page } from "@playwright/test";

declare global {
  /** The milliseconds of each answered question, by its name in `protocol`. */
  var questionTimes: Record<string, number[]>;
}

/** Runs in the page, before its scripts. The messages are described in app/worker/src/main.rs. */
function watchWorkers(): void {
  globalThis.questionTimes = {};
  globalThis.Worker = class extends Worker {
    private asked = new Map<number, { name: string; start: number }>();

    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      // Added before the page's listener, so the page's work on a reply is not counted.
      this.addEventListener("message", ({ data: [kind, id] }) => {
        const question = this.asked.get(id);
        if (kind === "reply" && question) (questionTimes[question.name] ??= []).push(performance.now() - question.start);
      });
    }

    override postMessage(message: unknown, transfer?: Transferable[] | StructuredSerializeOptions): void {
      if (Array.isArray(message) && message[0] === "ask") {
        const [, id, path] = message as [string, number, string];
        this.asked.set(id, { name: path.split("::").at(-1)!, start: performance.now() });
      }
      super.postMessage(message, transfer as Transferable[]);
    }
  };
}

/** Call it before the page is opened. */
export async function installStopwatch(page: Page): Promise<void> {
  await page.addInitScript(watchWorkers);
}

/** The milliseconds, in all, of the next answer to each of these questions once `cause` has begun. */
export async function timeQuestions(page: Page, questions: string[], cause: () => Promise<unknown>): Promise<number> {
  await page.evaluate(() => (globalThis.questionTimes = {}));
  await cause();
  await page.waitForFunction((names) => names.every((name) => questionTimes[name]), questions, { polling: 100, timeout: 0 });
  return page.evaluate((names) => names.reduce((total, name) => total + questionTimes[name][0], 0), questions);
}
