import { EventEmitter } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** One service's data, kept in one JSON file. Emits `change` after each write. */
export class Store<Data> extends EventEmitter<{ change: [] }> {
  private current: Data;

  constructor(
    private readonly file: string,
    private readonly initial: () => Data,
  ) {
    super();
    this.setMaxListeners(0);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    this.current = existsSync(file) ? this.read() : this.write(initial());
  }

  get data(): Readonly<Data> {
    return this.current;
  }

  /** All or nothing: if `edit` throws, the data stays as it was. */
  change<Result>(edit: (data: Data) => Result): Result {
    const draft = structuredClone(this.current);
    const result = edit(draft);
    this.current = this.write(draft);
    this.emit('change');
    return result;
  }

  reset(): void {
    this.current = this.write(this.initial());
    this.emit('change');
  }

  private read(): Data {
    try {
      return JSON.parse(readFileSync(this.file, 'utf8'));
    } catch (cause) {
      throw new Error(`${this.file} cannot be read. Delete it, and the demo will make a new one.`, { cause });
    }
  }

  private write(data: Data): Data {
    writeFileSync(`${this.file}.new`, JSON.stringify(data, null, 2), { mode: 0o600 });
    renameSync(`${this.file}.new`, this.file);
    return data;
  }
}
