import type { ApproveOptions, ContractDiff, ContractVersion } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { operatorName } from '../shell/operator-name.js';
import { href } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { ask } from '../ui/dialog.js';
import { captioned, field, select, submitted } from '../ui/fields.js';
import { ago } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button, card, heading, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { revealed } from '../ui/text.js';
import { toast } from '../ui/toast.js';
import { Choices } from './choices.js';
import { aboutCard, diffCard, findingsCard } from './evidence.js';
import { CAUSES, RISKS, riskBadge, statusBadge } from './words.js';

const INSTALLS = [
  ['required', 'Each customer adds it first'],
  ['automatic', 'On for every customer'],
] as const;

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
    about: 'It stops at once, and so does every call that waits on a card.',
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
  readonly #review = new Resource(this, {
    read: async () => {
      const version = await this.tenant.contracts.get(this.workspace.route.item);
      return { choices: new Choices(version), diff: await this.tenant.contracts.diff(version.id) };
    },
  });

  async #decided(words: string): Promise<void> {
    this.changed();
    await this.#review.reload();
    toast(words);
    await this.updateComplete;
    this.querySelector<HTMLElement>('.decision')?.focus();
  }

  #approve(choices: Choices, { note, ...secrets }: Record<string, string>): Promise<boolean> {
    const { id, status } = choices.version;
    const given = Object.entries(secrets).filter(([, value]) => value);
    const options: ApproveOptions = {
      ...choices.approval,
      by: operatorName(),
      note: note || undefined,
      credentials: given.length > 0 ? Object.fromEntries(given) : undefined,
    };
    return this.#action.run(async () => {
      await this.tenant.contracts.approve(id, options);
      this.querySelector('form')?.reset();
      await this.#decided(status === 'approved' ? 'Saved' : 'Approved. Customers can use it now');
    });
  }

  async #decide(decision: keyof typeof DECISIONS, id: string): Promise<void> {
    const made = await ask({
      ...DECISIONS[decision],
      fields: (problems) =>
        field({ name: 'note', label: 'Reason', hint: 'Optional. It goes in the audit log.', problems }),
      submit: ({ note }) => this.tenant.contracts[decision](id, { by: operatorName(), note: note || undefined }),
    });
    if (made) await this.#decided(DECISIONS[decision].done);
  }

  #refresh(id: string): Promise<boolean> {
    return this.#action.run(async () => {
      const found = await this.tenant.contracts.refresh(id);
      this.changed();
      toast(found.changed ? 'The agent has changed. This is its new version' : 'The agent is as you approved it');
      if (found.changed) location.assign(this.link(['review', found.id]));
    });
  }

  #credentials({ contract: { auth }, status }: ContractVersion): unknown {
    const secret = { type: 'password', autocomplete: 'new-password' } as const;
    const kept =
      status === 'approved' ? 'Leave it empty to keep the stored one.' : 'Stored encrypted, and never shown again.';
    if (auth.type === 'api_key' && auth.owner === 'tenant')
      return field({ ...secret, name: 'api_key', label: 'API key', hint: kept });
    if (auth.type !== 'oauth2') return nothing;
    return html`<details ?open=${!auth.registration_url}><summary>OAuth client</summary><div class="stack tight">
      ${field({
        name: 'client_id',
        label: 'Client id',
        hint: auth.registration_url ? 'Optional. Foyer can register a client itself.' : undefined,
      })}
      ${field({ ...secret, name: 'client_secret', label: 'Client secret', hint: kept })}</div></details>`;
  }

  #form(choices: Choices): TemplateResult {
    const { version, offered } = choices;
    const { id, status, configured } = version;
    const { busy, error } = this.#action;
    const tally = (['read', 'write', 'side_effect', 'admin'] as const).map((risk) => {
      const tools = offered.filter((tool) => choices.of(tool).risk === risk).length;
      return tools > 0 ? riskBadge(risk, `${tools} ${RISKS[risk].label.toLowerCase()}`) : nothing;
    });
    const choose = (install: Choices['install']): void => {
      choices.install = install;
      this.requestUpdate();
    };
    return html`<form class="body stack" @keydown=${holdEnter} @submit=${submitted((values) => this.#approve(choices, values))}>
      <div class="row wrap">${offered.length > 0 ? tally : html`<span class="muted">No tool is offered.</span>`}</div>
      ${configured ? nothing : captioned('Install', select('Install', INSTALLS, choices.install, choose))}
      ${this.#credentials(version)}
      ${field({ name: 'note', label: 'Note', placeholder: 'Optional, for the audit log' })}
      ${failure(error)}
      <div class="row verdict">
        ${button(
          status === 'pending' ? 'Reject' : 'Revoke',
          () => this.#decide(status === 'pending' ? 'reject' : 'revoke', id),
          { look: 'danger' },
        )}
        ${button(status === 'pending' ? 'Approve' : 'Save changes', 'submit', {
          look: status === 'pending' || choices.changed ? 'primary' : '',
          icon: 'check',
          busy,
        })}
      </div>
    </form>`;
  }

  #decision(choices: Choices, editable: boolean): TemplateResult {
    const { id, status, by, note, decided_at, inherited_from } = choices.version;
    const record =
      decided_at &&
      html`Decided ${ago(decided_at)}${by ? html` by <bdi>${by}</bdi>` : nothing}${note ? html`: “${revealed(note)}”` : '.'}`;
    const about = record || 'Customers get this version once you approve it.';
    if (editable) return card('Decision', this.#form(choices), { about });
    let next: unknown = html`<p class="muted">To approve this agent, submit it again.</p>`;
    if (status === 'superseded')
      next = decided_at
        ? button('Roll back to this version', () => this.#decide('rollback', id), { icon: 'undo' })
        : html`<p class="muted">A newer version came before this one was reviewed.</p>`;
    if (inherited_from)
      next = notice(
        'info',
        html`Inherited from <a href=${href([inherited_from, 'review'])}>${inherited_from}</a>, where it is reviewed.`,
      );
    return card('Decision', html`<div class="body">${next}</div>`, { about: record });
  }

  #content({ choices, diff }: { choices: Choices; diff: ContractDiff }): TemplateResult {
    const { version } = choices;
    const { id, agent_id, display_name, status, cause, findings, contract, inherited_from } = version;
    const editable = (status === 'pending' || status === 'approved') && !inherited_from;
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
      <div class="columns">
        <div class="stack">
          ${findingsCard(findings)}${diffCard(diff, version)}
          <console-tools .choices=${choices} ?editable=${editable} @chosen=${() => this.requestUpdate()}></console-tools>
        </div>
        <div class="stack decision sticky" tabindex="-1">${this.#decision(choices, editable)}${aboutCard(version)}</div>
      </div>`;
  }

  protected override render(): TemplateResult {
    return html`<a class="back" href=${this.link(['review'])}>${icon('back')}Review</a>
      ${this.#review.value ? nothing : html`<h1 class="unseen">Contract</h1>`}
      ${loaded(this.#review, (review) => this.#content(review), 'card')}`;
  }
}
