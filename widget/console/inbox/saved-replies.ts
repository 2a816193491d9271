import type { SavedReply } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { TenantView } from '../shell/tenant-view.js';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { button, iconButton } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { backTo } from './back-link.js';

/** The tenant's saved replies, to add, change and delete. */
export class SavedRepliesPage extends TenantView {
  readonly #replies = new Resource(this, { read: () => this.tenant.savedReplies.list() });

  async #edit(reply?: SavedReply): Promise<void> {
    const { savedReplies } = this.tenant;
    await ask({
      title: reply ? 'Edit the saved reply' : 'New saved reply',
      fields: (problems) => [
        field({
          name: 'shortcut',
          label: 'Shortcut',
          value: reply?.shortcut,
          hint: 'One word. Type it after a / to insert the reply.',
          required: true,
          problems,
        }),
        field({
          name: 'text',
          label: 'Text',
          rows: 6,
          value: reply?.text,
          required: true,
          hint: html`<code>{{customer}}</code> becomes the customer's name, and <code>{{me}}</code> yours.`,
          problems,
        }),
      ],
      confirm: 'Save',
      submit: async ({ shortcut = '', text = '' }) => {
        const isSame = shortcut.replace(/^\//, '').toLowerCase() === reply?.shortcut;
        await savedReplies.put(shortcut, { text, ifNew: !isSame });
        if (reply && !isSame) await savedReplies.delete(reply.shortcut);
      },
    });
    await this.#replies.reload();
  }

  async #delete({ shortcut }: SavedReply): Promise<void> {
    await ask({
      title: `Delete /${shortcut}?`,
      about: 'It goes for the whole team.',
      confirm: 'Delete',
      danger: true,
      submit: () => this.tenant.savedReplies.delete(shortcut),
    });
    await this.#replies.reload();
  }

  #list(replies: SavedReply[]): TemplateResult {
    if (replies.length === 0)
      return blank(
        'book',
        'No saved replies yet',
        'Save an answer that you give often, and the whole team can insert it.',
      );
    const controls = (reply: SavedReply): unknown[] => [
      button('Edit', () => this.#edit(reply), { look: 'small', name: `Edit /${reply.shortcut}` }),
      iconButton('trash', `Delete /${reply.shortcut}`, () => this.#delete(reply)),
    ];
    return html`<ul class="card">${replies.map(
      (reply) => html`<li class="entry"><div class="grow"><b><bdi>/${reply.shortcut}</bdi></b>
        <p class="muted verbatim" dir="auto">${reply.text}</p></div>
        ${this.may('tenant.savedReplies.put') ? html`<div class="row">${controls(reply)}</div>` : nothing}</li>`,
    )}</ul>`;
  }

  protected override render(): TemplateResult {
    return html`<div class="row wrap bar-top">${backTo(this.link(['inbox']), 'Inbox')}
        <div class="grow"><h2>Saved replies</h2><small>Type / in a reply to insert one.</small></div>
        ${this.may('tenant.savedReplies.put') ? button('New reply', () => this.#edit(), { look: 'primary', icon: 'plus' }) : nothing}</div>
      <div class="log" role="region" aria-label="Replies" tabindex="0">${loaded(this.#replies, (replies) => this.#list(replies))}</div>`;
  }
}
