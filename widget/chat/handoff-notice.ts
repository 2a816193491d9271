import { html, nothing, type TemplateResult } from 'lit';
import type { Handoff } from '../../shared/events.js';
import { formatMoment } from './formats.js';
import { handoffText, hasLeftWord } from './handoff.js';
import { icon } from './icons.js';
import { keptForm } from './kept-form.js';
import { LatePiece } from './late-piece.js';
import { handoffStyles } from './styles/handoff.js';
import { onSubmit, type View } from './view.js';

/** The name under which the form's entries are kept. */
const FORM = 'email';

/** Closes the transcript while a person is awaited, or did not come. A tenant with hand-offs fetches it as its chat connects. */
class HandoffNotice extends LatePiece {
  protected readonly ownStyles = handoffStyles;
  static override properties = { handoff: {} };
  declare handoff: Handoff;

  protected override render(): unknown {
    return notice(this.handoff, this.view);
  }
}

customElements.define('foyer-handoff', HandoffNotice);

function notice(handoff: Handoff, view: View): unknown {
  const { t, attempt, locale } = view;
  const { status, backAt = '' } = handoff;
  const text = handoffText(handoff, view);
  if (status === 'active') return nothing;
  if (status === 'requested') {
    return html`<p class="event" part="handoff">${icon('spinner')}${text}</p>
      <button class="chip older" part="action" @click=${() => attempt((chat) => chat.cancelHandoff())}>${t('cancelHandoff')}</button>`;
  }
  const back = Date.parse(backAt) > Date.now() && t('backAt', { time: formatMoment(backAt, locale) });
  return html`<div class="card box" part="handoff">
    <div class="heading"><span class="tile">${icon(hasLeftWord(handoff) ? 'check' : back ? 'clock' : 'person')}</span>
      <div><p>${text}</p><small>${back || nothing}</small></div></div>
    ${hasLeftWord(handoff) ? nothing : wordForm(handoff, view)}
  </div>`;
}

/** Someone who has waited has said what it is about, so they need only leave an address. At night, only a message. */
function wordForm({ closed, email = '' }: Handoff, view: View): TemplateResult {
  const { t } = view;
  const leave = onSubmit(async (data, form) => {
    const [text = '', email] = ['text', 'email'].map((name) => `${data.get(name)}`.trim() || undefined);
    if (!text && !email) return;
    form.inert = true;
    if (await view.attempt((chat) => (text || !email ? chat.leaveMessage(text, { email }) : chat.leaveEmail(email))))
      view.desk()?.forms.delete(FORM);
    form.inert = false;
  });
  const label = (key: 'note' | 'email', required?: boolean): string =>
    required ? t(key) : `${t(key)} (${t('optional')})`;
  return html`<form class="field" @submit=${leave} ${keptForm(view, FORM)}>
    <textarea name="text" dir="auto" rows="2" ?required=${closed} aria-label=${t('note')} placeholder=${label('note', closed)}></textarea>
    <div class="inline">
      <input name="email" type="email" ?required=${!closed} maxlength="320" pattern=".+@.+\\..+" autocomplete="email"
        value=${email} aria-label=${t('email')} placeholder=${label('email', !closed)} />
      <button class="button primary" part="button primary">${t('send')}</button>
    </div>
  </form>`;
}
