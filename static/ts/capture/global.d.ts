// What `capture.js` offers an application, as the global `warpscopeCapture`.

interface WarpscopeCapture {
  /** A Warpscope project. Its name ends in `.warpscope.json`. */
  readonly file: File;
  readonly dispatches: number;
  /** What it lacks, and why it ended early. The project holds them too. */
  readonly notes: readonly string[];
}

interface WarpscopeCaptureOptions {
  /** End after so many submits that hold a dispatch. */
  submits?: number;
  /** End when so many milliseconds pass after such a submit without another. */
  idle?: number;
}

declare var warpscopeCapture: {
  /** Records from the next submit on, until `stop`, an option or a limit ends it. Rejects if nothing was dispatched. */
  start(options?: WarpscopeCaptureOptions): Promise<WarpscopeCapture>;
  stop(): void;
  /** In a window: opens it in a new tab of `site`. Browsers allow that only soon after a click or a key. */
  open(capture: WarpscopeCapture): Promise<void>;
  /** In a window. */
  download(capture: WarpscopeCapture): void;
  /** The address of a Warpscope site. By default, the one that served the script. */
  site: string | undefined;
  /** Whether a window shows the button. */
  button: boolean;
};
