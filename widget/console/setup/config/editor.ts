import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { typed } from '../../ui/fields.js';
import type { Mark } from './config-text.js';

function coloured(line: string): unknown {
  if (/^\s*#/.test(line)) return html`<span class="muted">${line}</span>`;
  const [, indent, key, rest] = /^([ -]*)([\w.*"'-]+:)( .*|)$/.exec(line) ?? [];
  return key ? html`${indent}<span class="key">${key}</span>${rest}` : line;
}

function keepIndent(event: KeyboardEvent): void {
  const { target } = event;
  if (event.key !== 'Enter' || event.isComposing || !(target instanceof HTMLTextAreaElement)) return;
  const line = target.value.slice(0, target.selectionStart).split('\n').at(-1) ?? '';
  const indent = ' '.repeat(line.length - line.trimStart().length + (line.endsWith(':') ? 2 : 0));
  // It is the only way to insert text that Undo can take back.
  if (document.execCommand('insertText', false, `\n${indent}`)) event.preventDefault();
}

/** A clear text area over a drawing of its own text, which adds numbers, colours, and each problem on its line. */
export function editor(
  text: string,
  marks: Omit<Mark, 'path'>[],
  input: (text: string) => void,
  { label = 'Config, in YAML', describedBy = 'config-state', placeholder = '# Everything has its default.' } = {},
): TemplateResult {
  const line = (content: string, index: number): TemplateResult => {
    const mark = marks.find((one) => one.line === index + 1);
    const tone = mark ? (mark.severity === 'error' ? 'marked bad' : 'marked warn') : '';
    return html`<div class="line ${tone}">${coloured(content)}${mark ? html`<span class="remark">${mark.message}</span>` : nothing}</div>`;
  };
  return html`<div class="editor"><div class="sheet">
    <div class="lines" aria-hidden="true">${text.split('\n').map(line)}</div>
    <textarea aria-label=${label} aria-describedby=${describedBy}
      aria-invalid=${marks.some(({ severity }) => severity === 'error')}
      spellcheck="false" autocapitalize="off" placeholder=${placeholder} .value=${live(text)}
      @input=${(event: Event) => input(typed(event))} @keydown=${keepIndent}></textarea>
  </div></div>`;
}

export function goToLine(within: Element, line: number): void {
  const area = within.querySelector<HTMLTextAreaElement>('.editor textarea');
  if (!area) return;
  const end = area.value.split('\n').slice(0, line).join('\n').length;
  area.focus({ preventScroll: true });
  area.setSelectionRange(end, end);
  within.querySelectorAll('.line')[line - 1]?.scrollIntoView({ block: 'center' });
}
