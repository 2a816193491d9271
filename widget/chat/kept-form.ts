import { nothing } from 'lit';
import { Directive, directive, type ElementPart } from 'lit/directive.js';
import type { Entries } from './desk.js';
import type { View } from './view.js';

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** What may be a payment card's number: whole groups of digits, whatever numbers stand before or after them. */
const CARD_NUMBERS = [13, 14, 15, 16, 17, 18, 19].map(
  (length) => new RegExp(`(?:^|\\D)(?=([2-6](?:[\\s.-]*\\d){${length - 1}})(?!\\d))`, 'g'),
);

export interface Keeping {
  /** The controls that are never written down, by name. */
  secret?: string[];
  /** Values from an earlier form like this one. They fill only what is empty. */
  earlier?(): Entries | undefined;
}

class KeptForm extends Directive {
  #watching = false;

  render(_view: View, _name: string, _keeping?: Keeping): unknown {
    return nothing;
  }

  override update({ element }: ElementPart, settings: [View, string, Keeping?]): unknown {
    if (!this.#watching) watch(element as HTMLFormElement, ...settings);
    this.#watching = true;
    return nothing;
  }
}

/** Put on a `<form>`, it keeps what is typed there on the customer's desk, and puts it back when the form is next drawn. */
export const keptForm = directive(KeptForm);

function watch(form: HTMLFormElement, view: View, name: string, { secret = [], earlier }: Keeping = {}): void {
  const controls = (): Control[] =>
    [...form.querySelectorAll<Control>('input, textarea, select')].filter((each) => !secret.includes(each.name));
  const keep = (): void => {
    const data = new FormData(form);
    const entries = controls().map((control) => [control.name, data.getAll(control.name).map(String)] as const);
    view.desk()?.forms.set(name, Object.fromEntries(entries.filter(([, texts]) => !texts.some(holdsCardNumber))));
  };
  form.addEventListener('input', keep);
  // The controls are drawn after the form itself.
  queueMicrotask(() => {
    const own = view.desk()?.forms.get(name);
    const entries = own ?? earlier?.();
    if (!entries) return;
    for (const control of controls()) fill(control, entries[control.name], !!own);
    keep();
  });
}

function fill(control: Control, texts: string[] | undefined, replaces: boolean): void {
  if (!texts) return;
  if (control instanceof HTMLInputElement && control.type === 'checkbox') {
    if (replaces || !control.checked) control.checked = texts.includes(control.value);
  } else if (replaces || !control.value) control.value = texts[0] ?? '';
}

/** The Luhn check tells it from most order and phone numbers. */
function holdsCardNumber(text: string): boolean {
  return CARD_NUMBERS.flatMap((pattern) => [...text.matchAll(pattern)]).some(([, found = '']) => {
    const digits = [...found.replace(/\D/g, '')].reverse().map((digit, at) => Number(digit) * (1 + (at % 2)));
    return digits.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
  });
}
