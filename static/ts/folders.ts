// Lists the files of a drop, with those inside its folders. Nothing is read here.

export type Listed = [path: string, file: File];

/**
 * It must be called while the drop's event is handled: afterwards the browser empties the transfer.
 * The listing stops once it has more than `most` files.
 */
export async function listDropped(transfer: DataTransfer, skippedFolders: string[], most: number): Promise<Listed[]> {
  const listed: Listed[] = [];
  const folders: FileSystemDirectoryEntry[] = [];
  for (const item of Array.from(transfer.items)) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) folders.push(entry as FileSystemDirectoryEntry);
    else if (file) listed.push([file.name, file]);
  }

  for (let folder = folders.pop(); folder && listed.length <= most; folder = folders.pop()) {
    const entries = (await entriesOf(folder)).filter(({ name }) => !name.startsWith(".") && !skippedFolders.includes(name));
    folders.push(...entries.filter((entry): entry is FileSystemDirectoryEntry => entry.isDirectory));
    const files = entries.filter((entry): entry is FileSystemFileEntry => entry.isFile);
    listed.push(...(await Promise.all(files.map(withPath))));
  }
  return listed;
}

/** A reader gives them a batch at a time, and then an empty one. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

async function withPath(entry: FileSystemFileEntry): Promise<Listed> {
  const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
  return [entry.fullPath.slice(1), file];
}

/** Asks for a folder. It never settles on Cancel. */
export function pickFolder(): Promise<Listed[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true });
  return new Promise((resolve) => {
    input.addEventListener("change", () => resolve(Array.from(input.files ?? [], (file) => [file.webkitRelativePath, file])));
    input.click();
  });
}
