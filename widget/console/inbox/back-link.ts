import { html, type TemplateResult } from 'lit';
import { icon } from '../ui/icons.js';

/** The way back to the list, for a screen that has no room for both. `title` stands in for the list's heading there. */
export function backTo(address: string, title: string): TemplateResult {
  return html`<h1 class="unseen narrow">${title}</h1>
    <a class="button quiet square narrow" href=${address} aria-label="Back to the ${title.toLowerCase()}">${icon('back')}</a>`;
}
