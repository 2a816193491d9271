import { html, type TemplateResult } from 'lit';

/** All that draws nothing, but for line breaks, tabs, and what holds an emoji together. */
const INVISIBLE = /((?!(?<=\p{Emoji}\ufe0f?)[\ufe0f\u200d](?!\p{DI}))[\p{Cf}\p{DI}]|[^\P{Cc}\t\n\r])/u;

/** Someone else's words, whole. They cannot turn the text around them, and what would be invisible is spelled out. */
export function revealed(text: string): TemplateResult {
  const pieces = text.split(INVISIBLE).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const code = piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    return html`<mark title="An invisible character">U+${code}</mark>`;
  });
  return html`<bdi class="verbatim">${pieces}</bdi>`;
}

export function jsonBlock(value: unknown): TemplateResult {
  const text = typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
  return html`<pre class="snippet">${revealed(text)}</pre>`;
}

export function initials(name: string): string {
  const letters = name.match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]/gu) ?? [];
  return letters.slice(0, 2).join('').toUpperCase();
}
