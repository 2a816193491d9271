import type { TestResult, TestSummary, TestsApi } from 'foyer-chat/admin';
import { html, nothing, type ReactiveController, type ReactiveControllerHost } from 'lit';
import { reportOf } from '../../../shared/admin/test-report.js';
import { Action } from '../ui/action.js';
import { count } from '../ui/format.js';
import { button } from '../ui/pieces.js';
import { failure } from '../ui/states.js';

/** A run of all stored tests. They go one request at a time, so that results come as they are known and Stop works. */
export class Batch implements ReactiveController {
  readonly results = new Map<string, TestResult>();
  readonly #host: ReactiveControllerHost;
  readonly #action: Action;
  #tests: TestSummary[] = [];
  #isStopped = false;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
    this.#action = new Action(host);
    host.addController(this);
  }

  hostDisconnected(): void {
    this.#isStopped = true;
  }

  get busy(): boolean {
    return this.#action.busy;
  }

  run(api: TestsApi, config?: unknown): Promise<boolean> {
    return this.#action.run(async () => {
      this.#isStopped = false;
      this.results.clear();
      this.#tests = await api.list();
      for (const { id } of this.#tests) {
        this.#host.requestUpdate();
        const [result] = this.#isStopped ? [] : (await api.run({ ids: [id], config })).results;
        if (result) this.results.set(id, result);
      }
    });
  }

  /** How far it is, or how it ended. */
  progress(): unknown {
    const { passed, failed, notRun, usage } = reportOf([...this.results.values()]);
    const [done, total] = [this.results.size, this.#tests.length];
    if (!this.busy && done === 0) return failure(this.#action.error);
    const tokens = usage.input + usage.output;
    const counts = [
      `${passed} passed`,
      `${failed} failed`,
      notRun > 0 && `${notRun} not run for want of a model`,
      !this.busy && done < total && `${total - done} not reached`,
      tokens > 0 && `${count(tokens)} tokens`,
    ];
    const stop = (): void => {
      this.#isStopped = true;
    };
    return html`<div class="row wrap test-batch">
      ${this.busy ? html`<progress aria-label="Tests run" max=${total || 1} value=${done}></progress>` : nothing}
      <span class="grow" role="status">${counts.filter(Boolean).join(' · ')}</span>
      ${this.busy ? button('Stop', stop, { look: 'quiet small' }) : nothing}</div>${failure(this.#action.error)}`;
  }
}
