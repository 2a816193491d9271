import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { type Feedback, type Message, textOf } from '../../shared/messages.js';
import { afterPaint } from './after-paint.js';
import { iconButton } from './icons.js';
import { keptForm } from './kept-form.js';
import { waits } from './parts.js';
import { onSubmit, Piece } from './view.js';

const COPIED_MS = 1600;

/** Under a reply: copy, thumbs up and down, and a comment. */
export class FeedbackBar extends Piece {
  static override properties = {
    message: {},
    last: {},
    stage: { state: true },
    copied: { state: true },
    sending: { state: true },
  };
  declare message: Message;
  last = false;
  private stage: 'rest' | 'comment' | 'thanked' = 'rest';
  private copied = false;
  /** What is on its way to the server, and is shown meanwhile. */
  private sending: { feedback: Feedback | null } | undefined;

  get #feedback(): Feedback | null | undefined {
    return (this.sending ?? this.message).feedback;
  }

  /** Its icons cost as much to draw as a short reply, so the bar keeps its place and lets the words go first. */
  protected override async scheduleUpdate(): Promise<void> {
    if (!this.hasUpdated) await afterPaint();
    super.scheduleUpdate();
  }

  get #formName(): string {
    return `comment ${this.message.id}`;
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    // The customer has gone on without a comment.
    if (changed.get('last') && !this.querySelector('input')?.value) this.stage = 'rest';
    if (this.hasUpdated) return;
    const desk = this.view.desk();
    const unsent = desk?.ratings.get(this.message.id);
    if (unsent) void this.#store(unsent.feedback);
    if (this.#feedback && desk?.forms.get(this.#formName)) this.stage = 'comment';
  }

  async #store(feedback: Feedback | null): Promise<boolean> {
    const sending = { feedback };
    const { id } = this.message;
    const ratings = this.view.desk()?.ratings;
    this.sending = sending;
    ratings?.set(id, sending);
    const stored = await this.view.attempt((chat) => chat.feedback(id, feedback), true);
    if (this.sending === sending) {
      this.sending = undefined;
      ratings?.delete(id);
    }
    return stored;
  }

  async #rate(rating: Feedback['rating']): Promise<void> {
    const feedback = this.#feedback;
    const undo = feedback?.rating === rating;
    // Taking a rating back removes its comment, which is offered again with the next rating.
    if (undo && feedback.comment) this.view.desk()?.forms.set(this.#formName, { comment: [feedback.comment] });
    if (await this.#store(undo ? null : { rating })) this.stage = undo ? 'rest' : 'comment';
  }

  async #comment(data: FormData): Promise<void> {
    const { rating, comment: before = '' } = this.message.feedback ?? {};
    const comment = `${data.get('comment')}`.trim();
    if (rating && comment !== before && !(await this.#store({ rating, comment }))) return;
    this.view.desk()?.forms.delete(this.#formName);
    this.stage = 'thanked';
    await this.focusOn('[aria-pressed=true]');
  }

  async #copy(): Promise<void> {
    await navigator.clipboard.writeText(textOf(this.message));
    this.copied = true;
    setTimeout(() => {
      this.copied = false;
    }, COPIED_MS);
  }

  protected override render(): TemplateResult {
    const { t } = this.view;
    const rating = this.#feedback?.rating;
    const canCopy = navigator.clipboard && textOf(this.message);
    const copy = (): unknown => this.view.attempt(() => this.#copy(), true);
    return html`<div class="feedback ${rating ? 'rated' : ''}" part="feedback">
        ${canCopy ? iconButton(this.copied ? 'check' : 'copy', t(this.copied ? 'copied' : 'copy'), copy) : nothing}
        ${iconButton('like', t('helpful'), () => this.#rate('up'), rating === 'up')}
        ${iconButton('dislike', t('unhelpful'), () => this.#rate('down'), rating === 'down')}
        ${this.sending ? waits(this.view) : this.stage === 'thanked' ? html`<small role="status">${t('thanks')}</small>` : nothing}
      </div>
      ${
        this.stage === 'comment'
          ? html`<form class="inline" @submit=${onSubmit((data) => this.#comment(data))} ${keptForm(this.view, this.#formName)}>
              <input name="comment" dir="auto" maxlength="2000" autocomplete="off" aria-label=${t('comment')}
                placeholder=${t('comment')} value=${this.message.feedback?.comment ?? ''} />
              <button class="button">${t('send')}</button>
            </form>`
          : nothing
      }`;
  }
}
