import { html, nothing, type TemplateResult } from 'lit';
import type { ConfirmCardContent, ConnectCardContent, InstallCardContent } from '../../shared/cards.js';
import { icon } from '../chat/icons.js';
import type { View } from '../chat/view.js';

export function rows(all: { label: string; value: unknown }[], { reword }: View): unknown {
  if (all.length === 0) return nothing;
  return html`<dl class="rows">
    ${all.map(({ label, value }) => html`<div><dt><bdi>${reword(label)}</bdi></dt><dd><bdi>${value}</bdi></dd></div>`)}
  </dl>`;
}

export function confirmBody(card: ConfirmCardContent, typed: (text: string) => void, view: View): TemplateResult {
  const { t } = view;
  const [before, after] = t('typePhrase').split('{phrase}');
  const input = ({ target }: { target: HTMLInputElement }): void => typed(target.value);
  return html`${rows(card.rows, view)}
    ${card.mayHaveRun ? html`<div class="note warning">${icon('alert')}<p>${t('mayHaveRun')}</p></div>` : nothing}
    ${
      card.phrase
        ? html`<label class="field"><span>${before}<code dir="auto">${card.phrase}</code>${after}</span>
            <input name="phrase" dir="auto" required autocomplete="off" autocapitalize="off" spellcheck="false" @input=${input} />
          </label>`
        : nothing
    }`;
}

export function installBody({ abilities, publisher, host }: InstallCardContent, { t, reword }: View): TemplateResult {
  const ability = ({ title, risk }: InstallCardContent['abilities'][number]): TemplateResult =>
    html`<li>${icon('check')}<bdi>${reword(title)}</bdi>
      <span class="badge ${risk === 'read' ? '' : 'warning'}">${t(risk === 'read' ? 'riskRead' : 'riskWrite')}</span></li>`;
  const rest = abilities.slice(5);
  return html`<ul class="points">${abilities.slice(0, 5).map(ability)}</ul>
    ${
      rest.length > 0
        ? html`<details class="sources"><summary>${t('more', { count: rest.length })}${icon('chevron')}</summary>
            <ul class="points">${rest.map(ability)}</ul></details>`
        : nothing
    }
    <small class="fine">${icon('info')}<span>${publisher ? `${t('runBy', { publisher })} · ` : ''}${t('sendsTo', { host })}</span></small>`;
}

export function connectBody({ method, provider, scopes }: ConnectCardContent, { t, reword }: View): TemplateResult {
  return html`${
    scopes.length > 0
      ? html`<p class="description">${t('scopes')}</p>
          <ul class="points">
            ${scopes.map(({ name, description }) => html`<li>${icon('check')}<bdi>${reword(description || name)}</bdi></li>`)}
          </ul>`
      : nothing
  }
    ${
      method === 'api_key'
        ? html`<label class="field"><span class="label">${t('apiKey', { provider })}</span>
              <input name="apiKey" type="password" required autocomplete="off" /></label>
            <small class="fine">${icon('lock')}${t('apiKeyHint')}</small>`
        : nothing
    }`;
}
