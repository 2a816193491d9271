import { nothing } from 'lit';
import { Directive, directive, type ElementPart } from 'lit/directive.js';
import { Kept } from './drafts.js';

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
type Entries = Record<string, string | boolean>;

const NEVER_KEPT = '[type=password], [type=file], [type=hidden], [data-secret]';
const forms = new Kept<Entries>('form');

function isTick(control: Control): control is HTMLInputElement {
  return control.type === 'checkbox' || control.type === 'radio';
}

function controlsOf(form: Element): [key: string, control: Control][] {
  return [...form.querySelectorAll<Control>(`:is(input, textarea, select)[name]:not(${NEVER_KEPT})`)].map((control) => [
    isTick(control) ? `${control.name}=${control.value}` : control.name,
    control,
  ]);
}

export function entriesOf(form: Element): Entries {
  return Object.fromEntries(
    controlsOf(form).map(([key, control]) => [key, isTick(control) ? control.checked : control.value]),
  );
}

/** Puts back what was typed, with the events that typing would have fired, and keeps what is typed from now on. */
export function keepForm(form: Element, id: string, signal?: AbortSignal): void {
  for (const [key, value] of Object.entries(forms.get(id) ?? {})) {
    // An earlier control may have brought this one onto the page.
    const control = controlsOf(form).find(([name]) => name === key)?.[1];
    if (!control || value === (isTick(control) ? control.checked : control.value)) continue;
    if (isTick(control)) control.checked = value === true;
    else control.value = String(value);
    for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
  }
  form.addEventListener('input', () => forms.set(id, entriesOf(form)), { signal });
  form.addEventListener('reset', () => forms.delete(id), { signal });
}

export function forgetForm(id: string): void {
  forms.delete(id);
}

class KeptForm extends Directive {
  #id: string | undefined;
  #watch = new AbortController();

  render(_id: string): typeof nothing {
    return nothing;
  }

  override update({ element }: ElementPart, [id]: [string]): typeof nothing {
    if (id === this.#id) return nothing;
    this.#id = id;
    this.#watch.abort();
    this.#watch = new AbortController();
    const { signal } = this.#watch;
    // The form's fields are drawn after the form itself.
    queueMicrotask(() => signal.aborted || keepForm(element, id, signal));
    return nothing;
  }
}

/** `<form ${keptForm(id)}>` keeps its named controls, but for secrets, until `form.reset()` or `forgetForm(id)`. */
export const keptForm = directive(KeptForm);
