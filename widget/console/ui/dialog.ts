import { html, nothing, render } from 'lit';
import type { Problem } from '../../../shared/errors.js';
import { Action, failedWith, problemsOf } from './action.js';
import { submitted } from './fields.js';
import { entriesOf, forgetForm, keepForm } from './kept-form.js';
import { button } from './pieces.js';
import { failure } from './states.js';

interface DialogOptions {
  title: string;
  about?: unknown;
  fields?(problems: Problem[], redraw: () => void): unknown;
  confirm: string;
  danger?: boolean;
  /** Tells its draft from that of a dialog with the same page, title and first values. */
  subject?: string;
  /** If it throws, the dialog stays open with what was typed, and shows why. */
  submit(values: Record<string, string>): Promise<unknown>;
}

/** A modal form. What is typed comes back when it is next opened, unless it was sent or cancelled. Resolves to whether it was submitted with success. */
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
    const form = html`<form class="stack" @submit=${submitted(submit)}>
      <div class="stack tight"><h2 id="dialog-title">${options.title}</h2>
        ${options.about ? html`<p class="muted">${options.about}</p>` : nothing}</div>
      ${options.fields?.(problems, draw)}
      ${failure(action.error, names)}
      <footer>
        ${button('Cancel', () => dialog.close(failedWith(action.error, 'invalid_token') ? '' : 'cancelled'), { disabled: action.busy })}
        ${button(options.confirm, 'submit', { look: options.danger ? 'primary danger' : 'primary', busy: action.busy })}
      </footer>
    </form>`;
    render(form, dialog);
  }

  draw();
  const draft = JSON.stringify([location.hash, options.title, options.subject, entriesOf(dialog)]);
  keepForm(dialog, draft);
  // It would stand in front of the sign-in page.
  const giveWay = (): void => dialog.close();
  addEventListener('session-ended', giveWay);
  dialog.setAttribute('aria-labelledby', 'dialog-title');
  dialog.addEventListener('cancel', (event) => action.busy && event.preventDefault());
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      removeEventListener('session-ended', giveWay);
      if (dialog.returnValue) forgetForm(draft);
      dialog.remove();
      resolve(dialog.returnValue === 'done');
    });
  });
}
