import { html, nothing, type TemplateResult } from 'lit';
import { ref } from 'lit/directives/ref.js';
import type { Difference } from '../../../shared/differences.js';
import { differenceList } from './changes.js';
import { notice } from './pieces.js';
import { revealed } from './text.js';

/** A write was refused because someone changed what the page showed. `message` says who did what. */
export class Conflict extends Error {
  constructor(
    message: string,
    /** What became of this person's own work, and how to go on. */
    readonly advice: string,
    readonly changes: Difference[] = [],
  ) {
    super(message);
  }
}

function bringIntoView(element: Element | undefined): void {
  requestAnimationFrame(() => element?.closest('.notice')?.scrollIntoView({ block: 'nearest' }));
}

export function conflictNotice({ message, advice, changes }: Conflict, controls: unknown = nothing): TemplateResult {
  return notice(
    'bad',
    html`<div class="stack tight" ${ref(bringIntoView)}><p><b>${revealed(message)}</b> ${advice}</p>
      ${
        changes.length > 0
          ? html`<div class="theirs" role="group" aria-label="What changed" tabindex="0">${differenceList(changes)}</div>`
          : nothing
      }
      ${controls === nothing ? nothing : html`<div class="row wrap">${controls}</div>`}</div>`,
  );
}
