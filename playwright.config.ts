import { defineConfig } from "@playwright/test";

import { SITE } from "./tests/browser/browser.ts";

export default defineConfig({
  testDir: "tests/browser",
  testMatch: ["*.spec.ts", "*.scratch.ts"],
  globalSetup: "./tests/browser/server.ts",
  forbidOnly: Boolean(process.env.CI),
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    baseURL: SITE,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
  },
});
