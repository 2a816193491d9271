import type { Principal } from 'foyer-chat/admin';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { preference, remember } from './preferences.js';

export const NAME_FIELD = { name: 'name', label: 'Your name', autocomplete: 'name', maxLength: 80 };

let ownName: string | undefined;

export function nameAfter(principal: Principal | undefined): void {
  ownName = principal?.scope === 'staff' ? principal.name : undefined;
}

/** The name of the account. A key names no person, so whoever uses one says who they are. */
export function staffName(): string | undefined {
  return ownName ?? (preference('name') || undefined);
}

export async function askName(): Promise<string | undefined> {
  const saved = await ask({
    title: 'What is your name?',
    about: 'Customers see it on your replies, and your decisions are signed with it.',
    fields: () => field({ ...NAME_FIELD, value: staffName(), required: true }),
    confirm: 'Save',
    submit: async ({ name = '' }) => remember('name', name),
  });
  dispatchEvent(new Event('staff-named'));
  return saved ? staffName() : undefined;
}
