import { randomBytes } from 'node:crypto';
import { chmod, mkdir, open, readdir, readFile, realpath, rename } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { FoyerError, messageOf } from '../../../shared/errors.js';

/** The folder that holds the embedded database and its keys. Only its owner can read it, and git ignores it. */
export class DataDir {
  readonly path: string;

  private constructor(path: string) {
    this.path = path;
  }

  static async open(folder: string): Promise<DataDir> {
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const dir = new DataDir(await realpath(folder));
      await dir.#refuseProjectFolder();
      await chmod(dir.path, 0o700);
      await mkdir(dir.file('db'), { recursive: true, mode: 0o700 });
      if ((await dir.read('.gitignore')) === undefined) await dir.write('.gitignore', '*\n');
      return dir;
    } catch (error) {
      throw new FoyerError(
        'invalid_config',
        `Foyer cannot keep its data in ${resolve(folder)}: ${messageOf(error)}. Set "dataDir" (FOYER_DATA_DIR) to a folder of its own that this user can write.`,
        { cause: error },
      );
    }
  }

  file(name: string): string {
    return join(this.path, name);
  }

  async read(name: string): Promise<string | undefined> {
    try {
      return (await readFile(this.file(name), 'utf8')).trim();
    } catch (error) {
      if (error instanceof Error && 'code' in error && error.code === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** A crash leaves the old content or the new, never a part. */
  async write(name: string, text: string): Promise<void> {
    const draft = this.file(`${name}.${randomBytes(4).toString('hex')}.tmp`);
    const handle = await open(draft, 'w', 0o600);
    try {
      await handle.writeFile(text);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(draft, this.file(name));
  }

  /** The random key kept under `name`, made on first use. Only the lock's holder may call this. */
  async key(name: string): Promise<string> {
    const kept = await this.read(name);
    if (kept) {
      // A copy or a restore may have loosened the mode, and mongod refuses a key that others can read.
      await chmod(this.file(name), 0o600);
      return kept;
    }
    const key = randomBytes(32).toString('hex');
    await this.write(name, `${key}\n`);
    return key;
  }

  /** Making a project private, and having git ignore all of it, is never what was meant. */
  async #refuseProjectFolder(): Promise<void> {
    const mark = (await readdir(this.path)).find((name) => name === '.git' || name === 'package.json');
    if (mark) throw new Error(`it holds ${mark}, so it is a project's folder`);
  }
}
