// The page's main jobs in Firefox, with WebGPU and without, and in WebKit.

import { expect, test } from "@playwright/test";

import { type Driver, firefox, webKit } from "./drivers.ts";
import { fromFile } from "./harness.ts";
import { script } from "./panel/helpers.ts";
import { hardForCompilers } from "./programs.ts";
import { User } from "./user.ts";

function testIn(title: string, start: () => Promise<Driver>, steps: (user: User) => Promise<void>): void {
  test(title, async ({ baseURL }) => {
    const driver = await start();
    try {
      await steps(new User(driver, baseURL!));
    } finally {
      await driver.close();
    }
  });
}

const RACE = script(`public int total;
[Kernel] void Add(int i) => total += i;
void Start() => Dispatch(Add, 8);`);

async function editsRunsChecksAndDebugs(user: User): Promise<void> {
  await user.opens(fromFile("shaders/templates/main.cs"));
  await user.driver.click("//*[contains(@class, 'view-lines')]");
  await user.driver.type("//mine");
  await user.presses("Run");
  await user.sees("[role=status]", "Finished on the simulator");
  await user.sees(".log", "The last is 3969");
  await user.sees("[data-saving=Done]", "saved");
  await user.opens();
  await user.sees(".view-lines", "//mine");

  await user.opens(RACE);
  await user.presses("Check");
  await user.sees(".dock.bottom", "data-race");
  await user.presses("Debug");
  await user.sees("body", /step \d+/i);
  const before = await user.text(".debug-bar");
  await user.presses("Step");
  await expect.poll(() => user.text(".debug-bar")).not.toBe(before);
}

testIn("in Firefox without WebGPU a script is edited, run, saved, checked and debugged", () => firefox(false), editsRunsChecksAndDebugs);

if (process.platform === "linux") {
  testIn("in WebKit a script is edited, run, saved, checked and debugged", webKit, editsRunsChecksAndDebugs);
}

const PULSE = script(`Image picture = new Image(2, 1);
[Kernel] void Paint(uint i) => picture[i, 0] = float4(1 - i, Frame > 30 ? 1 : 0, 0.2f, 1);
void Update() => Dispatch(Paint, 2);`);

testIn("in Firefox WebGPU sums, draws, animates, benchmarks and runs what its compiler gets wrong", () => firefox(true), async (user) => {
  await user.opens(script(`int[] data = new int[100000]; Reduce<int> sums = new();
    [Kernel] void Fill(int i) => data[i] = i % 10;
    void Start() { Dispatch(Fill, data.Length); Print(sums.Sum(data)); }`));
  await user.presses("GPU");
  await user.presses("Run");
  await user.sees("[role=status]", "Finished on the GPU");
  await user.sees(".log", "450000");

  await user.presses("Benchmark");
  await user.presses("Measure on the GPU");
  await user.sees("dialog[open] tbody", "Verified: equal to the simulator");
  await user.photographs("firefox-benchmark");

  await user.opens(PULSE);
  await user.presses("Run");
  await user.sees(".frames", "fps");
  await expect.poll(() => user.colorAt("canvas.on-gpu", 0.25, 0.5)).toEqual([255, 255, 51]);
  expect(await user.colorAt("canvas.on-gpu", 0.75, 0.5)).toEqual([0, 255, 51]);
  await user.photographs("firefox-animation");

  const { project, log } = hardForCompilers();
  await user.opens(project);
  await user.presses("Run");
  await user.sees("[role=status]", "Finished on the GPU");
  await user.driver.click("//*[@role = 'tab'][starts-with(normalize-space(), 'Log')]");
  await user.sees(".log", log);
});
