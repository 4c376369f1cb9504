// The page's side of the service worker.

import { loaded } from "./editor.ts";

const UPDATE_CHECK_MS = 60 * 60 * 1000;

export async function workOffline(onUpdate: () => void): Promise<void> {
  // After the page's own downloads, so that the worker finds them in the browser's cache.
  await loaded;
  const build = new URL(".", import.meta.url).pathname.split("/").at(-2)!;
  try {
    navigator.serviceWorker.addEventListener("controllerchange", async () => {
      if (!(await (await fetch("./")).text()).includes(build)) onUpdate();
    });
    const registration = await navigator.serviceWorker.register("service-worker.js");
    setInterval(() => registration.update().catch(() => {}), UPDATE_CHECK_MS);
  } catch {
    // Plain http and some private windows have no service workers. The page works there, online.
  }
}
