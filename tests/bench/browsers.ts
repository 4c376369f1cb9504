// Firefox against Chromium on WebGPU: an animation's rate, and the spread of a benchmark's samples.

import { SITE } from "../browser/browser.ts";
import { chromium, firefox } from "../browser/drivers.ts";
import { fromFile } from "../browser/harness.ts";
import { script } from "../browser/panel/helpers.ts";
import serve from "../browser/server.ts";
import { User } from "../browser/user.ts";

const RINGS = script(`Image picture = new Image(256, 256);
[Kernel(8, 8)] void Paint(uint2 pixel) => picture[pixel] = float4(sin(length(pixel) / 8 - Time), 0, 0, 1);
void Update() => Dispatch(Paint, picture.Size);`);

const stop = await serve();
for (const [name, start] of [["Chromium", chromium], ["Firefox", () => firefox(true)]] as const) {
  const user = new User(await start(), SITE);
  await user.opens(fromFile("tests/cases/script/group-sum.cs"));
  await user.presses("Benchmark");
  await user.presses("Measure on the GPU");
  await user.sees("dialog[open] tbody", "Verified");
  const spread = /±[\d.]+%/.exec(await user.text("dialog[open] tbody"));

  await user.opens(RINGS);
  await user.presses("Run");
  await user.sees(".frames", /Frame [2-9]\d\d/);
  const rate = /[\d.]+ fps/.exec(await user.text(".frames"));
  console.log(`${name.padEnd(10)} ${rate}   spread ${spread}   ${await user.text(".adapter")}`);
  await user.driver.close();
}
await stop();
