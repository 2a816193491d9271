import type { TimelineStep } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { humanise } from '../../../shared/words.js';
import { count, duration, plural } from '../ui/format.js';
import { badge, facts } from '../ui/pieces.js';
import { jsonBlock, revealed } from '../ui/text.js';
import { cardFacts } from './parts.js';
import { promptDetail } from './step-detail-prompt.js';

const VERDICTS = {
  enforce: { allow: 'allows it', deny: 'denies it', approve: 'asks staff' },
  observe: { allow: 'would allow it', deny: 'would deny it', approve: 'would ask staff' },
};

/** What a step came to, in a few words. */
export function stepSubject(step: TimelineStep): string {
  const { kind, branch, label, route, text, calls, passages, card, call, verdicts } = step;
  if (route && ['direct', 'small_talk', 'thanks'].includes(route.mode)) return 'answered directly';
  if (route)
    return route.skill
      ? `skill ${route.skill}`
      : `to ${route.agents.map(({ name }) => name).join(route.mode === 'sequential' ? ', then ' : ' and ')}`;
  let subject = card?.title ?? call?.tool ?? label.replace(/^Preview: /, '');
  if (kind === 'model' && label === 'agent' && text) subject = 'writes its answer';
  if (passages) subject = plural(passages.length, 'passage');
  if (kind === 'model' && calls?.length) subject = `asks for ${calls.map(({ name }) => name).join(', ')}`;
  const objections = verdicts?.filter(({ verdict }) => verdict !== 'allow') ?? [];
  const objection = objections.findLast(({ mode }) => mode === 'enforce') ?? objections[0];
  return [branch, subject, objection && `${objection.rule} ${VERDICTS[objection.mode][objection.verdict]}`]
    .filter(Boolean)
    .join(' · ');
}

const CONFIDENCE = { sure: 'answers it', likely: 'may answer it', faint: 'only near the subject' };

function standing({ score, confidence }: NonNullable<TimelineStep['passages']>[number]): string {
  const marks = [score !== undefined && `score ${score.toPrecision(3)}`, confidence && CONFIDENCE[confidence]];
  return marks.map((mark) => (mark ? ` · ${mark}` : '')).join('');
}

export function stepDetail(step: TimelineStep): TemplateResult {
  const { key, startMs, model, usage, error, route, text, calls = [], passages = [], card, call, result } = step;
  const block = (title: unknown, value: unknown): unknown =>
    value === undefined || value === '' ? nothing : html`<div><small>${title}</small>${jsonBlock(value)}</div>`;
  return html`${error ? html`<p class="problem">${revealed(error)}</p>` : nothing}
    ${step.prompt ? promptDetail(step.prompt) : nothing}
    ${route?.agents.map(({ name, task }) => block(`Task for ${name}`, task))}
    ${block('Text', route ? route.reply : text)}
    ${calls.map(({ name, arguments: given }) => block(html`Asks for <bdi>${name}</bdi>`, given))}
    ${passages.map((passage) => block(html`<bdi>${passage.title}</bdi>${standing(passage)}`, passage.text))}
    ${card ? html`<div class="slip">${cardFacts(card)}</div>` : nothing}
    ${step.verdicts?.map(
      ({ rule, verdict, mode, facts: found, error: reason }) => html`<div class="stack tight">
        <span class="row"><b><bdi>${rule}</bdi></b>${badge(verdict === 'allow' ? 'good' : 'warn', humanise(VERDICTS[mode][verdict]))}</span>
        ${reason ? html`<p class="problem">${revealed(reason)}</p>` : nothing}
        ${Object.entries(found).map(([name, fact]) => block(html`Fact <bdi>${name}</bdi>`, fact))}
      </div>`,
    )}
    ${block('Arguments', call?.arguments)}${block('Result', result)}
    ${facts([
      ['Model', model && html`<code>${model}</code>`],
      ['Tokens', usage && `${count(usage.input)} in, ${count(usage.output)} out`],
      ['Prompt', (step.kind === 'model' || step.kind === 'route') && !step.prompt ? 'Not kept' : undefined],
      ['Mode', route?.mode],
      ['Effect', step.kind === 'tool' && call && (call.sideEffect ? 'Changes something' : 'Only reads')],
      ['Began', `${duration(startMs)} after the message`],
      ['Step', html`<code>${key}</code>`],
    ])}`;
}
