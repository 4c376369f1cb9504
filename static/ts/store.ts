// Saved projects, in IndexedDB. A project's data files are a record of their own, so that typing does not
// write them again.

export interface Saved {
  id: string;
  /** Counts the saves. A tab that saves names the revision that it started from. */
  revision: number;
  modified: number;
  title: string;
  /** The main file's name. */
  main: string;
  trusted: boolean;
  /** It has been deleted, and can be restored. Left out by the first release. */
  binned?: boolean;
  /** The project file, less its data files. It carries the format's version. */
  json: string;
}

type DataFiles = [name: string, bytes: Uint8Array][];

let database: Promise<IDBDatabase> | undefined;
const otherTabs = new BroadcastChannel("warpscope.projects");
let hasWritten = false;

/**
 * Calls back when another tab may have changed the store. `isOwnTurn` is true when that tab has closed, or when the
 * user has come back to this one.
 */
export function watch(hear: (isOwnTurn: boolean) => void): void {
  otherTabs.addEventListener("message", ({ data }) => hear(data === "left"));
  // A tab that the browser had put to sleep has missed its messages.
  addEventListener("focus", () => hear(true));
  document.addEventListener("visibilitychange", () => document.hidden || hear(true));
  addEventListener("pagehide", () => hasWritten && tell("left"));
}

function tell(message: "wrote" | "left"): void {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel has no target origin
  otherTabs.postMessage(message);
}

/** Asks the browser not to clear the store by itself, and says whether it agreed. */
export const persist = async (): Promise<boolean> => (await navigator.storage?.persist?.()) ?? false;

export function done<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

async function connect(): Promise<IDBDatabase> {
  const request = indexedDB.open("warpscope");
  request.addEventListener("upgradeneeded", () => {
    request.result.createObjectStore("projects", { keyPath: "id" });
    request.result.createObjectStore("data");
  });
  return done(request);
}

/** Resolves once the transaction is on disk. */
async function transact<T>(
  mode: IDBTransactionMode,
  work: (projects: IDBObjectStore, data: IDBObjectStore) => Promise<T>,
): Promise<T> {
  let transaction: IDBTransaction | undefined;
  try {
    transaction = (await (database ??= connect())).transaction(["projects", "data"], mode);
    const committed = new Promise((resolve, reject) => {
      transaction!.addEventListener("complete", resolve);
      transaction!.addEventListener("abort", () => reject(transaction!.error));
    });
    const stores = [transaction.objectStore("projects"), transaction.objectStore("data")] as const;
    const [result] = await Promise.all([work(...stores), committed]);
    if (mode === "readwrite") {
      hasWritten = true;
      tell("wrote");
    }
    return result;
  } catch (error) {
    // Perhaps the browser closed the connection. The next attempt makes a new one.
    if (!transaction) database = undefined;
    throw error;
  }
}

export const list = (): Promise<string> =>
  transact("readonly", async (projects) => {
    const all: Saved[] = await done(projects.getAll());
    return JSON.stringify(all.map(({ id, revision, title, main, modified, binned }) => ({ id, revision, title, main, modified, binned })));
  });

export const load = (id: string): Promise<[string, DataFiles] | []> =>
  transact("readonly", async (projects, data) => {
    const [saved, files] = await Promise.all([done(projects.get(id)), done(data.get(id))]);
    return saved ? [JSON.stringify(saved), files ?? []] : [];
  });

/** False, with nothing written, if the stored revision is not the one before. */
export const save = (json: string, files: DataFiles | undefined): Promise<boolean> =>
  transact("readwrite", async (projects, data) => {
    const saved: Saved = JSON.parse(json);
    const before: Saved | undefined = await done(projects.get(saved.id));
    if ((before?.revision ?? 0) !== saved.revision - 1) return false;
    if (files) data.put(files, saved.id);
    projects.put(saved);
    return true;
  });

export const remove = (id: string): Promise<void> =>
  transact("readwrite", async (projects, data) => {
    projects.delete(id);
    data.delete(id);
  });
