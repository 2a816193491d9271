import type { GapDetail } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { prose } from '../conversations/prose.js';
import { agentLabel } from '../overview/figures.js';
import { chosenDays } from '../overview/period.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, problemsOf } from '../ui/action.js';
import { choiceField, field, submitted } from '../ui/fields.js';
import { ago, count, plural } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { forgetForm, keptForm } from '../ui/kept-form.js';
import { badge, button, card, heading, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { reasonBadges } from './words.js';

export class GapPage extends TenantView {
  readonly #gap = new Resource(this, {
    read: () => this.tenant.gaps.get(this.#id, { days: Number(chosenDays(this.query('days'), '90')) }),
  });
  readonly #saving = new Action(this);
  readonly #moving = new Action(this);

  get #id(): string {
    return this.workspace.route.item;
  }

  get #formId(): string {
    return `${this.tenant.id}/gaps/${this.#id}`;
  }

  #save({ title = '', text = '', agent }: Record<string, string>): Promise<boolean> {
    return this.#saving.run(async () => {
      await this.tenant.gaps.answer(this.#id, { title, text, agent });
      forgetForm(this.#formId);
      await this.#gap.reload();
      toast('Saved to knowledge');
    });
  }

  #move(how: 'dismiss' | 'restore'): Promise<boolean> {
    return this.#moving.run(async () => {
      await this.tenant.gaps[how](this.#id);
      await this.#gap.reload();
      toast(how === 'dismiss' ? 'Dismissed' : 'Open again');
    });
  }

  /** It joins what is typed, and replaces none of it. */
  #borrow(text: string): void {
    const area = this.querySelector('textarea');
    if (!area) return;
    area.value = [area.value.trim(), text].filter(Boolean).join('\n\n');
    area.dispatchEvent(new Event('input', { bubbles: true }));
    area.focus();
  }

  #questions({ questions, count: asked }: GapDetail): TemplateResult {
    const wordings = new Map<string, GapDetail['questions'][number] & { times: number }>();
    for (const question of questions) {
      const key = JSON.stringify([question.text.toLowerCase(), question.comment]);
      const latest = wordings.get(key) ?? { ...question, times: 0 };
      wordings.set(key, { ...latest, reasons: [...latest.reasons, ...question.reasons], times: latest.times + 1 });
    }
    const rows = [...wordings.values()].map(
      ({ conversationId, text, at, reasons, comment, findsAnswer, times }) => html`<li><div class="grow stack tight">
        <a class="cover" href=${this.link(['conversations', conversationId])}><bdi>${text}</bdi></a>
        ${comment ? html`<small>They added: <q><bdi>${comment}</bdi></q></small>` : nothing}
        <div class="row wrap">
          ${findsAnswer === undefined ? nothing : findsAnswer ? badge('good', 'Finds the answer', 'check') : badge('plain', 'Does not find it', 'close')}
          ${reasonBadges(reasons)}<small>${times > 1 ? `${count(times)} times, last ` : ''}${ago(at)}</small></div>
      </div></li>`,
    );
    const about = asked > questions.length ? `The latest ${questions.length} of ${count(asked)}.` : undefined;
    return card('What customers asked', html`<ul class="gaps">${rows}</ul>`, { about });
  }

  #replies({ staffReplies, readers }: GapDetail): unknown {
    if (staffReplies.length === 0) return nothing;
    const mayWrite = this.may('tenant.gaps.answer') && readers.length > 0;
    const rows = staffReplies.map(
      ({ conversationId, author, text }) => html`<li><div class="grow stack tight">${prose(text)}
        <div class="row wrap"><small class="grow"><bdi>${author ?? 'Staff'}</bdi> ·
          <a href=${this.link(['conversations', conversationId])}>In context</a></small>
          ${mayWrite ? button('Use in the answer', () => this.#borrow(text), { look: 'small' }) : nothing}</div>
      </div></li>`,
    );
    return card('What staff replied', html`<ul class="gaps">${rows}</ul>`);
  }

  #reach({ answer, questions }: GapDetail): unknown {
    if (!answer) return nothing;
    const found = questions.filter(({ findsAnswer }) => findsAnswer).length;
    const advice = found < questions.length ? 'To reach the rest, use their words in the answer.' : '';
    const unrouted = questions.some(({ agent }) => agent === answer.agent)
      ? ''
      : `None of them went to ${agentLabel(answer.agent)}, so name this subject in its description too.`;
    return html`<div role="status">${notice(
      found === questions.length ? 'good' : 'warn',
      html`<b>${count(found)} of ${plural(questions.length, 'question')} now ${found === 1 ? 'finds' : 'find'} it.</b> ${advice} ${unrouted}`,
    )}</div>`;
  }

  #answer(gap: GapDetail): TemplateResult {
    const { answer, readers } = gap;
    const shown = (content: unknown): TemplateResult =>
      card('The answer', html`<div class="body stack">${content}</div>`);
    if (!this.may('tenant.gaps.answer'))
      return shown(
        answer
          ? html`${this.#reach(gap)}<b><bdi>${answer.title}</bdi></b>${prose(answer.text)}`
          : html`<p class="muted">None yet. A builder or an owner can write it here.</p>`,
      );
    if (readers.length === 0)
      return shown(
        notice(
          'warn',
          html`<b>No agent reads knowledge,</b> so none would find an answer. Give one some knowledge in
            <a href=${this.link(['setup', 'config'])}>Set-up</a>.`,
        ),
      );
    const problems = problemsOf(this.#saving.error);
    return shown(html`<form class="stack" ${keptForm(this.#formId)} @submit=${submitted((values) => this.#save(values))}>
      ${field({
        name: 'title',
        label: 'Question',
        value: answer?.title ?? gap.title.slice(0, 300),
        hint: 'Customers see it as the source’s name, so leave out personal details.',
        problems,
      })}
      ${field({ name: 'text', label: 'Answer', rows: 8, value: answer?.text, hint: 'Markdown.', problems })}
      ${choiceField({
        name: 'agent',
        label: 'Add to the knowledge of',
        choices: readers.map(({ agent, namespace }) => [agent, `${agentLabel(agent)} (${namespace})`]),
        value: answer?.agent,
        problems,
      })}
      ${failure(this.#saving.error, ['title', 'text', 'agent'])}${this.#reach(gap)}
      <div class="row">${button(answer ? 'Save and check again' : 'Add to knowledge', 'submit', { look: 'primary', busy: this.#saving.busy })}</div>
    </form>`);
  }

  #whole(gap: GapDetail): TemplateResult {
    const { title, status, answer, lastAt } = gap;
    const how = status === 'open' ? 'dismiss' : 'restore';
    const control =
      status !== 'answered' && this.may(`tenant.gaps.${how}`)
        ? button(how === 'dismiss' ? 'Dismiss' : 'Open again', () => this.#move(how), { busy: this.#moving.busy })
        : nothing;
    const state = {
      open: nothing,
      answered: badge('good', 'Answered', 'check'),
      dismissed: badge('plain', 'Dismissed'),
    };
    const since = status === 'open' && answer ? ' since it was answered' : '';
    return html`${heading(
      html`<bdi>${title}</bdi>`,
      html`Asked ${plural(gap.count, 'time')}${since}, last ${ago(lastAt)}. ${state[status]}`,
      control,
    )}${failure(this.#moving.error)}
      <div class="gap"><div class="stack">${this.#answer(gap)}${this.#replies(gap)}</div>${this.#questions(gap)}</div>`;
  }

  protected override render(): TemplateResult {
    const back = this.link(['gaps'], { days: this.query('days') });
    return html`<a class="back" href=${back}>${icon('back')}Gaps</a>
      ${this.#gap.value ? nothing : html`<h1 class="unseen">Gap</h1>`}${loaded(this.#gap, (gap) => this.#whole(gap), 'card')}`;
  }
}
