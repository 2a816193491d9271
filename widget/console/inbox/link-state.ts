import { html, nothing } from 'lit';
import { notice } from '../ui/pieces.js';
import { liveInbox } from './live-inbox.js';

/** Says so when what is shown may be behind. */
export function linkState(): unknown {
  const { online, entries, error } = liveInbox;
  const words = error?.message ?? (entries && 'The connection is lost. This catches up by itself once it is back.');
  return html`<div class="link-state" role="status">${online || !words ? nothing : notice('warn', words)}</div>`;
}
