import type { AgentContractTool } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import { defaultConfirmation } from '../../../shared/contract.js';
import { searchBox, select } from '../ui/fields.js';
import { count } from '../ui/format.js';
import { badge, button, card } from '../ui/pieces.js';
import { jsonBlock, revealed } from '../ui/text.js';
import { View } from '../ui/view.js';
import type { Choices, ToolChoice } from './choices.js';
import { RISKS, riskBadge } from './words.js';

const PAGE = 40;
const SEARCHED_FROM = 9;
const RISK_CHOICES = (['read', 'write', 'side_effect', 'admin'] as const).map(
  (risk) => [risk, RISKS[risk].label] as const,
);
const CONFIRMATIONS = [
  ['none', 'Runs at once'],
  ['confirm', 'Customer confirms'],
  ['type_to_confirm', 'Customer types to confirm'],
] as const;

/** A contract's tools, each with the reviewer's choices. Fires `chosen`. */
export class ToolList extends View {
  static override properties = {
    choices: { attribute: false },
    editable: { type: Boolean },
    filter: { state: true },
    shown: { state: true },
  };
  declare choices: Choices;
  editable = false;
  filter = '';
  shown = PAGE;

  #choose(tools: AgentContractTool[], change: Partial<ToolChoice>): void {
    for (const tool of tools) this.choices.set(tool, change);
    this.requestUpdate();
    this.emit('chosen');
  }

  #tool(tool: AgentContractTool): TemplateResult {
    const { version } = this.choices;
    const { name, title, description, input_schema, output_schema, output_hints, intents } = tool;
    const { offered, risk, confirmation } = this.choices.of(tool);
    const scopes = version.effective.tools.find((served) => served.name === name)?.scopes ?? tool.scopes;
    const flagged = version.findings.some((finding) => finding.tool === name && finding.severity !== 'info');
    const locked = !this.editable || !offered;
    return html`<li class="tool ${offered ? '' : 'left-out'}">
      <input type="checkbox" aria-label="Offer ${name}" .checked=${live(offered)} ?disabled=${!this.editable}
        @change=${() => this.#choose([tool], { offered: !offered })}>
      <div class="stack tight">
        <div class="row wrap"><b>${revealed(title)}</b><code class="chip">${revealed(name)}</code>
          ${offered ? riskBadge(risk) : badge('plain', 'Left out')}
          ${flagged ? badge('bad', 'See findings', 'alert') : nothing}</div>
        <p class="muted">${revealed(description.startsWith(`${title}\n`) ? description.slice(title.length + 1) : description)}</p>
        ${
          scopes.length > 0
            ? html`<div class="row wrap"><small>Scopes</small>${scopes.map((scope) => html`<code class="chip">${revealed(scope)}</code>`)}</div>`
            : nothing
        }
        ${
          offered && risk !== 'read' && confirmation === 'none'
            ? html`<small class="problem">This changes something without asking the customer.</small>`
            : nothing
        }
        ${risk === tool.risk ? nothing : html`<small>Submitted as: ${RISKS[tool.risk].label}</small>`}
        <details><summary>Schema</summary>${jsonBlock({ input_schema, output_schema, output_hints, intents })}</details>
      </div>
      <div class="stack tight">
        ${select(
          `Risk of ${name}`,
          RISK_CHOICES,
          risk,
          (chosen) => this.#choose([tool], { risk: chosen, confirmation: defaultConfirmation(chosen) }),
          locked,
        )}
        ${select(
          `Confirmation of ${name}`,
          CONFIRMATIONS,
          confirmation,
          (chosen) => this.#choose([tool], { confirmation: chosen }),
          locked,
        )}
      </div>
    </li>`;
  }

  protected override render(): TemplateResult {
    const { tools, protocol } = this.choices.version.contract;
    const wanted = this.filter.trim().toLowerCase();
    const matches = tools.filter(({ name, title, description }) =>
      `${name} ${title} ${description}`.toLowerCase().includes(wanted),
    );
    const all = (label: string, offered: boolean): unknown =>
      this.editable ? button(label, () => this.#choose(matches, { offered }), { look: 'quiet' }) : nothing;
    const toolbar = html`<div class="body toolbar">${searchBox('Find a tool', this.filter, (filter) =>
      Object.assign(this, { filter, shown: PAGE }),
    )}
      ${all(wanted ? 'Offer these' : 'Offer all', true)}${all(wanted ? 'Leave these out' : 'Leave all out', false)}</div>`;
    const more = button(
      `Show more of ${count(matches.length)}`,
      () => Object.assign(this, { shown: this.shown + PAGE }),
      { look: 'quiet small' },
    );
    const shared = protocol === 'a2a_peer' ? ' An A2A agent’s skills share one risk.' : '';
    return card(
      'Tools',
      html`${tools.length >= SEARCHED_FROM ? toolbar : nothing}
        <ul>${repeat(
          matches.slice(0, this.shown),
          ({ name }) => name,
          (tool) => this.#tool(tool),
        )}</ul>
        ${
          matches.length === 0
            ? html`<p class="body muted">${wanted ? 'No tool matches.' : 'This agent lists no tools.'}</p>`
            : nothing
        }
        ${matches.length > this.shown ? html`<div class="more">${more}</div>` : nothing}`,
      {
        about: `${count(this.choices.offered.length)} of ${count(tools.length)} offered. The model reads each description as it stands.${shared}`,
      },
    );
  }
}
