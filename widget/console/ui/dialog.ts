import { html, nothing, render } from 'lit';
import type { Problem } from '../../../shared/errors.js';
import { Action, problemsOf } from './action.js';
import { isAbout, submitted } from './fields.js';
import { button } from './pieces.js';
import { failure } from './states.js';

interface DialogOptions {
  title: string;
  about?: unknown;
  fields?(problems: Problem[], redraw: () => void): unknown;
  confirm: string;
  danger?: boolean;
  /** If it throws, the dialog stays open with what was typed, and shows why. */
  submit(values: Record<string, string>): Promise<unknown>;
}

/** A modal form. Resolves to whether it was submitted with success. */
export function ask(options: DialogOptions): Promise<boolean> {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  const action = new Action({ requestUpdate: draw });
  const submit = async (values: Record<string, string>): Promise<void> => {
    if (await action.run(() => options.submit(values))) dialog.close('done');
    else dialog.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
  };

  function draw(): void {
    const problems = problemsOf(action.error);
    const names = [...dialog.querySelectorAll('[name]')].map((control) => control.getAttribute('name') ?? '');
    const placed = problems.length > 0 && problems.every((problem) => names.some((name) => isAbout(problem, name)));
    const form = html`<form class="stack" @submit=${submitted(submit)}>
      <div class="stack tight"><h2 id="dialog-title">${options.title}</h2>
        ${options.about ? html`<p class="muted">${options.about}</p>` : nothing}</div>
      ${options.fields?.(problems, draw)}
      ${placed ? nothing : failure(action.error)}
      <footer>
        ${button('Cancel', () => dialog.close(), { disabled: action.busy })}
        ${button(options.confirm, 'submit', { look: options.danger ? 'primary danger' : 'primary', busy: action.busy })}
      </footer>
    </form>`;
    render(form, dialog);
  }

  draw();
  dialog.setAttribute('aria-labelledby', 'dialog-title');
  dialog.addEventListener('cancel', (event) => action.busy && event.preventDefault());
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'done');
    });
  });
}
