// What has arrived for a command's thread, until that asks for it.

/** A longer timer would fire at once. */
const LONGEST_WAIT = 2 ** 31 - 1;

/** A queue with one reader. */
export class Inbox<Item> {
  readonly #items: Item[] = [];
  #wakeReader: (() => void) | undefined;

  get size(): number {
    return this.#items.length;
  }

  add(item: Item): void {
    this.#items.push(item);
    this.#wakeReader?.();
  }

  /** The oldest item, for which it waits so many milliseconds at most. */
  async take(wait: number): Promise<Item | undefined> {
    if (this.size === 0 && wait > 0) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wakeReader = resolve;
        timer = setTimeout(resolve, Math.min(wait, LONGEST_WAIT));
      });
      clearTimeout(timer);
    }
    return this.#items.shift();
  }
}
