import { html, nothing, type TemplateResult } from 'lit';
import { icon } from '../../ui/icons.js';

export const STEPS = [
  ['site', 'Your site'],
  ['pages', 'Its pages'],
  ['assistant', 'Your assistant'],
  ['trial', 'Try it'],
  ['live', 'Go live'],
] as const;

export type Step = (typeof STEPS)[number][0];

export function stepper(current: Step, done: Record<Step, boolean>, linkTo: (step: Step) => string): TemplateResult {
  const item = ([step, label]: (typeof STEPS)[number], index: number): TemplateResult =>
    html`<li><a href=${linkTo(step)} aria-current=${step === current ? 'step' : nothing}>
      <span class="step-mark ${done[step] ? 'done' : ''}" aria-hidden="true">${done[step] ? icon('check') : index + 1}</span>
      <span class="step-name">${label}</span>${done[step] ? html`<span class="unseen">, done</span>` : nothing}</a></li>`;
  return html`<nav aria-label="Steps"><ol class="stepper">${STEPS.map(item)}</ol></nav>`;
}
