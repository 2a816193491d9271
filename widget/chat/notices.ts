import { html, nothing, type TemplateResult } from 'lit';
import type { Handoff } from '../../shared/events.js';
import { icon } from './icons.js';
import { keptForm } from './kept-form.js';
import { onSubmit, type View } from './view.js';

export function avatar(address: string | undefined): TemplateResult {
  const hide = ({ target }: { target: HTMLElement }): void => {
    target.hidden = true;
  };
  const show = ({ target }: { target: HTMLElement }): void => {
    target.hidden = false;
  };
  return html`<span class="avatar" part="avatar">${icon('spark')}
    ${address ? html`<img alt="" referrerpolicy="no-referrer" src=${address} @error=${hide} @load=${show} />` : nothing}
  </span>`;
}

/** What an empty conversation shows. */
export function welcome(look: { avatar?: string; greeting?: string; starters: string[] }, view: View): TemplateResult {
  const starter = (text: string): TemplateResult => {
    return html`<button part="starter" @click=${() => view.send(text)}><bdi>${text}</bdi>${icon('next')}</button>`;
  };
  const greeting = look.greeting ? view.reword(look.greeting) : view.t('greeting');
  return html`<div class="welcome" part="welcome">
    ${avatar(look.avatar)}
    <h3 part="greeting" class=${greeting.length > 70 ? 'long' : ''}><bdi>${greeting}</bdi></h3>
    ${look.starters.length > 0 ? html`<div class="starters box">${look.starters.map(view.reword).map(starter)}</div>` : nothing}
  </div>`;
}

/** Says that replies come from `offline/keywords`. The way to a real model is spelled out until the chat begins. */
export function keywordNotice(spelledOut: boolean, { t }: View): TemplateResult {
  return html`<details class="banner" part="notice" ?open=${spelledOut}>
    <summary>${icon('info')}<span>${t('keywordMode')}</span>${icon('chevron')}</summary>
    <p>${t('keywordModeHint')}</p>
  </details>`;
}

export function handoffText({ status, operator, email }: Handoff, { t }: View): string {
  if (status === 'requested') return t('handoffRequested');
  if (status === 'active') return t('handoffActive', { name: operator ?? t('team') });
  return email ? t('emailSaved', { email }) : t('handoffMissed');
}

/** Closes the transcript while a person is awaited, or did not come. */
export function handoffNotice(handoff: Handoff, view: View): unknown {
  const { t } = view;
  const text = handoffText(handoff, view);
  if (handoff.status === 'active') return nothing;
  if (handoff.status === 'requested' || handoff.email) {
    return html`<p class="event" part="handoff">${icon(handoff.status === 'missed' ? 'check' : 'spinner')}${text}</p>`;
  }
  const leave = onSubmit(async (data) => {
    if (await view.attempt((chat) => chat.leaveEmail(`${data.get('email')}`))) view.desk()?.forms.delete('email');
  });
  return html`<div class="card box" part="handoff">
    <div class="heading"><span class="tile">${icon('person')}</span><p>${text}</p></div>
    <form class="inline" @submit=${leave} ${keptForm(view, 'email')}>
      <input name="email" type="email" required maxlength="320" pattern=".+@.+\\..+" autocomplete="email"
        aria-label=${t('email')} placeholder=${t('email')} />
      <button class="button primary" part="button primary">${t('send')}</button>
    </form>
  </div>`;
}
