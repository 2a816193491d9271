import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 250;

/**
 * Notices saves by polling, which also works where change events do not: editors that replace a file, Docker mounts,
 * and the swapped links of a Kubernetes ConfigMap.
 */
export class Watcher {
  readonly #list: () => Promise<string[]>;
  #seen = new Map<string, string>();

  constructor(list: () => Promise<string[]>) {
    this.#list = list;
  }

  /** Takes the present state of each file that is not known yet as its starting point. */
  async mark(): Promise<void> {
    this.#seen = new Map([...(await this.#snapshot())].map(([file, stamp]) => [file, this.#seen.get(file) ?? stamp]));
  }

  /** Resolves to true once the files have changed and then stood still, or to false on abort. */
  async changed(signal: AbortSignal): Promise<boolean> {
    const text = (stamps: Map<string, string>): string => JSON.stringify([...stamps]);
    let last = this.#seen;
    while (await sleep(POLL_MS, true, { signal }).catch(() => false)) {
      const now = await this.#snapshot();
      if (text(now) !== text(this.#seen) && text(now) === text(last)) {
        this.#seen = now;
        return true;
      }
      last = now;
    }
    return false;
  }

  async #snapshot(): Promise<Map<string, string>> {
    const stamps = (await this.#list()).map(async (file) => {
      const stats = await stat(file).catch(() => undefined);
      return [file, stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'missing'] as const;
    });
    return new Map(await Promise.all(stamps));
  }
}
