import type { Timeline, TimelineStep } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { humanise } from '../../../shared/words.js';
import { TenantView } from '../shell/tenant-view.js';
import { failedWith } from '../ui/action.js';
import { count, duration } from '../ui/format.js';
import { type IconName, icon } from '../ui/icons.js';
import { badge, emblem, type Tone } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { cardBadge } from './parts.js';
import { stepDetail, stepSubject } from './step-detail.js';

const KINDS: Record<TimelineStep['kind'], { name: string; icon: IconName; tone: Tone }> = {
  route: { name: 'Route', icon: 'route', tone: 'special' },
  model: { name: 'Model call', icon: 'spark', tone: 'info' },
  retrieval: { name: 'Retrieval', icon: 'book', tone: 'warn' },
  card: { name: 'Card', icon: 'card', tone: 'plain' },
  preview: { name: 'Preview', icon: 'search', tone: 'plain' },
  tool: { name: 'Tool call', icon: 'tool', tone: 'good' },
  rules: { name: 'Rules', icon: 'shield', tone: 'plain' },
  check: { name: 'Check', icon: 'shield', tone: 'plain' },
  custom: { name: 'Custom step', icon: 'code', tone: 'plain' },
};

/** Each step's start on an axis from which the waits for cards are cut, since a day's wait would flatten the rest. */
function placed(steps: TimelineStep[]): { step: TimelineStep; start: number }[] {
  let cut = 0;
  let end = 0;
  let waiting = false;
  return steps
    .toSorted((a, b) => a.startMs - b.startMs)
    .map((step) => {
      if (waiting && step.startMs > end) cut += step.startMs - end;
      waiting = step.kind === 'card' || (waiting && step.startMs <= end);
      end = Math.max(end, step.startMs + (step.kind === 'card' ? 0 : (step.ms ?? 0)));
      return { step, start: step.startMs - cut };
    });
}

function outcome({ status, card }: TimelineStep): unknown {
  if (card) return cardBadge(card);
  if (status === 'done') return nothing;
  if (status === 'unknown') return badge('bad', 'Outcome unknown');
  return badge(status === 'failed' ? 'bad' : status === 'refused' ? 'warn' : 'info', humanise(status));
}

function row(step: TimelineStep, start: number, span: number): TemplateResult {
  const kind = KINDS[step.kind];
  const tone = step.status === 'failed' || step.status === 'unknown' ? 'bad' : kind.tone;
  const ms = step.kind === 'card' ? undefined : step.ms;
  const tokens = step.usage ? step.usage.input + step.usage.output : 0;
  return html`<li><details class="step" ?open=${tone === 'bad'}>
    <summary>
      ${emblem(tone, kind.icon)}
      <span class="grow"><span class="row"><b>${kind.name}</b>${outcome(step)}</span><small
        class="clip"><bdi>${stepSubject(step)}</bdi></small></span>
      <span class="track"><i class="bar ${tone}" .style=${`left:${(start / span) * 97}%;width:${((ms ?? 0) / span) * 97}%`}></i></span>
      <span class="end">${ms === undefined ? '' : duration(ms)}
        ${tokens > 0 ? html`<small class="clip">${count(tokens)} tokens</small>` : nothing}</span>
      ${icon('next')}
    </summary>
    <div class="stack tight detail">${stepDetail(step)}</div>
  </details></li>`;
}

/** What one turn did, step by step, as its journal has it. */
export class TurnTimeline extends TenantView {
  static override properties = { turnId: {}, seq: { type: Number } };
  declare turnId: string;
  /** The reply's, so that a turn that goes on is read again. */
  seq: number | undefined;

  readonly #timeline = new Resource(this, {
    key: () => this.seq,
    read: () => this.tenant.conversations.timeline(this.workspace.route.item, this.turnId),
    keep: true,
  });

  #content({ steps, input, firstTextMs, usage, tenantVersion, traceId }: Timeline): TemplateResult {
    const rows = placed(steps);
    const span = Math.max(1, ...rows.map(({ step, start }) => start + (step.kind === 'card' ? 0 : (step.ms ?? 0))));
    const figures = [
      ['At work', duration(span)],
      ['First token', firstTextMs === undefined ? '–' : duration(firstTextMs)],
      ['Tokens in', count(usage.input)],
      ['Tokens out', count(usage.output)],
    ];
    return html`<header><div class="grow"><h2>Timeline</h2><p class="clip">“<bdi>${input.text}</bdi>”</p></div></header>
      <dl class="figures">${figures.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>
      ${rows.length === 0 ? blank('clock', 'No steps', 'This turn has written nothing to its journal.') : nothing}
      <ol>${repeat(
        rows,
        ({ step }) => step.key,
        ({ step, start }) => row(step, start, span),
      )}</ol>
      ${traceId ? html`<footer><small class="clip">Trace <code>${traceId}</code></small></footer>` : nothing}
      <footer><small class="grow clip">${
        input.context?.url ? html`Sent from <bdi>${input.context.url}</bdi>` : 'Time on a card is left out.'
      }</small>
        <small>${this.may('tenants.put') ? html`<a href=${this.link(['setup', 'versions'], { version: String(tenantVersion) })}>Config version ${tenantVersion}</a>` : `Config version ${tenantVersion}`}</small></footer>`;
  }

  protected override render(): unknown {
    if (failedWith(this.#timeline.error, 'not_found')) {
      return blank(
        'route',
        'No timeline',
        'This message was posted by a program, or its turn has written no steps yet.',
      );
    }
    return loaded(this.#timeline, (timeline) => this.#content(timeline));
  }
}
