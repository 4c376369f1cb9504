// Serves the checkout on the loopback address, so that the site is at /dist/.

import { context } from "esbuild";

import { PORT } from "./browser.ts";

/** Returns the function that stops it. */
export default async function serve(): Promise<() => Promise<void>> {
  const server = await context({});
  await server.serve({ servedir: ".", host: "127.0.0.1", port: PORT });
  return () => server.dispose();
}
