import type { ReactiveController, ReactiveControllerHost } from 'lit';

export interface ResourceOptions<Value> {
  /** Names what is wanted. When it changes, the value is read again. */
  key?(): unknown;
  read(): Promise<Value>;
  /** Reads again this long after each answer. Default: never. */
  everyMs?: number;
  /** Goes on reading while the tab is hidden. */
  inBackground?: boolean;
  /** Shows the old value while a new key's is on its way. */
  keep?: boolean;
}

/** Something read from the server. An answer that a later read has overtaken is dropped; a failure keeps the last value. */
export class Resource<Value> implements ReactiveController {
  value: Value | undefined;
  error: unknown;
  #key: string | undefined;
  #reads = 0;
  #latest: Promise<void> | undefined;
  #connected = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly host: ReactiveControllerHost,
    private readonly options: ResourceOptions<Value>,
  ) {
    host.addController(this);
  }

  hostConnected(): void {
    this.#connected = true;
    addEventListener('session-renewed', this.#recover);
    this.host.requestUpdate();
  }

  hostDisconnected(): void {
    this.#connected = false;
    removeEventListener('session-renewed', this.#recover);
    this.#key = undefined;
    clearTimeout(this.#timer);
  }

  hostUpdate(): void {
    const key = JSON.stringify(this.options.key?.() ?? null);
    if (key === this.#key || !this.#connected) return;
    this.#key = key;
    this.error = undefined;
    if (!this.options.keep) this.value = undefined;
    void this.reload();
  }

  /** Resolves once `value` is at least as new as this call, even if a later one overtakes it. */
  readonly reload = (): Promise<void> => {
    this.#latest = this.#read();
    return this.#latest;
  };

  async #read(): Promise<void> {
    const read = ++this.#reads;
    clearTimeout(this.#timer);
    const outcome = await this.options.read().then(
      (value) => ({ value, error: undefined }),
      (error: unknown) => ({ error }),
    );
    if (read !== this.#reads) return this.#latest;
    Object.assign(this, outcome);
    this.host.requestUpdate();
    this.#schedule();
  }

  readonly #recover = (): unknown => this.error && this.reload();

  #schedule(): void {
    const { everyMs, inBackground } = this.options;
    if (!everyMs || !this.#connected) return;
    this.#timer = setTimeout(() => (document.hidden && !inBackground ? this.#schedule() : this.reload()), everyMs);
  }
}
