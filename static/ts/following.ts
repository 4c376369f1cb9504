// What app/src/projects/following needs to reach files on disk: `warpscope open`, or a folder that the user picked.

import type { Listed } from "./folders.ts";
import { done } from "./store.ts";

/** With the parts of the File System Access API that only some browsers have. */
interface Folder extends FileSystemDirectoryHandle {
  queryPermission(): Promise<PermissionState>;
  requestPermission(): Promise<PermissionState>;
}

const browser = globalThis as { showDirectoryPicker?(): Promise<Folder> };
const COMMAND_PATIENCE_MS = 30_000;
/** How many folders are kept for tabs that are reloaded. */
const MOST_KEPT = 20;
const picked = new Map<number, Folder>();

/** It ends early when the user comes back to the tab, whose timers the browser has slowed down meanwhile. */
export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", end);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    document.addEventListener("visibilitychange", end);
  });
}

/** Rejects unless the command that made this token answers. */
export async function askCommand(path: string, token: string): Promise<Uint8Array> {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { headers, cache: "no-store", signal: AbortSignal.timeout(COMMAND_PATIENCE_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return new Uint8Array(await response.arrayBuffer());
}

export const canPickFolder = (): boolean => browser.showDirectoryPicker !== undefined;

/** Gives the key by which the other functions know the folder, or nothing on Cancel. */
export async function pickFolder(): Promise<number | undefined> {
  try {
    const folder = await browser.showDirectoryPicker!();
    const key = Date.now();
    picked.set(key, folder);
    // Without the store, following ends with a reload.
    keep(key, folder).catch(() => {});
    return key;
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return undefined;
    throw error;
  }
}

/** A handle can be kept nowhere but in IndexedDB. */
async function withKept<T>(mode: IDBTransactionMode, work: (store: IDBObjectStore) => Promise<T>): Promise<T> {
  const request = indexedDB.open("warpscope.folders");
  request.addEventListener("upgradeneeded", () => request.result.createObjectStore("folders"));
  const database = await done(request);
  try {
    return await work(database.transaction("folders", mode).objectStore("folders"));
  } finally {
    database.close();
  }
}

function keep(key: number, folder: Folder): Promise<void> {
  return withKept("readwrite", async (store) => {
    store.put(folder, key);
    const keys = await done(store.getAllKeys());
    for (const old of keys.slice(0, -MOST_KEPT)) store.delete(old);
  });
}

/** Rejects unless the page may read it. The browser lets a page ask for that only just after a click. */
async function folderWith(key: number): Promise<Folder> {
  const folder = picked.get(key) ?? (await withKept("readonly", (store) => done<Folder>(store.get(key))));
  picked.set(key, folder);
  if ((await folder.queryPermission()) !== "granted" && (await folder.requestPermission()) !== "granted") {
    throw new Error("not allowed");
  }
  return folder;
}

/** The paths start with the folder's name. The listing stops once it has more than `most` files. */
export async function listFolder(key: number, skippedFolders: string[], most: number): Promise<Listed[]> {
  const top = await folderWith(key);
  const listed: Listed[] = [];
  const waiting: { path: string; folder: FileSystemDirectoryHandle }[] = [{ path: top.name, folder: top }];
  for (let next = waiting.pop(); next && listed.length <= most; next = waiting.pop()) {
    const files: Promise<Listed[]>[] = [];
    try {
      for await (const entry of next.folder.values()) {
        if (entry.name.startsWith(".") || skippedFolders.includes(entry.name)) continue;
        const path = `${next.path}/${entry.name}`;
        if (entry.kind === "directory") waiting.push({ path, folder: entry });
        else files.push(unlessGone(path, entry.getFile()));
      }
    } catch (error) {
      // A folder inside may be deleted while it is listed.
      if (next.folder === top) throw error;
    }
    listed.push(...(await Promise.all(files)).flat());
  }
  return listed;
}

/** Those of some paths of a listing that are still there. */
export async function findFiles(key: number, paths: string[]): Promise<Listed[]> {
  const top = await folderWith(key);
  const find = async (path: string) => {
    const names = path.split("/");
    let folder: FileSystemDirectoryHandle = top;
    for (const name of names.slice(1, -1)) folder = await folder.getDirectoryHandle(name);
    return (await folder.getFileHandle(names.at(-1)!)).getFile();
  };
  return (await Promise.all(paths.map((path) => unlessGone(path, find(path))))).flat();
}

async function unlessGone(path: string, file: Promise<File>): Promise<Listed[]> {
  try {
    return [[path, await file]];
  } catch {
    return [];
  }
}
