import type { OutcomeFigures } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { compact, count, duration, percent, plural } from '../ui/format.js';
import { type Figure, OUTCOMES } from './figures.js';

export type LinkTo = (figure: Figure) => string;

/** Of the conversations that have ended. */
export function resolutionRate({ resolved, conversations, open }: OutcomeFigures): string {
  return percent(resolved, conversations - open);
}

export function outcomeTotals(total: OutcomeFigures, linkTo: LinkTo): TemplateResult {
  const ended = total.conversations - total.open;
  return html`<section class="card outcomes" aria-label="Outcomes">
    <div class="lead">
      <a class="figure" href=${linkTo({ outcome: 'resolved' })}><span>Resolved</span> <b>${resolutionRate(total)}</b>
        <small>${count(total.resolved)} of ${count(ended)} that ended</small></a>
      <a href=${linkTo({ outcome: 'any' })}>${plural(total.conversations, 'conversation')}</a>
    </div>
    <div class="shares" aria-hidden="true">${OUTCOMES.filter(({ id }) => total[id] > 0).map(
      ({ id, color }) => html`<i class="series-${color}" .style=${`flex-grow:${total[id]}`}></i>`,
    )}</div>
    <ul>${OUTCOMES.map(
      ({ id, label, about, color }) => html`<li><a class="figure" href=${linkTo({ outcome: id })}>
        <span><i class="swatch series-${color}"></i>${label}</span>
        <b>${count(total[id])} <small>${id === 'open' || ended === 0 ? '' : percent(total[id], ended)}</small></b>
        <small>${about}</small></a></li>`,
    )}</ul>
  </section>`;
}

export function tiles(total: OutcomeFigures, linkTo: LinkTo): TemplateResult {
  const { usage, tokensPerResolution, firstReplyMs, toolCalls, toolFailures, feedback } = total;
  const rated = feedback.up + feedback.down;
  const figures: [Figure['having'], label: string, figure: string, detail: string][] = [
    ['actions', 'Actions done', count(total.actions), 'changes by tools'],
    ['refusals', 'Rule refusals', count(total.refusals), 'calls denied'],
    [
      'tokens',
      'Tokens per resolution',
      tokensPerResolution === undefined ? '–' : compact(tokensPerResolution),
      `${compact(usage.input)} in · ${compact(usage.output)} out`,
    ],
    [
      'firstReply',
      'Time to first reply',
      firstReplyMs ? duration(firstReplyMs.median) : '–',
      firstReplyMs ? `median · p95 ${duration(firstReplyMs.p95)}` : 'no replies yet',
    ],
    [
      'toolFailures',
      'Tool failures',
      percent(toolFailures, toolCalls),
      `${count(toolFailures)} of ${plural(toolCalls, 'call')}`,
    ],
    ['rating', 'Rated helpful', percent(feedback.up, rated), `${count(feedback.up)} of ${plural(rated, 'rating')}`],
  ];
  return html`<ul class="tiles">${figures.map(
    ([having, label, figure, detail]) =>
      html`<li><a class="card tile figure" href=${linkTo({ having })}><span>${label}</span> <b>${figure}</b> <small>${detail}</small></a></li>`,
  )}</ul>`;
}
