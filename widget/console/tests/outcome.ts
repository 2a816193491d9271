import type { TestFailure, TestResult, TestStatus } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { badge, facts, notice } from '../ui/pieces.js';
import { transcript } from './transcript.js';

export function statusBadges(status: TestStatus, isModelJudged: boolean): TemplateResult {
  const own = {
    passed: badge('good', 'Passed', 'check'),
    failed: badge('bad', 'Failed', 'alert'),
    not_run: badge('warn', 'Not run'),
  }[status];
  return html`${isModelJudged ? badge('special', 'Model-judged', 'spark') : nothing}${own}`;
}

function difference({ path, line, expected, found }: TestFailure): TemplateResult {
  const step = /^steps\.(\d+)/.exec(path)?.[1];
  return html`<div class="test-miss">
    <b>${step === undefined ? 'The test' : `Step ${Number(step) + 1}`}${line ? `, line ${line}` : ''}</b>
    ${facts([
      ['Expected', html`<bdi>${expected}</bdi>`],
      ['Found', html`<bdi>${found}</bdi>`],
    ])}</div>`;
}

/** What went wrong in a test, what a model made of it, and the conversation itself. */
export function outcome({ reason, judgedBy, runs }: TestResult): TemplateResult {
  const run = runs.find(({ failures }) => failures.length > 0) ?? runs[0];
  if (!run) return notice('warn', reason);
  const met = run.verdicts.filter(({ passed }) => passed);
  return html`<div class="stack">${run.failures.map(difference)}
    ${met.map(({ criterion, reason: why }) => notice('good', html`<b><bdi>${criterion}</bdi></b><br>Model-judged by ${judgedBy}: <bdi>${why}</bdi>`))}
    ${run.messages.length > 0 ? transcript(run) : nothing}</div>`;
}
