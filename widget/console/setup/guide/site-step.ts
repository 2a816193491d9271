import type { FoundSite } from 'foyer-chat/admin';
import { html, nothing, type ReactiveControllerHost, type TemplateResult } from 'lit';
import { Action, problemsOf } from '../../ui/action.js';
import { field, submitted } from '../../ui/fields.js';
import { forgetForm, keptForm } from '../../ui/kept-form.js';
import { button, card } from '../../ui/pieces.js';
import { failure } from '../../ui/states.js';

interface SiteStepOptions {
  tenant(): string;
  find(address: string): Promise<FoundSite>;
  adopt(site: FoundSite): Promise<void>;
}

export class SiteStep {
  readonly #working: Action;
  /** A site that Foyer could not open. */
  #doubtful: FoundSite | undefined;

  constructor(
    host: ReactiveControllerHost,
    private readonly options: SiteStepOptions,
  ) {
    this.#working = new Action(host);
  }

  render(current: string): TemplateResult {
    const { busy, error } = this.#working;
    const doubtful = this.#doubtful;
    const form = `${this.options.tenant()}/site`;
    const adopt = async (site: FoundSite): Promise<void> => {
      await this.options.adopt(site);
      this.#doubtful = undefined;
      forgetForm(form);
    };
    const find = async (address: string): Promise<void> => {
      this.#doubtful = undefined;
      const site = await this.options.find(address);
      if (site.problem) this.#doubtful = site;
      else await adopt(site);
    };
    const input = (): void => {
      this.#doubtful = undefined;
      this.#working.clear();
    };
    const problems = doubtful?.problem ? [{ path: 'address', message: doubtful.problem }] : problemsOf(error);
    const hint = 'To have only one part read, give that part, such as acme.com/help/.';
    return html`<form ${keptForm(form)} @submit=${submitted(({ address = '' }) => this.#working.run(() => find(address)))}>${card(
      'Where will the assistant live?',
      html`<div class="body stack">
          <div aria-live="polite">${field({ name: 'address', label: 'Your site’s address', placeholder: 'acme.com', value: current, hint, problems, input })}</div>
          ${failure(error, ['address'])}</div>
        <footer>${doubtful ? button('Use it anyway', () => this.#working.run(() => adopt(doubtful)), { disabled: busy }) : nothing}
          ${button(busy ? 'Opening your site' : 'Read my site', 'submit', { look: 'primary', busy })}</footer>`,
      {
        about:
          'Foyer reads its public pages, and makes an assistant that answers from them. Nothing appears on your site until you add the tag.',
      },
    )}</form>`;
  }
}
