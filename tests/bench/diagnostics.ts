// How long a script's diagnostics take in the browser, at two sizes: from the question to the engine's reply.

import { deepStrictEqual } from "node:assert";

import { chromium } from "@playwright/test";

import { bareEngine, project } from "../browser/bare-engine.ts";
import { launchOptions } from "../browser/browser.ts";
import serve from "../browser/server.ts";

const ROUNDS = 15;

/** Nineteen lines, with a struct, a method for both sides, a kernel and a button. */
const part = (k: number) => `
    struct Body${k} { public float3 at, speed; public float Energy => 0.5f * dot(speed, speed); }
    [Range(0, 10)] public float gain${k} = 2;
    Body${k}[] bodies${k} = new Body${k}[64];
    float Pull${k}(float3 a, float3 b) => gain${k} / (lengthsq(a - b) + 0.01f);
    [Kernel] void Step${k}(uint i)
    {
        var body = bodies${k}[i];
        for (int j = 0; j < bodies${k}.Length; j++)
        {
            if (j != i) body.speed += (bodies${k}[j].at - body.at) * Pull${k}(body.at, bodies${k}[j].at);
        }
        bodies${k}[i].speed = clamp(body.speed, -1, 1);
    }
    public void Run${k}()
    {
        Dispatch(Step${k}, bodies${k}.Length);
        float total = Pull${k}(0, 1) + bodies${k}[0].Energy;
        Print($"part ${k}: {total:F2}");
    }`;

const stopServing = await serve();
const browser = await chromium.launch(launchOptions(false));
try {
  const ask = await bareEngine(await browser.newPage());
  const analyse = async (text: string, errors: number): Promise<number> => {
    const { reply, ms } = await ask("Analyze", project("large.cs", text));
    deepStrictEqual(reply.number(), errors, "the number of findings");
    return ms;
  };

  for (const [name, line, errors] of [["sound", "", 0], ["with an error", "int wrong = missing;", 1]] as const) {
    const best = [];
    for (const lines of [2000, 20_000]) {
      const parts = Array.from({ length: lines / 19 }, (_, k) => part(k)).join("");
      const times = [];
      // Each round's text differs, so that no cache answers.
      for (let round = 0; round < ROUNDS; round++) {
        times.push(await analyse(`class Large : Script { int edit = ${round}; ${line} ${parts} }`, errors));
      }
      best.push(Math.min(...times));
    }
    const [small, large] = best.map((it) => it.toFixed(1));
    console.log(`${name}: 2,000 lines ${small} ms, 20,000 lines ${large} ms, ratio ${(best[1] / best[0]).toFixed(1)}`);
  }
} finally {
  await browser.close();
  await stopServing();
}
