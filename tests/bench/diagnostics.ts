// How long a script's diagnostics take in the browser, at two sizes: from the question to the engine's reply.

import { chromium, type Page } from "@playwright/test";

import { launchOptions, SITE } from "../browser/browser.ts";
import { expect, fragment, ready, setEditorText } from "../browser/harness.ts";
import serve from "../browser/server.ts";
import { installStopwatch, timeQuestions } from "./support/stopwatch.ts";

const ROUNDS = 15;

/** Nineteen lines, with a struct, a method for both sides, a kernel and a button. */
const plainPart = (k: number) => `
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

/** As many lines, with classes, a list, a virtual call and a lambda in a kernel, and LINQ. */
const partWithObjects = (k: number) => `
    abstract class Force${k} { public abstract float On(float x); }
    class Spring${k}(float stiffness) : Force${k} { public override float On(float x) => -stiffness * x; }
    class Drag${k} : Force${k} { public float Share = 0.1f; public override float On(float x) => Share * x; }
    List<Force${k}> forces${k} = [new Spring${k}(2), new Drag${k}()];
    float[] places${k} = new float[64];
    static float Twice${k}(Func<float, float> step, float x) => step(step(x));
    [Kernel] void Step${k}(int i)
    {
        foreach (var force in forces${k})
        {
            places${k}[i] += Twice${k}(x => force.On(x) + 1, places${k}[i]);
        }
    }
    public void Run${k}()
    {
        Dispatch(Step${k}, places${k}.Length);
        float total = forces${k}.Where(force => force is Drag${k}).Sum(force => force.On(places${k}[0]));
        Print($"part ${k}: {total:F2}");
    }`;

interface Script {
  part: (k: number) => string;
  /** It may hold an error. */
  firstLine: string;
  /** The smaller of its two sizes. The other is ten times that. */
  lines: number;
}

const SCRIPTS: Record<string, Script> = {
  sound: { part: plainPart, firstLine: "", lines: 2000 },
  "with an error": { part: plainPart, firstLine: "int wrong = missing;", lines: 2000 },
  // A larger one would have more types than a program may.
  "with objects": { part: partWithObjects, firstLine: "", lines: 200 },
};

/** The best time for a script of so many lines. */
async function analyse(page: Page, lines: number, { part, firstLine }: Script): Promise<number> {
  const parts = Array.from({ length: lines / 19 }, (_, k) => part(k)).join("");
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Each round's text differs, so that no cache answers.
    const text = `class Large : Script { int edit = ${round}; ${firstLine} ${parts} }`;
    // `Refit` comes first and compiles; `Analyze` finds that work done.
    times.push(await timeQuestions(page, ["Refit", "Analyze"], () => setEditorText(page, text)));
    // The page has further questions about the text, which would hold up the next round's.
    await page.waitForTimeout(times[round] + 200);
  }
  await expect(page.locator(".squiggly-error")).toHaveCount(firstLine ? 1 : 0);
  return Math.min(...times);
}

const stopServing = await serve();
const browser = await chromium.launch(launchOptions(false));
try {
  const page = await browser.newPage({ serviceWorkers: "block" });
  await installStopwatch(page);
  await page.goto(SITE + fragment({ files: { "large.cs": "class Large : Script {}" } }));
  await ready(page);
  for (const [name, script] of Object.entries(SCRIPTS)) {
    const small = await analyse(page, script.lines, script);
    const large = await analyse(page, 10 * script.lines, script);
    const ratio = (large / small).toFixed(1);
    console.log(`${name}: ${script.lines} lines ${small.toFixed(1)} ms, ten times as many ${large.toFixed(1)} ms, ratio ${ratio}`);
  }
} finally {
  await browser.close();
  await stopServing();
}
