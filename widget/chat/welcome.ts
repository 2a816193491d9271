import { html, nothing, type TemplateResult } from 'lit';
import { icon } from './icons.js';
import type { View } from './view.js';

export function avatar(address: string | undefined): TemplateResult {
  const settle = ({ type, target }: { type: string; target: HTMLElement }): void => {
    target.hidden = type === 'error';
  };
  return html`<span class="avatar" part="avatar">${icon('spark')}
    ${address ? html`<img alt="" referrerpolicy="no-referrer" src=${address} @error=${settle} @load=${settle} />` : nothing}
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
