import type { TrialAnswer } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import type { CardPart, FormField } from '../../../shared/cards.js';
import type { Problem } from '../../../shared/errors.js';
import { readForm } from '../../cards/form-fields.js';
import { cardFacts } from '../conversations/parts.js';
import { choiceField, field, isAbout, tickField } from '../ui/fields.js';
import { button } from '../ui/pieces.js';

const LABELS: Partial<Record<CardPart['kind'], [yes: string, no: string]>> = {
  form: ['Send', 'Cancel'],
  install: ['Add', 'Not now'],
  connect: ['Pretend to connect', 'Not now'],
  approval: ['Approve as staff', 'Decline as staff'],
};
const INPUT_TYPES: Record<string, 'date' | 'time' | 'email'> = { date: 'date', time: 'time', email: 'email' };

interface Answering {
  busy: boolean;
  problems: Problem[];
  /** For an approval, `accept` is the decision of staff. */
  answer(answer: TrialAnswer): unknown;
}

/** Controls are named by position, as `readForm` expects. */
function control(asked: FormField, index: number, all: Problem[]): TemplateResult {
  const { type, label, description: hint, value, options = [], required } = asked;
  const name = `f${index}`;
  const problems = all.filter((one) => isAbout(one, asked.name)).map(({ message }) => ({ path: name, message }));
  const common = { name, label, hint, problems };
  if (type === 'boolean') return tickField({ ...common, checked: value === true });
  if (type === 'select') {
    const choices = options.map((option, at) => [String(at), option.label] as const);
    const chosen = String(options.findIndex((option) => option.value === value));
    return choiceField({ ...common, choices: [['', 'Choose…'], ...choices], value: chosen });
  }
  if (type === 'multiselect') {
    return html`<fieldset class="bare stack tight"><legend>${label}</legend>${options.map(
      (option, at) => html`<label class="row"><input type="checkbox" name=${name} value=${at}
        ?checked=${Array.isArray(value) && value.includes(option.value)}>${option.label}</label>`,
    )}${problems.map(({ message }) => html`<small class="problem">${message}</small>`)}</fieldset>`;
  }
  if (type === 'list' || type === 'json') {
    const text = type === 'list' && Array.isArray(value) ? value.join('\n') : JSON.stringify(value);
    return field({ ...common, required, rows: 3, value: text });
  }
  return field({ ...common, required, type: INPUT_TYPES[asked.format ?? ''], value: String(value ?? '') });
}

/** A trial's waiting card, with the buttons of whoever answers it. */
export function openCard(card: CardPart, { busy, problems, answer }: Answering): TemplateResult {
  const [yes, no] = LABELS[card.kind] ?? ['Confirm', 'Cancel'];
  const phrase = card.kind === 'confirm' ? card.phrase : undefined;
  const accept = (event: SubmitEvent): void => {
    event.preventDefault();
    if (!(event.target instanceof HTMLFormElement)) return;
    const data = new FormData(event.target);
    const typed = phrase === undefined ? undefined : { phrase: String(data.get('phrase')) };
    answer({ accept: true, values: card.kind === 'form' ? readForm(card.fields, data).values : typed });
  };
  return html`<form class="slip open-card stack tight" aria-label=${card.title} @submit=${accept}>
    <b><bdi>${card.title}</bdi></b>
    ${'description' in card && card.description ? html`<p class="muted"><bdi>${card.description}</bdi></p>` : nothing}
    ${card.kind === 'form' ? card.fields.map((asked, index) => control(asked, index, problems)) : cardFacts(card)}
    ${phrase === undefined ? nothing : field({ name: 'phrase', label: `Type “${phrase}” to confirm`, problems })}
    <div class="row wrap">${button(yes, 'submit', { look: 'primary small', disabled: busy })}
      ${button(no, () => answer({ accept: false }), { look: 'small', disabled: busy })}</div>
  </form>`;
}
