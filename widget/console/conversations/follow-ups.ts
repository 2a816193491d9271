import type { UnknownOutcome } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { csvButton } from '../customers/csv-button.js';
import { staffName } from '../shell/staff-name.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, failedWith } from '../ui/action.js';
import { Conflict } from '../ui/conflict.js';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { Paged } from '../ui/paging.js';
import { button, emblem, facts, heading, tabs } from '../ui/pieces.js';
import { blank, failure, loaded } from '../ui/states.js';
import { revealed } from '../ui/text.js';
import { toast } from '../ui/toast.js';
import { customerLink } from './customer.js';

/** Actions with an unknown outcome. Foyer never sends one again by itself, so someone has to look. */
export class FollowUps extends TenantView {
  readonly #exporting = new Action(this);
  readonly #list = new Paged(this, {
    key: () => this.#done,
    page: async (after) => {
      const { outcomes, next } = await this.tenant.conversations.unknownOutcomes({ followedUp: this.#done, after });
      return { items: outcomes, next };
    },
    everyMs: 15_000,
  });

  get #done(): boolean {
    return this.query('show') === 'done';
  }

  async #settle({ conversationId, turnId }: UnknownOutcome): Promise<void> {
    let ifOpen = true;
    const saved = await ask({
      title: 'Mark as followed up',
      about: 'This only takes it off the list. Nothing is sent to the tool or the customer.',
      fields: (problems) => field({ name: 'note', label: 'What did you find?', rows: 3, hint: 'Optional.', problems }),
      confirm: 'Mark as followed up',
      submit: async ({ note }) => {
        try {
          const mark = { by: staffName(), note: note || undefined, ifOpen };
          await this.tenant.conversations.followUp(conversationId, turnId, mark);
        } catch (error) {
          if (!failedWith(error, 'conflict')) throw error;
          const { by = 'Someone else', note: theirs } = (await this.#markOf(turnId)) ?? {};
          ifOpen = false;
          throw new Conflict(
            `${by} followed this up meanwhile${theirs ? `: “${theirs}”` : '.'}`,
            'Yours was not saved. Mark it again to add your note to theirs.',
          );
        }
      },
    });
    if (saved) toast('Marked as followed up');
    this.changed();
    await this.#list.resource.reload();
  }

  async #markOf(turnId: string, after?: string): Promise<UnknownOutcome['followUp']> {
    const { outcomes, next } = await this.tenant.conversations.unknownOutcomes({ followedUp: true, limit: 200, after });
    const found = outcomes.find((one) => one.turnId === turnId);
    return found || !next ? found?.followUp : this.#markOf(turnId, next);
  }

  #entry(outcome: UnknownOutcome): TemplateResult {
    const { conversationId, turnId, at, actions, followUp, earlier = [] } = outcome;
    return html`<li class="entry">
      ${followUp ? emblem('good', 'check') : emblem('bad', 'alert')}
      <div class="grow stack tight">
        ${actions.map(
          ({ agent, tool, arguments: given }) => html`<div><b><bdi>${tool}</bdi></b>
              <small class="clip">Sent by <bdi>${agent}</bdi> for ${customerLink(this.tenant.id, outcome)} · ${ago(at)}</small></div>
            ${facts(
              Object.entries(given).map(([name, value]) => [
                revealed(name),
                html`<code>${revealed(JSON.stringify(value))}</code>`,
              ]),
            )}`,
        )}
        ${(followUp ? [...earlier, followUp] : []).map(
          (
            mark,
          ) => html`<p><small>Followed up ${ago(mark.at)}${mark.by ? html` by <bdi>${mark.by}</bdi>` : nothing}</small><br>
            <bdi class="verbatim">${mark.note}</bdi></p>`,
        )}
      </div>
      <div class="row">
        ${
          outcome.conversationDeleted
            ? html`<small>Conversation deleted</small>`
            : html`<a class="button small quiet" href=${this.link(['conversations', conversationId], { turn: turnId })}>See the turn</a>`
        }
        ${followUp || !this.may('tenant.conversations.followUp') ? nothing : button('Mark as followed up', () => this.#settle(outcome), { look: 'small', icon: 'check' })}
      </div>
    </li>`;
  }

  protected override render(): TemplateResult {
    const empty = this.#done
      ? blank('check', 'Nothing has been followed up', 'What you mark as followed up is kept here, with your note.')
      : blank('check', 'Nothing to follow up', 'No action is left in doubt.');
    return html`${heading(
      'Follow-ups',
      'Actions with an unknown outcome: they were sent and no answer came back. Check whether each took effect.',
      this.may('tenant.csv.unknownOutcomes')
        ? csvButton(this.#exporting, (format) => this.tenant.csv.unknownOutcomes({ followedUp: this.#done, ...format }))
        : nothing,
    )}${failure(this.#exporting.error)}
      ${tabs('Follow-ups', [
        { label: 'To check', href: this.link(['follow-ups']), current: !this.#done },
        { label: 'Followed up', href: this.link(['follow-ups'], { show: 'done' }), current: this.#done },
      ])}
      <div class="card">${loaded(this.#list.resource, ({ items }) =>
        items.length > 0 ? html`<ul>${items.map((one) => this.#entry(one))}</ul>${this.#list.more()}` : empty,
      )}</div>`;
  }
}
