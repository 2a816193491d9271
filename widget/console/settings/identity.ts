import { html, type TemplateResult } from 'lit';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { choiceField } from '../ui/fields.js';
import { button, card, copyable, facts } from '../ui/pieces.js';
import { failure } from '../ui/states.js';
import { toast } from '../ui/toast.js';

const GRACES = [
  ['86400', 'For a day'],
  ['3600', 'For an hour'],
  ['604800', 'For a week'],
  ['0', 'Not at all: it has leaked'],
] as const;

export class IdentityTab extends TenantView {
  readonly #reading = new Action(this);
  #secret: string | undefined;

  #toggle(): unknown {
    return this.#reading.run(async () => {
      this.#secret = this.#secret ? undefined : await this.tenant.identity.secret();
    });
  }

  async #rotate(): Promise<void> {
    const done = await ask({
      title: 'Replace the identity secret?',
      about: 'Put the new one on your site’s server before the old one stops, or customers cannot sign in to the chat.',
      fields: () =>
        choiceField({ name: 'grace', label: 'The old secret keeps working', choices: GRACES, value: GRACES[0][0] }),
      confirm: 'Replace',
      danger: true,
      submit: async ({ grace }) => {
        this.#secret = await this.tenant.identity.rotate({ graceSeconds: Number(grace) });
      },
    });
    if (done) toast('Replaced the identity secret');
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const claims = facts([
      [html`<code>sub</code>`, 'The customer’s id on your site'],
      [html`<code>aud</code>`, html`<code>${this.tenant.id}</code>`],
      [html`<code>exp</code>`, 'When the token stops working'],
      [html`<code>name</code>, <code>email</code>`, 'Optional. Your team sees them'],
    ]);
    const secret = html`<div class="body stack tight">
      ${this.#secret ? copyable('identity secret', this.#secret) : html`<div class="snippet masked" aria-hidden="true">${'•'.repeat(32)}</div>`}
      ${failure(this.#reading.error)}
      <small>Whoever has it can chat as any of your customers. Keep it on your server. The audit log notes each time that it is shown.</small></div>
      <footer>${button('Replace', () => this.#rotate(), { icon: 'refresh', name: 'Replace the secret' })}
        ${button(this.#secret ? 'Hide the secret' : 'Show the secret', () => this.#toggle(), { busy: this.#reading.busy })}</footer>`;
    return html`<div class="columns">
      ${card('Identity secret', secret, { about: 'Your site signs a token with it, to tell the chat who is signed in.' })}
      ${card('The token', html`<div class="body">${claims}</div>`, { about: 'A JWT, signed with HS256.' })}
    </div>`;
  }
}
