import type { TemplateResult } from 'lit';
import type { Action } from '../ui/action.js';
import { download } from '../ui/download.js';
import { button } from '../ui/pieces.js';

/** Saves a list. Its page shows `action.error`. Excel splits at semicolons where numbers have a decimal comma. */
export function csvButton(
  action: Action,
  read: (format: { delimiter: ',' | ';' }) => Promise<File>,
  look = '',
): TemplateResult {
  const save = async (): Promise<void> => {
    const file = await read({ delimiter: (1.5).toLocaleString(navigator.language).includes(',') ? ';' : ',' });
    download(file.name, file);
  };
  return button('Export CSV', () => action.run(save), { icon: 'download', busy: action.busy, look });
}
