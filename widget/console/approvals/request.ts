import type { Approval, ApprovalStatus } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { ago, plural } from '../ui/format.js';
import { card, facts, notice } from '../ui/pieces.js';
import { jsonBlock, revealed } from '../ui/text.js';

const ENDINGS: Partial<Record<ApprovalStatus, string>> = {
  withdrawn: 'The customer withdrew this request.',
  expired: 'Nobody decided in time, so this request expired.',
  cancelled: 'This request was cancelled.',
};

/** The card as the customer sees it, and the call as it will be sent. */
export function requestCard({ card: shown, tool, arguments: args }: Approval): TemplateResult {
  const given = Object.entries(args).map(([name, value]): [unknown, unknown] => [
    revealed(name),
    html`<code>${revealed(JSON.stringify(value))}</code>`,
  ]);
  return card(
    revealed(shown.title),
    html`<div class="body halves">
      <div class="stack tight"><small>On the customer's card</small>
        ${facts(shown.rows.map(({ label, value }) => [revealed(label), revealed(value)]))}</div>
      <div class="stack tight"><small>Sent to <code>${tool}</code></small>${facts(given)}</div>
    </div>`,
    { about: shown.description && revealed(shown.description) },
  );
}

export function reasonCard({ rule, require, message, facts: read }: Approval['rules'][number]): TemplateResult {
  const fact = ([name, value]: [string, unknown]): TemplateResult =>
    html`<details open><summary>Fact: <code>${name}</code></summary>${jsonBlock(value)}</details>`;
  return card(
    html`Rule: <code>${rule}</code>`,
    html`<div class="body stack tight">${facts([['Needs you unless', require && html`<code>${require}</code>`]])}
      ${Object.entries(read).map(fact)}</div>`,
    { about: message && revealed(message) },
  );
}

/** What staff should know before they decide. */
export function cautions({ id, userId, tool, setback, card: shown }: Approval, queue: Approval[]): unknown[] {
  const alike = queue.filter((other) => other.id !== id && other.userId === userId && other.tool === tool).length;
  return [
    setback && html`This was approved before, but could not be done. ${revealed(setback)} Approve it to try again.`,
    alike > 0 && html`This customer has ${plural(alike, 'other request')} waiting for <code>${tool}</code>.`,
    shown.doneAt && html`This very action was already done ${ago(shown.doneAt)}. Approving does it again.`,
    shown.mayHaveRun && 'An earlier attempt may have gone through. Approving could do this twice.',
  ].map((text) => (text ? notice('warn', text) : nothing));
}

export function ending({ status, decision, result }: Approval): TemplateResult {
  if (!decision) return notice('plain', ENDINGS[status]);
  const { approve, operator = 'Someone', at, message, note } = decision;
  const fellShort = result && result.outcome !== 'done';
  return notice(
    fellShort ? 'warn' : approve ? 'good' : 'plain',
    html`<b><bdi>${operator}</bdi> ${status} this ${ago(at)}.</b> ${result ? resultWords(result) : nothing}
      ${message ? html`<p>To the customer: ${revealed(message)}</p>` : nothing}
      ${note ? html`<p>Note: ${revealed(note)}</p>` : nothing}`,
  );
}

function resultWords({ outcome, reason = '' }: NonNullable<Approval['result']>): unknown {
  if (outcome === 'done') return 'It was done.';
  if (outcome === 'unknown') return 'It was sent, and its outcome is unknown. See Follow-ups.';
  return html`It was not done. ${revealed(reason)}`;
}
