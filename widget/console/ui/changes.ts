import { html, nothing, type TemplateResult } from 'lit';
import type { Difference } from '../../../shared/differences.js';
import { badge } from './pieces.js';
import { revealed } from './text.js';

/** Values are never cut short: the end of a long text is where an order to the model would hide. */
export function differenceList(changes: Difference[]): TemplateResult {
  const side = (tone: string, label: string, value: unknown): unknown => {
    if (value === undefined) return nothing;
    const flat = Array.isArray(value) && value.every((item) => typeof item !== 'object');
    const text = typeof value === 'string' ? value || '""' : JSON.stringify(value, null, flat ? 0 : 2);
    return html`<pre class="side ${tone}"><span class="unseen">${label} </span>${revealed(text)}</pre>`;
  };
  return html`<ul class="changes">
    ${changes.map(({ path, before, after }) => {
      const kind =
        before === undefined
          ? badge('good', 'Added')
          : after === undefined
            ? badge('bad', 'Removed')
            : badge('warn', 'Changed');
      return html`<li><div class="row">${kind}<code>${revealed(path.join('.'))}</code></div>
        ${side('bad', 'Before:', before)}${side('good', 'After:', after)}</li>`;
    })}
  </ul>`;
}
