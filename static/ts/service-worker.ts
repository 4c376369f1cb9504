// Keeps the site for use offline. Pages come from the network while it answers, so a reload gets the newest
// build; a build's other files never change, so they come from the cache.

declare const BUILD: string;
declare const FILES: string[];

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const scope = self as unknown as {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

// One origin may hold several copies of the site.
const PREFIX = `warpscope ${scope.registration.scope} `;
const NETWORK_PATIENCE_MS = 4000;

async function install(): Promise<void> {
  const cache = await caches.open(PREFIX + BUILD);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: file.startsWith(BUILD) ? "default" : "reload" })));
  await scope.skipWaiting();
}

async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== PREFIX + BUILD);
  // The build before stays, for the tabs that still run it.
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await scope.clients.claim();
}

async function respond(request: Request): Promise<Response> {
  const { origin, pathname } = new URL(request.url);
  const address = origin + pathname.replace(/\/$/, "/index.html");
  if (/\/assets-[0-9a-f]+\//.test(pathname)) return (await caches.match(address)) ?? fetch(request);
  const cache = await caches.open(PREFIX + BUILD);
  const kept = await cache.match(address);
  if (!kept) {
    const response = await fetch(request);
    if (response.ok && request.destination === "image") await cache.put(address, response.clone());
    return response;
  }
  const patience = new Promise<undefined>((resolve) => setTimeout(resolve, NETWORK_PATIENCE_MS));
  const fresh = await Promise.race([fetch(address, { cache: "no-cache" }).catch(() => undefined), patience]);
  const chosen = fresh?.ok ? fresh : kept;
  // Some hosts redirect index.html to its folder, and browsers refuse a redirected response for a page.
  return new Response(chosen.body, chosen);
}

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(activate()));
scope.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  if (method === "GET" && url.startsWith(scope.registration.scope)) event.respondWith(respond(event.request));
});

export {};
