import { html, nothing, type TemplateResult } from 'lit';
import { type IconName, icon } from './icons.js';
import { toast } from './toast.js';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'special' | 'plain';

export function badge(tone: Tone, text: unknown, symbol?: IconName): TemplateResult {
  return html`<span class="badge ${tone}">${symbol ? icon(symbol) : nothing}<span class="clip">${text}</span></span>`;
}

export function emblem(tone: Tone, symbol: IconName): TemplateResult {
  return html`<span class="emblem ${tone}">${icon(symbol)}</span>`;
}

export function notice(tone: Tone, content: unknown, controls: unknown = nothing): TemplateResult {
  const symbol = tone === 'good' ? 'check' : tone === 'bad' || tone === 'warn' ? 'alert' : 'info';
  return html`<div class="notice ${tone}" role=${tone === 'bad' ? 'alert' : nothing}>
    ${icon(symbol)}<div class="grow">${content}</div>${controls}
  </div>`;
}

interface ButtonOptions {
  /** Any of `primary`, `danger`, `quiet` and `small`. */
  look?: string;
  icon?: IconName;
  busy?: boolean;
  disabled?: boolean;
  /** The accessible name, where the label alone does not say what it acts on. */
  name?: string;
}

/** With `'submit'` it submits its form. A disabled one keeps the focus, so the keyboard does not lose its place. */
export function button(label: string, act: 'submit' | (() => unknown), options: ButtonOptions = {}): TemplateResult {
  const { look = '', busy = false, disabled = false, name } = options;
  const press = (event: MouseEvent): void => {
    // The second click of a double click would overrule a conflict that nobody has read.
    if (busy || disabled || (act === 'submit' && event.detail > 1)) event.preventDefault();
    else if (act !== 'submit') act();
  };
  return html`<button type=${act === 'submit' ? act : 'button'} class="button ${look}" aria-busy=${busy}
    aria-disabled=${busy || disabled} aria-label=${name ?? nothing} title=${label ? nothing : name} @click=${press}
    >${options.icon ? icon(options.icon) : nothing}${label}</button>`;
}

export function iconButton(symbol: IconName, name: string, act: () => unknown): TemplateResult {
  return button('', act, { look: 'quiet square', icon: symbol, name });
}

export function heading(title: unknown, about: unknown, controls: unknown = nothing): TemplateResult {
  return html`<div class="heading"><div class="grow"><h1>${title}</h1><p>${about}</p></div>${controls}</div>`;
}

export function card(
  title: unknown,
  content: unknown,
  options: { about?: unknown; controls?: unknown } = {},
): TemplateResult {
  const { about, controls } = options;
  return html`<section class="card">
    <header><div class="grow"><h2>${title}</h2>${about ? html`<p>${about}</p>` : nothing}</div>${controls}</header>
    ${content}
  </section>`;
}

export function tabs(name: string, entries: { label: string; href: string; current: boolean }[]): TemplateResult {
  return html`<nav class="tabs" aria-label=${name}>
    ${entries.map(
      ({ label, href, current }) => html`<a href=${href} aria-current=${current ? 'page' : nothing}>${label}</a>`,
    )}
  </nav>`;
}

/** A column whose name starts with `>` is aligned to the end; one in brackets is named only for screen readers. */
export function table(columns: string[], rows: unknown): TemplateResult {
  const head = (column: string): TemplateResult =>
    column.startsWith('(')
      ? html`<th scope="col"><span class="unseen">${column.slice(1, -1)}</span></th>`
      : html`<th scope="col" class=${column.startsWith('>') ? 'end' : ''}>${column.replace(/^>/, '')}</th>`;
  return html`<div class="scroll"><table><thead><tr>${columns.map(head)}</tr></thead><tbody>${rows}</tbody></table></div>`;
}

/** Entries with no value are left out. */
export function facts(entries: [label: unknown, value: unknown][]): TemplateResult {
  const known = entries.filter(([, value]) => value || value === 0);
  return html`<dl class="facts">${known.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}

export function copyable(what: string, text: string): TemplateResult {
  const copy = async ({ currentTarget }: Event): Promise<void> => {
    const code = currentTarget instanceof Element ? currentTarget.previousElementSibling : null;
    try {
      await navigator.clipboard.writeText(text);
      toast(`Copied the ${what}`);
    } catch {
      // Plain HTTP has no clipboard.
      if (code) getSelection()?.selectAllChildren(code);
      toast('Selected. Press Ctrl+C or ⌘C to copy it');
    }
  };
  return html`<div class="snippet"><pre>${text}</pre>
    <button type="button" class="button small" aria-label="Copy the ${what}" @click=${copy}>${icon('copy')}Copy</button></div>`;
}
