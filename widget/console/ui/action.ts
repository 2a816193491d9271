import type { ReactiveControllerHost } from 'lit';
import type { Problem, WireError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { clearToast } from './toast.js';

/** A change that staff asked for. Only one runs at a time, and its failure stays until the next. */
export class Action {
  busy = false;
  error: unknown;

  constructor(private readonly host: Pick<ReactiveControllerHost, 'requestUpdate'>) {}

  /** Resolves to whether it worked. */
  async run(act: () => Promise<unknown>): Promise<boolean> {
    if (this.busy) return false;
    this.busy = true;
    this.clear();
    try {
      await act();
      return true;
    } catch (error) {
      this.error = error;
      clearToast();
      return false;
    } finally {
      this.busy = false;
      this.host.requestUpdate();
    }
  }

  clear(): void {
    this.error = undefined;
    this.host.requestUpdate();
  }
}

export function failedWith(error: unknown, code: WireError['code']): boolean {
  return isRecord(error) && error.code === code;
}

export function problemsOf(error: unknown): Problem[] {
  return isRecord(error) && Array.isArray(error.problems) ? error.problems : [];
}
