import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import type { ApprovalCard, CardAnswer } from '../../shared/cards.js';
import type { FoyerError, Problem } from '../../shared/errors.js';
import { type IconName, icon } from '../chat/icons.js';
import { explain } from '../chat/language.js';
import { link, waits } from '../chat/parts.js';
import { onSubmit, Piece } from '../chat/view.js';
import { safeUrl } from '../markdown/safe-url.js';
import { approvalBody, confirmBody, connectBody, installBody, rows, warning } from './card-bodies.js';
import { keptEntries, settleEntries } from './card-entries.js';
import { answeredRows, formField, readForm } from './form-fields.js';
import { type SignInState, signIn } from './sign-in-window.js';
import { type DrawnCard, statusLabel } from './status.js';

const ICONS: Record<DrawnCard['kind'], IconName> = {
  confirm: 'shield',
  form: 'pen',
  install: 'apps',
  connect: 'lock',
  approval: 'person',
};

/** A question that holds up the turn. Once answered it shrinks to one line, which opens to show what was agreed. */
export class Card extends Piece {
  static override properties = {
    card: {},
    sending: { state: true },
    refusal: { state: true },
    phrase: { state: true },
    signInState: { state: true },
  };
  declare card: DrawnCard;
  private sending: 'accept' | 'decline' | undefined;
  private refusal: { code: string; problems?: Problem[] } | undefined;
  private phrase = '';
  private signInState: SignInState | undefined;
  #signIn: AbortController | undefined;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#signIn?.abort();
    this.signInState = undefined;
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    settleEntries(this.card, this.view);
    if (changed.get('card')?.status !== 'pending' || this.card.status === 'pending') return;
    this.#signIn?.abort();
    // A withdrawn card moves to the end of the conversation, which takes the focus from it.
    if (this.sending && 'withdrawn' in this.card)
      void this.focusOn('.resolved > *').then(() => this.closest('.scroller')?.scrollTo(0, Number.MAX_SAFE_INTEGER));
    else if (this.matches(':focus-within')) void this.focusOn('.resolved > *');
  }

  async #answer(answer: CardAnswer): Promise<void> {
    if (this.sending) return;
    this.sending = answer.accept ? 'accept' : 'decline';
    this.refusal = undefined;
    try {
      await (await this.view.chat()).answer(this.card.id, answer);
    } catch (error) {
      this.refusal = error as FoyerError;
      void this.focusOn('[aria-invalid=true]');
    }
    this.sending = undefined;
  }

  /** Withdraw appears where Confirm was, so the second click of a double click means nothing. */
  #decline({ detail }: MouseEvent): void {
    if (detail < 2) void this.#answer({ accept: false });
  }

  #accept(data: FormData): void {
    const { card } = this;
    if (card.kind === 'form') {
      const { values, unreadable } = readForm(card.fields, data);
      if (unreadable.length === 0) void this.#answer({ accept: true, values });
      else this.refusal = { code: 'invalid_answer', problems: unreadable.map((path) => ({ path, message: '' })) };
    } else if (card.kind === 'connect' && card.method === 'oauth2') {
      this.#signIn?.abort();
      this.#signIn = new AbortController();
      const report = (state: SignInState): void => {
        this.signInState = state;
      };
      void signIn(card.id, this.view.chat(), report, this.#signIn.signal);
    } else if (card.kind === 'connect')
      void this.#answer({ accept: true, values: { apiKey: `${data.get('apiKey')}`.trim() } });
    else if (card.kind !== 'confirm' || !card.phrase) void this.#answer({ accept: true });
    else if (!this.#locked) void this.#answer({ accept: true, values: { phrase: card.phrase } });
  }

  /** The phrase has yet to be typed. Case and outer spaces are forgiven, as phones add both. */
  get #locked(): boolean {
    const { card } = this;
    return (
      card.kind === 'confirm' && !!card.phrase && this.phrase.trim().toLowerCase() !== card.phrase.trim().toLowerCase()
    );
  }

  #problemWith(name: string): string | undefined {
    const { t, lang, reword } = this.view;
    const problem = this.refusal?.problems?.find(({ path }) =>
      `${path}.`.replace(/^values\./, '').startsWith(`${name}.`),
    );
    if (!problem) return undefined;
    // The server's reasons are in English.
    const reason = reword(problem.message);
    const readable = reason && (lang.startsWith('en') || reason !== problem.message);
    return readable ? reason.charAt(0).toUpperCase() + reason.slice(1) : t('invalidValue');
  }

  #body(): unknown {
    const { card, view } = this;
    const typed = (text: string): void => {
      this.phrase = text;
    };
    if (card.kind === 'confirm') return confirmBody(card, typed, view);
    if (card.kind === 'approval') return approvalBody(card, view);
    if (card.kind === 'install') return installBody(card, view);
    if (card.kind === 'connect') return connectBody(card, view);
    const host = safeUrl(card.url ?? '')?.host;
    return html`${warning(card.reason && view.reword(card.reason))}${host ? html`<p>${link(card.url, view.t('visit', { host }))}</p>` : nothing}
      ${card.fields.map((field, index) => formField(field, index, this.#problemWith(field.name), view))}`;
  }

  #acceptLabel(card: Exclude<DrawnCard, ApprovalCard>): string {
    const { signInState } = this;
    const { t } = this.view;
    if (card.kind !== 'connect') return t(card.kind === 'form' ? 'submit' : card.kind);
    if (card.method === 'api_key') return t('saveKey');
    return signInState ? t('retry') : t('connect', { provider: card.provider });
  }

  #notice(): unknown {
    const { card, refusal, signInState } = this;
    const { t } = this.view;
    const besideField = card.kind === 'form' && card.fields.some(({ name }) => this.#problemWith(name));
    const text = refusal && !besideField ? explain(t, refusal.code) : signInState && t(signInState);
    const waiting = !refusal && signInState === 'signingIn';
    if (!text) return nothing;
    return html`<div class="note ${waiting ? '' : 'warning'}" role="alert">${icon(waiting ? 'spinner' : 'alert')}<p>${text}</p></div>`;
  }

  #pending(): TemplateResult {
    const { card, sending } = this;
    const { t, reword } = this.view;
    const description = 'description' in card && card.description;
    const grave = card.kind === 'confirm' && (card.risk === 'admin' || !!card.phrase);
    const title = reword(card.title);
    return html`<form class="card box pending" part="card ${card.kind}" aria-label=${title}
      @submit=${onSubmit((data) => this.#accept(data))} ${keptEntries(card, this.view)}>
      <div class="heading">
        <span class="tile ${grave ? 'danger' : ''}">${icon(ICONS[card.kind])}</span>
        <div><small>${statusLabel(card, t)}</small><h3><bdi>${title}</bdi></h3></div>
      </div>
      ${description ? html`<p class="description" dir="auto">${reword(description)}</p>` : nothing}
      ${this.#body()}
      ${this.#notice()}${sending ? waits(this.view) : nothing}
      <div class="buttons">
        <button type="button" class="button" part="button" aria-disabled=${!!sending} @click=${this.#decline}>
          ${sending === 'decline' ? icon('spinner') : nothing}${t(card.kind === 'approval' ? 'withdraw' : 'notNow')}</button>
        ${
          card.kind === 'approval'
            ? nothing
            : html`<button class="button ${grave ? 'destructive' : 'primary'}" part="button primary" aria-disabled=${!!sending || this.#locked}>
          ${sending === 'accept' ? icon('spinner') : nothing}${this.#acceptLabel(card)}</button>`
        }
      </div>
    </form>`;
  }

  #resolved(): TemplateResult {
    const { card, view } = this;
    const accepted = card.status === 'accepted';
    const agreed =
      'rows' in card ? card.rows : card.kind === 'form' ? answeredRows(card.fields, card.values ?? {}, view) : [];
    const line = html`${icon(ICONS[card.kind])}<b><bdi>${view.reword(card.title)}</bdi></b>
      <span class="badge ${accepted ? 'good' : ''}">${statusLabel(card, view.t)}</span>`;
    const part = `card ${card.kind} resolved`;
    if (agreed.length === 0)
      return html`<div class="resolved box" part=${part}><div class="line" tabindex="-1">${line}</div></div>`;
    return html`<details class="resolved box" part=${part}>
      <summary class="line">${line}${icon('chevron')}</summary>
      ${rows(agreed, view)}
    </details>`;
  }

  protected override render(): TemplateResult {
    const { card } = this;
    if (card.status === 'pending') return this.#pending();
    return html`${this.#resolved()}${'message' in card ? html`<div class="note">${icon('person')}<p dir="auto">${card.message}</p></div>` : nothing}`;
  }
}
