import type { Message, Part, TenantApi, Trial, TrialAnswer, TrialMessage } from 'foyer-chat/admin';
import { html, nothing, type PropertyDeclarations, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { waitingCard } from '../../../shared/admin/waiting-card.js';
import type { CardPart } from '../../../shared/cards.js';
import { Action, problemsOf } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { Kept } from '../ui/drafts.js';
import { field, submitted, typed } from '../ui/fields.js';
import { button, notice } from '../ui/pieces.js';
import { blank, failure } from '../ui/states.js';
import { View } from '../ui/view.js';
import { openCard } from './open-card.js';
import { transcript } from './transcript.js';

/** Both by tenant. */
const unsent = new Kept<string>('trial-message');
const customers = new Map<string, { id: string; name?: string }>();

/** A chat with a config that need not be saved. It sends no action, and the tenant's records never hold it. */
export class TrialChat extends View {
  static override properties: PropertyDeclarations = { api: { attribute: false }, config: { attribute: false } };
  declare api: TenantApi;
  /** As for `tenants.put`. Default: the live config. */
  declare config: unknown;
  readonly #action = new Action(this);
  #trial: Trial | undefined;
  /** The config that the trial began on, as JSON. */
  #tried: string | undefined;
  /** The message on its way. */
  #sending: string | undefined;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#forget();
  }

  #forget(): void {
    // One that cannot be ended now ends by itself.
    if (this.#trial) void this.api.trials.end(this.#trial.id).catch(() => {});
    this.#trial = undefined;
    this.#action.clear();
  }

  #startAgain(): void {
    this.#forget();
    this.querySelector<HTMLElement>('.composer textarea')?.focus();
  }

  async #chooseCustomer(): Promise<void> {
    const now = customers.get(this.api.id);
    const chosen = await ask({
      title: 'Who is chatting?',
      about: 'Rules and tools see this customer as signed in. Leave the id empty for a visitor. The chat starts again.',
      fields: () => html`${field({ name: 'id', label: 'Customer id', value: now?.id, maxLength: 256 })}
        ${field({ name: 'name', label: 'Name', value: now?.name, maxLength: 200 })}`,
      confirm: 'Start again',
      submit: async ({ id, name }) =>
        id ? customers.set(this.api.id, { id, name: name || undefined }) : customers.delete(this.api.id),
    });
    if (chosen) this.#startAgain();
  }

  async #act(act: (id: string) => Promise<Trial>): Promise<boolean> {
    const { trials, id: tenant } = this.api;
    const worked = await this.#action.run(async () => {
      void this.#showEnd();
      if (!this.#trial) {
        this.#tried = JSON.stringify(this.config);
        this.#trial = await trials.start({ config: this.config, user: customers.get(tenant) });
      }
      const { id } = this.#trial;
      let trial = await act(id);
      while (trial.busy && this.isConnected) trial = await trials.get(id);
      if (this.#trial?.id === id) this.#trial = trial;
    });
    this.#sending = undefined;
    void this.#showEnd();
    return worked;
  }

  async #showEnd(): Promise<void> {
    this.requestUpdate();
    await this.updateComplete;
    this.querySelector('.trial-log')?.scrollTo(0, Number.MAX_SAFE_INTEGER);
  }

  #say(text: string, action?: TrialMessage['action']): Promise<boolean> {
    const context = { locale: navigator.language, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
    this.#sending = text;
    return this.#act((id) => this.api.trials.say(id, { text, action, context }));
  }

  #write(text: string): void {
    if (text) unsent.set(this.api.id, text);
    else unsent.delete(this.api.id);
    this.requestUpdate();
  }

  async #send(): Promise<void> {
    const text = unsent.get(this.api.id) ?? '';
    if (!text.trim() || this.#action.busy) return;
    this.#write('');
    if (!(await this.#say(text))) this.#write(text + (unsent.get(this.api.id) ?? ''));
  }

  async #answer({ kind }: CardPart, answer: TrialAnswer): Promise<void> {
    const { trials } = this.api;
    const answered = await this.#act((id) =>
      kind === 'approval' ? trials.decide(id, { approve: answer.accept }) : trials.answer(id, answer),
    );
    if (answered) this.querySelector<HTMLElement>('.composer textarea')?.focus();
  }

  #live(shown: Part, message: Message): TemplateResult | undefined {
    const { busy, error } = this.#action;
    if (shown.type === 'card' && shown.id === waitingCard(this.#trial?.messages ?? [])?.id)
      return openCard(shown, { busy, problems: problemsOf(error), answer: (answer) => this.#answer(shown, answer) });
    if (shown.type !== 'actions') return undefined;
    return html`<div class="row wrap">${shown.actions.map((action, index) => {
      const pressed = { messageId: message.id, partId: shown.id, index };
      const press = (): unknown => this.#say('message' in action ? action.message : action.label, pressed);
      return button(action.label, press, { look: 'small', disabled: busy });
    })}</div>`;
  }

  #log(): unknown {
    const { busy } = this.#action;
    const trial = this.#trial;
    if (!trial?.messages.length && !busy)
      return blank(
        'chat',
        'Write as a customer would',
        'It searches your knowledge and looks things up. No action is really sent.',
      );
    return html`${trial ? transcript(trial, (shown, message) => this.#live(shown, message)) : nothing}
      ${
        this.#sending === undefined
          ? nothing
          : html`<div class="tried"><div class="message user"><div class="bubble"><p class="verbatim" dir="auto">${this.#sending}</p></div></div></div>`
      }
      ${busy ? html`<p class="muted">The assistant is working…</p>` : nothing}
      ${trial?.handoff ? notice('info', 'A real customer would now be handed to your team. Nobody was told.') : nothing}
      ${trial?.notices.map((text) => notice('warn', text))}`;
  }

  #key(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void this.#send();
  }

  protected override render(): TemplateResult {
    const { busy, error } = this.#action;
    const text = unsent.get(this.api.id) ?? '';
    const customer = customers.get(this.api.id);
    const isStale = this.#trial !== undefined && this.#tried !== JSON.stringify(this.config);
    const card = waitingCard(this.#trial?.messages ?? []);
    const placed = card?.kind === 'form' ? card.fields.map(({ name }) => name) : ['phrase'];
    return html`<div class="row wrap trial-bar">
        ${button(`As ${customer?.name ?? customer?.id ?? 'a visitor'}`, () => this.#chooseCustomer(), { look: 'quiet small', icon: 'person', disabled: busy })}
        <span class="grow"></span>
        ${button('Start again', () => this.#startAgain(), { look: isStale ? 'small' : 'quiet small', icon: 'refresh', disabled: busy || !this.#trial })}
      </div>
      <div class="trial-log stack" role="log" aria-label="Trial chat" tabindex="0">${this.#log()}</div>
      <div class="trial-foot stack tight">
        ${isStale ? notice('info', 'The draft has changed since this chat began. Start again to try it.') : nothing}
        ${failure(error, placed)}
        <form class="composer" @submit=${submitted(() => this.#send())}>
          <div class="growing" data-text=${text}><textarea aria-label="Message to try" dir="auto" placeholder="Write a message…" .value=${live(text)}
            @input=${(event: Event) => this.#write(typed(event))} @keydown=${(event: KeyboardEvent) => this.#key(event)}></textarea></div>
          ${button('Send', 'submit', { look: 'primary small', icon: 'send', busy, disabled: !text.trim() })}
        </form>
      </div>`;
  }
}
