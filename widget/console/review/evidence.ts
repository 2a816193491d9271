import type { ContractDiff, ContractVersion, Finding } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { isRecord } from '../../../shared/json.js';
import { PROTOCOLS } from '../../../shared/protocols.js';
import { differenceList } from '../ui/changes.js';
import { ago, plural } from '../ui/format.js';
import { badge, card, facts } from '../ui/pieces.js';
import { revealed } from '../ui/text.js';
import { describeAuth } from './words.js';

const SEVERITIES = [
  { severity: 'error', tone: 'bad', label: 'Error' },
  { severity: 'warning', tone: 'warn', label: 'Warning' },
  { severity: 'info', tone: 'plain', label: 'Note' },
] as const;
const FINDINGS_SHOWN = 8;

export function findingsCard(findings: Finding[]): TemplateResult {
  const rows = SEVERITIES.flatMap(({ severity, tone, label }) =>
    findings
      .filter((finding) => finding.severity === severity)
      .map(
        ({ tool, message }) =>
          html`<li class="finding">${badge(tone, label)}
            <p>${tool ? html`<code class="chip">${revealed(tool)}</code> ` : nothing}${revealed(message)}</p></li>`,
      ),
  );
  const rest = rows.slice(FINDINGS_SHOWN);
  return card(
    'Findings',
    html`<div class="body stack tight">
      ${
        rows.length === 0
          ? html`<p class="muted">The automatic checks found nothing. They do not replace reading the tools.</p>`
          : html`<ul class="stack tight">${rows.slice(0, FINDINGS_SHOWN)}</ul>`
      }
      ${
        rest.length > 0
          ? html`<details><summary>${plural(rest.length, 'more finding')}</summary><ul class="stack tight">${rest}</ul></details>`
          : nothing
      }
    </div>`,
  );
}

/** A whole tool that comes or goes. The rest of a new one is under Tools. */
export function gist(tool: unknown): unknown {
  return isRecord(tool) ? `${tool.risk}: ${tool.description}` : tool;
}

/** Nothing for an agent's first version, all of which is new. */
export function diffCard({ from, changes }: ContractDiff, { status }: ContractVersion): unknown {
  if (!from) return nothing;
  const list = changes.map(({ tool, path, before, after }) => ({
    path: [tool ?? '', path].filter(Boolean),
    before: path ? before : gist(before),
    after: path ? after : gist(after),
  }));
  const against = status === 'approved' ? 'the version before' : 'the approved version';
  return card('Changes', list.length > 0 ? differenceList(list) : nothing, {
    about: `${plural(list.length, 'change')} against ${against}.`,
  });
}

export function aboutCard({ contract, effective, created_at, last_check, hash }: ContractVersion): TemplateResult {
  const { locator, tool_discovery, publisher, protocol, intents } = contract;
  const { auth } = effective;
  const text = (value: string | undefined): unknown => value && revealed(value);
  const scopes = Object.entries(auth.type === 'oauth2' ? auth.scopes : {}).map(
    ([name, words]) => html`<p><code class="chip">${revealed(name)}</code> ${revealed(words)}</p>`,
  );
  return card(
    'About',
    html`<div class="body stack"><p>${revealed(contract.description)}</p>
      ${facts([
        ['Protocol', PROTOCOLS[protocol].title],
        ['Publisher', text(publisher)],
        ['Calls go to', 'url' in locator && text(locator.url)],
        ['Read from', text(tool_discovery.url)],
        ['Sign-in', text(describeAuth(auth))],
        ['Tokens from', auth.type === 'oauth2' && text(auth.token_url)],
        ['Scopes', scopes.length > 0 && scopes],
        ['Intents', text(intents.join(', '))],
        ['Arrived', ago(created_at)],
        [
          'Last check',
          last_check &&
            html`${ago(last_check.at)}${last_check.error ? html`<p class="problem">${revealed(last_check.error)}</p>` : nothing}`,
        ],
        ['Hash', html`<code title=${hash}>${hash.slice(0, 12)}</code>`],
      ])}</div>`,
  );
}
