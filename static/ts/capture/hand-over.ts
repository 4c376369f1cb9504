// How a capture gets from the application's window into a new tab of Warpscope: by postMessage, with no server.
// Both ends are here. The tab says that it is ready, the application sends the file, and the tab says that it has it.

const QUERY = "capture";
const READY = "warpscope: ready for a capture";
const TAKEN = "warpscope: capture taken";
/** For the site's first script, which is small. */
const PATIENCE_MS = 30_000;
const CLOSED_POLL_MS = 250;

const DOWNLOAD_INSTEAD = "Download the capture, and drop it on Warpscope.";

/** Why this window cannot open a capture in Warpscope, if that is known beforehand. */
export function whyNotOpenable(site: string | undefined): string | undefined {
  if (crossOriginIsolated) return `This page is cross-origin isolated, so it cannot talk to another tab. ${DOWNLOAD_INSTEAD}`;
  if (!site) return `No Warpscope site is known: set warpscopeCapture.site. Or: ${DOWNLOAD_INSTEAD}`;
  return undefined;
}

/** The application's end. */
export async function open(file: File, site: string | undefined): Promise<void> {
  const obstacle = whyNotOpenable(site);
  if (obstacle) throw new Error(obstacle);
  const address = new URL(site!, location.href);
  address.search = QUERY;
  address.hash = "";
  const tab = window.open(address, "_blank");
  if (!tab) throw new Error(`The browser blocked the new tab. Allow pop-ups for this page. Or: ${DOWNLOAD_INSTEAD}`);

  const over = new AbortController();
  await new Promise<void>((resolve, reject) => {
    const hear = (event: MessageEvent) => {
      if (event.source !== tab || event.origin !== address.origin) return;
      // The application's own listeners do not expect these.
      event.stopImmediatePropagation();
      if (event.data === READY) tab.postMessage(file, address.origin);
      else if (event.data === TAKEN) resolve();
    };
    addEventListener("message", hear, { capture: true, signal: over.signal });
    const deadline = Date.now() + PATIENCE_MS;
    const timer = setInterval(() => {
      // A tab that an opener policy has cut off looks closed.
      const cutOff = "The new tab was closed, or this page's Cross-Origin-Opener-Policy cut it off.";
      if (tab.closed) reject(new Error(`${cutOff} ${DOWNLOAD_INSTEAD}`));
      else if (Date.now() > deadline) reject(new Error(`No Warpscope answered at ${site}. ${DOWNLOAD_INSTEAD}`));
    }, CLOSED_POLL_MS);
    over.signal.addEventListener("abort", () => clearInterval(timer));
  }).finally(() => over.abort());
}

export function download(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  // The browser reads the address after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE_MS);
}

export interface Received {
  file: Blob;
  /** As the browser tells it, and not the sender. */
  origin: string;
}

/**
 * Warpscope's end. Undefined unless this tab was opened for a capture. It takes one file, from its opener alone, and
 * gives null if none comes.
 */
export function receive(): Promise<Received | null> | undefined {
  if (location.search !== `?${QUERY}` || parent !== window) return undefined;
  // A reload must not ask again.
  history.replaceState(null, "", location.pathname);
  const sender: Window | null = window.opener;
  window.opener = null;
  if (!sender) return Promise.resolve(null);

  const over = new AbortController();
  return new Promise<Received | null>((resolve) => {
    const hear = ({ source, origin, data }: MessageEvent) => {
      if (source !== sender || !(data instanceof Blob)) return;
      sender.postMessage(TAKEN, "*");
      resolve({ file: data, origin });
    };
    addEventListener("message", hear, { signal: over.signal });
    setTimeout(() => resolve(null), PATIENCE_MS);
    // The opener's origin is not known yet, and these two messages tell it nothing of the user's.
    sender.postMessage(READY, "*");
  }).finally(() => over.abort());
}
