import type { Note } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { clock } from '../ui/format.js';
import { badge, iconButton } from '../ui/pieces.js';

/** A private note among the messages. `remove` is given to those who may delete it. */
export function noteSlip({ author = 'Staff', text, createdAt }: Note, remove?: () => unknown): TemplateResult {
  return html`<li class="message note">
    <div class="row byline">${badge('warn', 'Private note', 'lock')}<b class="clip"><bdi>${author}</bdi></b>${clock(createdAt)}
      ${remove ? iconButton('trash', 'Delete this note', remove) : nothing}</div>
    <div class="bubble"><p class="verbatim" dir="auto">${text}</p></div>
  </li>`;
}
