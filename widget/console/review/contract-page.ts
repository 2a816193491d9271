import type { ContractDiff, ContractVersion } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { href } from '../shell/route.js';
import { staffName } from '../shell/staff-name.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, failedWith } from '../ui/action.js';
import { conflictNotice } from '../ui/conflict.js';
import { ask } from '../ui/dialog.js';
import { field, submitted } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button, card, heading, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { revealed } from '../ui/text.js';
import { toast } from '../ui/toast.js';
import { approvalFields } from './approval-fields.js';
import { Choices, Edits } from './choices.js';
import { aboutCard, diffCard, findingsCard } from './evidence.js';
import { keepEdits, keptEdits } from './kept-edits.js';
import { ContractConflict, conflictBetween, isOpen, type Reading } from './overtaken.js';
import { CAUSES, statusBadge } from './words.js';

interface Review extends Reading {
  choices: Choices;
  diff: ContractDiff;
}

const DECISIONS = {
  reject: {
    title: 'Reject this version?',
    about: 'It will not serve customers. An approved version goes on serving.',
    confirm: 'Reject',
    danger: true,
    done: 'Rejected',
  },
  revoke: {
    title: 'Revoke this agent?',
    about: 'It stops at once, whichever of its versions serves, and so does every call that waits on a card.',
    confirm: 'Revoke',
    danger: true,
    done: 'Revoked',
  },
  rollback: {
    title: 'Serve this version again?',
    about: 'It takes the approved version’s place, as it was approved then.',
    confirm: 'Roll back',
    danger: false,
    done: 'Rolled back',
  },
};

/** Enter in a note or a key must not approve. */
function holdEnter(event: KeyboardEvent): void {
  if (event.key === 'Enter' && !(event.target instanceof Element && event.target.matches('button, summary')))
    event.preventDefault();
}

/** One version of a contract: the evidence, the reviewer's choices, and the decision. */
export class ContractPage extends TenantView {
  readonly #action = new Action(this);
  #edits = new Edits();
  readonly #review = new Resource<Review>(this, {
    read: async () => {
      const { contracts } = this.tenant;
      const version = await contracts.get(this.workspace.route.item);
      const { id, agent_id } = version;
      const [diff, siblings] = await Promise.all([contracts.diff(id), contracts.list({ agent_id })]);
      if (!this.#review.value) this.#edits = keptEdits(id);
      return { version, siblings, diff, choices: new Choices(version, this.#edits) };
    },
  });

  protected override updated(): void {
    const id = this.#review.value?.version.id;
    if (id) keepEdits(id, this.#edits);
  }

  async #decided(words: string): Promise<void> {
    this.#edits = new Edits();
    this.#action.clear();
    this.changed();
    await this.#review.reload();
    toast(words);
    await this.updateComplete;
    this.querySelector<HTMLElement>('.decision')?.focus();
  }

  /** Makes a decision that holds only for what `seen` showed. Otherwise the page catches up, and says what changed. */
  async #over(seen: Reading, advice: string, decide: (revision: string) => Promise<unknown>): Promise<void> {
    try {
      await decide(seen.version.revision);
    } catch (error) {
      if (!failedWith(error, 'conflict')) throw error;
      this.changed();
      await this.#review.reload();
      const now = this.#review.value;
      if (!now || now.version.revision === seen.version.revision) throw error;
      throw await conflictBetween(this.tenant.contracts, seen, now, advice);
    }
  }

  async #approve(review: Review): Promise<void> {
    const { version, choices } = review;
    if (!isOpen(version)) return;
    await this.#action.run(async () => {
      await this.#over(review, 'Nothing of yours was saved. What you entered is still here.', (if_revision) =>
        this.tenant.contracts.approve(version.id, { ...choices.approval, by: staffName(), if_revision }),
      );
      await this.#decided(version.status === 'approved' ? 'Saved' : 'Approved. Customers can use it now');
    });
  }

  async #decide(decision: keyof typeof DECISIONS, shown: Reading): Promise<void> {
    const { contracts } = this.tenant;
    const { id, status } = shown.version;
    const made = await ask({
      ...DECISIONS[decision],
      fields: (problems) =>
        field({ name: 'note', label: 'Reason', hint: 'Optional. It goes in the audit log.', problems }),
      submit: ({ note }) => {
        const signature = { by: staffName(), note: note || undefined };
        // Stopping an agent must not wait for a second try, whichever of its versions serves by now.
        if (decision === 'revoke') return contracts.revoke(id, signature);
        // A second try goes by what the conflict showed, unless the button would now mean something else.
        const now = this.#review.value;
        return this.#over(now?.version.status === status ? now : shown, 'Nothing of yours was saved.', (if_revision) =>
          contracts[decision](id, { ...signature, if_revision }),
        );
      },
    });
    if (made) await this.#decided(DECISIONS[decision].done);
  }

  #continueOn({ id, contract }: ContractVersion, { version }: Reading): void {
    const placeOf = ({ auth, locator }: typeof contract): string => JSON.stringify([auth, locator]);
    // A credential was typed for one address, and does not follow the agent to another.
    if (placeOf(contract) !== placeOf(version.contract)) this.#edits.typed = { note: this.#edits.typed.note ?? '' };
    keepEdits(id, this.#edits);
    this.#edits = new Edits();
    keepEdits(version.id, this.#edits);
    location.assign(this.link(['review', id]));
  }

  #refresh(id: string): Promise<boolean> {
    return this.#action.run(async () => {
      const found = await this.tenant.contracts.refresh(id);
      this.changed();
      toast(found.changed ? 'The agent has changed. This is its new version' : 'The agent is as you approved it');
      if (found.changed) location.assign(this.link(['review', found.id]));
    });
  }

  #form(review: Review): TemplateResult {
    const { version, choices } = review;
    const pending = version.status === 'pending';
    const { busy, error } = this.#action;
    const verdict = html`<div class="row verdict">
      ${button(pending ? 'Reject' : 'Revoke', () => this.#decide(pending ? 'reject' : 'revoke', review), { look: 'danger' })}
      ${button(pending ? 'Approve' : 'Save changes', 'submit', {
        look: pending || choices.changed ? 'primary' : '',
        icon: 'check',
        busy,
      })}
    </div>`;
    return html`<form class="body stack" @keydown=${holdEnter} @submit=${submitted(() => this.#approve(review))}>
      ${approvalFields(choices, () => this.requestUpdate())}
      ${error instanceof ContractConflict ? nothing : failure(error)}
      ${isOpen(version) ? verdict : nothing}
    </form>`;
  }

  #conflict(review: Review): unknown {
    const { error } = this.#action;
    if (!(error instanceof ContractConflict)) return nothing;
    const { successor } = error;
    const go = successor
      ? button('Take my changes to that version', () => this.#continueOn(successor, review), { look: 'small primary' })
      : nothing;
    return conflictNotice(error, go);
  }

  #decision(review: Review): TemplateResult {
    const { status, by, note, decided_at, inherited_from } = review.version;
    const record =
      decided_at &&
      html`Decided ${ago(decided_at)}${by ? html` by <bdi>${by}</bdi>` : nothing}${note ? html`: “${revealed(note)}”` : '.'}`;
    const about = record || 'Customers get this version once you approve it.';
    if (!this.may('tenant.contracts.approve'))
      return card('Decision', html`<p class="body muted">A builder or an owner decides on contracts.</p>`, {
        about: record,
      });
    // While a conflict stands, the form stays, to keep what was entered.
    if (isOpen(review.version) || this.#action.error instanceof ContractConflict)
      return card('Decision', this.#form(review), { about });
    let next: unknown = html`<p class="muted">To approve this agent, submit it again.</p>`;
    if (status === 'superseded')
      next = decided_at
        ? button('Roll back to this version', () => this.#decide('rollback', review), { icon: 'undo' })
        : html`<p class="muted">A newer version came before this one was reviewed.</p>`;
    if (inherited_from)
      next = notice(
        'info',
        html`Inherited from <a href=${href([inherited_from, 'review'])}>${inherited_from}</a>, where it is reviewed.`,
      );
    return card('Decision', html`<div class="body">${next}</div>`, { about: record });
  }

  #content(review: Review): TemplateResult {
    const { version, choices, diff } = review;
    const { id, agent_id, display_name, status, cause, findings, contract } = version;
    const editable = isOpen(version) && this.may('tenant.contracts.approve');
    const watched = editable && status === 'approved' && contract.tool_discovery.url;
    const about = html`<span class="row wrap">${statusBadge(version)}
      <span>${agent_id} · version ${revealed(version.version)} · ${CAUSES[cause]} ${ago(version.created_at)}</span></span>`;
    return html`${heading(
      revealed(display_name),
      about,
      watched
        ? button('Check for changes', () => this.#refresh(id), { icon: 'refresh', busy: this.#action.busy })
        : nothing,
    )}
      ${this.#conflict(review)}
      <div class="columns">
        <div class="stack">
          ${findingsCard(findings)}${diffCard(diff, version)}
          <console-tools .choices=${choices} ?editable=${editable} @chosen=${() => this.requestUpdate()}></console-tools>
        </div>
        <div class="stack decision sticky" tabindex="-1">${this.#decision(review)}${aboutCard(version)}</div>
      </div>`;
  }

  protected override render(): TemplateResult {
    return html`<a class="back" href=${this.link(['review'])}>${icon('back')}Review</a>
      ${this.#review.value ? nothing : html`<h1 class="unseen">Contract</h1>`}
      ${loaded(this.#review, (review) => this.#content(review), 'card')}`;
  }
}
