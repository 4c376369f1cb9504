// The button in the corner of the application's window. It lives in a shadow root, and is made without markup or inline
// styles, which the application's content security policy may forbid.

import { download, open, whyNotOpenable } from "./hand-over.ts";
import { recorders, type Report } from "./workers.ts";

const USUAL_SUBMITS = 20;
const IDLE_MS = 2000;
/** Holds the number of submits while the page reloads. */
const AFTER_RELOAD = "warpscope.capture";

const STYLE = `
  :host { all: initial !important; position: fixed !important; inset: auto 8px 8px auto !important; z-index: 2147483647 !important; }
  section { display: flex; flex-wrap: wrap; justify-content: end; align-items: center; gap: 6px; max-width: min(420px, 90vw);
    padding: 6px; border: 1px solid #566074; border-radius: 8px; background: #1c212b; color: #eef1f6; color-scheme: dark;
    font: 13px/1.4 system-ui, sans-serif; direction: ltr; }
  div, p:empty { display: contents; }
  p { flex: 1 0 100%; box-sizing: border-box; max-height: 40vh; margin: 0; padding: 0 4px; overflow: auto; white-space: pre-line; }
  button, input { padding: 3px 8px; border: 1px solid #7d889e; border-radius: 5px; background: #2b3240; color: inherit; font: inherit; }
  button { cursor: pointer; }
  button.first { border-color: #2f66d0; background: #2f66d0; color: white; }
  input { width: 4em; margin-left: 6px; }
  :focus-visible { outline: 2px solid #9cc0ff; outline-offset: 1px; }`;

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (text: string, onclick: () => void, ariaLabel: string | null = null) =>
  element("button", { type: "button", onclick, ariaLabel }, text);

const count = (dispatches: number) => `${dispatches} ${dispatches === 1 ? "dispatch" : "dispatches"}`;

function size(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export class Button {
  private readonly host = document.createElement("warpscope-capture");
  private readonly root = this.host.attachShadow({ mode: "open" });
  private readonly message = element("p", { ariaLive: "polite" });
  private readonly controls = element("div", {});
  private readonly submits = element("input", { type: "number", min: "1", value: String(USUAL_SUBMITS) });
  private readonly ask = recorders((report) => this.hear(report));
  /** "stopped" is before any dispatch was captured, and may yet be told why. */
  private state: "resting" | "waiting" | "recording" | "stopped" = "resting";
  private isWanted = true;

  constructor(private readonly site: () => string | undefined) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.root.adoptedStyleSheets = [sheet];
    this.root.append(element("section", { ariaLabel: "Warpscope" }, this.message, this.controls));
    // A press here is not one on the application.
    for (const type of ["click", "keydown", "keyup", "mousedown", "mouseup", "pointerdown", "pointerup", "wheel"]) {
      this.root.addEventListener(type, (event) => event.stopPropagation());
    }
    this.rest("");
    this.goOnAfterReload();
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", () => this.place());
    else this.place();
  }

  get isShown(): boolean {
    return this.isWanted;
  }

  set isShown(isWanted: boolean) {
    this.isWanted = isWanted;
    this.place();
  }

  /** Beside the body, whose children the application may count or replace. */
  private place(): void {
    if (!this.isWanted) this.host.remove();
    else if (document.readyState !== "loading") document.documentElement.append(this.host);
  }

  private show(message: string, first: HTMLButtonElement, ...others: HTMLElement[]): void {
    const hadFocus = this.root.activeElement !== null;
    first.className = "first";
    this.message.textContent = message;
    this.controls.replaceChildren(first, ...others);
    if (hadFocus) first.focus();
  }

  private rest(message: string): void {
    this.state = "resting";
    this.show(message, this.captureButton(), button("…", () => this.showOptions(), "Capture options"));
  }

  private captureButton(): HTMLButtonElement {
    return Object.assign(button("Capture", () => this.start()), { title: "Record the next WebGPU compute work for Warpscope" });
  }

  private showOptions(): void {
    this.show(
      `A capture ends after this many submits with a dispatch, or after ${IDLE_MS / 1000} seconds without one.`,
      this.captureButton(),
      element("label", {}, "Submits", this.submits),
      button("Reload and capture", () => this.reload()),
      button("×", () => this.rest(""), "Close"),
    );
  }

  private start(): void {
    this.state = "waiting";
    this.show("Waiting for a dispatch…", button("Stop", () => this.stop()));
    this.ask({ kind: "start", options: { submits: Math.max(1, Number(this.submits.value) || USUAL_SUBMITS), idle: IDLE_MS } });
  }

  private stop(): void {
    this.ask({ kind: "stop" });
    if (this.state === "recording") {
      this.message.textContent = "Reading the results from the GPU…";
      return;
    }
    this.rest("No dispatch was seen. For work at start-up, use “Reload and capture”, under “…”. A worker must load the script too.");
    this.state = "stopped";
  }

  private reload(): void {
    sessionStorage.setItem(AFTER_RELOAD, this.submits.value);
    location.reload();
  }

  private goOnAfterReload(): void {
    let submits: string | null;
    try {
      submits = sessionStorage.getItem(AFTER_RELOAD);
    } catch {
      // A page that may not use storage cannot have asked.
      return;
    }
    if (submits === null) return;
    sessionStorage.removeItem(AFTER_RELOAD);
    this.submits.value = submits;
    this.start();
  }

  /** Of several recorders that have work, the first to finish is taken. */
  private hear(report: Report): void {
    if (this.state === "resting") return;
    if (report.kind === "progress") {
      this.state = "recording";
      this.message.textContent = `Capturing: ${count(report.dispatches)}`;
      return;
    }
    this.ask({ kind: "stop" });
    if (report.kind === "failed") this.rest(report.message);
    else this.offer(report.capture);
  }

  /** It takes a press of its own to open the tab, which the browser would otherwise block. */
  private offer({ file, dispatches, notes }: WarpscopeCapture): void {
    this.state = "resting";
    const summary = [`Captured ${count(dispatches)}, ${size(file.size)}.`, ...notes].join("\n");
    const save = button("Download", () => download(file));
    const discard = button("×", () => this.rest(""), "Discard the capture");
    const obstacle = whyNotOpenable(this.site());
    if (obstacle) return this.show(`${summary}\n${obstacle}`, save, discard);

    const tell = (outcome: string) => (this.message.textContent = `${summary}\n${outcome}`);
    const openTab = () =>
      open(file, this.site()).then(
        () => tell("It is open in Warpscope."),
        (error) => tell(error.message),
      );
    this.show(summary, button("Open in Warpscope", openTab), save, discard);
  }
}
