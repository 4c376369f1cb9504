// capture.js: records an application's compute work on its GPU, as a Warpscope project. See docs/applications.md.

import { Button } from "./button.ts";
import { download, open } from "./hand-over.ts";
import * as session from "./session.ts";
import { serveWindows } from "./workers.ts";

/** Defined in the site's copy of the script, and not in the package's. */
declare const IS_ON_SITE: boolean | undefined;

/** A script that is imported has no `currentScript`, and one that is not has no `import.meta`. A stack names both. */
function siteThatServedThis(): string | undefined {
  if (typeof IS_ON_SITE === "undefined") return undefined;
  return /(https?:\/\/\S*?\/)capture\.js\b/.exec(new Error().stack ?? "")?.[1];
}

function offer(): typeof warpscopeCapture {
  const hasWebGpu = session.install();
  let site = siteThatServedThis();
  const button = hasWebGpu && "document" in globalThis ? new Button(() => site) : undefined;
  if (hasWebGpu && "WorkerGlobalScope" in globalThis) serveWindows();
  return {
    start: (options) => session.start(options),
    stop: session.stop,
    open: ({ file }) => open(file, site),
    download: ({ file }) => download(file),
    get site() {
      return site;
    },
    set site(address) {
      site = address;
    },
    get button() {
      return button?.isShown ?? false;
    },
    set button(isWanted) {
      if (button) button.isShown = isWanted;
    },
  };
}

// An application may load it twice, as from a tag and from a library.
globalThis.warpscopeCapture ??= offer();
