export interface NamedFile {
  /** With the folders that it was dropped in. */
  name: string;
  file: File;
}

/** Hidden files, and what archivers and word processors leave in a folder. */
const IGNORED = /^(\.|~\$|node_modules$|__MACOSX$|Thumbs\.db$|desktop\.ini$)/;

/** Call it in the drop's own event: the browser empties the list afterwards. */
export async function droppedFiles({ items }: DataTransfer): Promise<NamedFile[]> {
  const found = [...items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesUnder(entry);
    return file ? [{ name: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Only Firefox has classes to tell entries apart by, hence the casts. */
async function filesUnder(entry: FileSystemEntry): Promise<NamedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: NamedFile[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    for (const inner of batch) if (!IGNORED.test(inner.name)) files.push(...(await filesUnder(inner)));
  }
}

export function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve(/;base64,/.test(String(reader.result)) ? String(reader.result).replace(/^.*?;base64,/, '') : '');
    reader.onerror = () =>
      reject(new Error('Your browser could not open it. It may have been moved, or be open in another program.'));
    reader.readAsDataURL(file);
  });
}
