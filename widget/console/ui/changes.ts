import { html, nothing, type TemplateResult } from 'lit';
import { isRecord } from '../../../shared/json.js';
import { badge } from './pieces.js';
import { revealed } from './text.js';

export interface Difference {
  path: string[];
  before?: unknown;
  after?: unknown;
}

/** Where two documents differ. A list counts as one value. */
export function differences(before: unknown, after: unknown, path: string[] = []): Difference[] {
  if (!isRecord(before) || !isRecord(after)) {
    return JSON.stringify(before) === JSON.stringify(after) ? [] : [{ path, before, after }];
  }
  const [was, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...was.keys(), ...now.keys()])].flatMap((key) =>
    differences(was.get(key), now.get(key), [...path, key]),
  );
}

/** Values are never cut short: the end of a long text is where an order to the model would hide. */
export function differenceList(changes: Difference[]): TemplateResult {
  const side = (tone: string, label: string, value: unknown): unknown => {
    if (value === undefined) return nothing;
    const text = typeof value === 'string' ? value || '""' : JSON.stringify(value, null, 2);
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
