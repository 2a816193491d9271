import type { FormField } from './cards.js';

const SECRET_WORDS =
  /pass ?(word|wd|code|phrase)|secret|credential|(api|private|access) ?key|(security|verification|one time) code|card (number|no)\b|\b(token|pwd|pin|otp|cv[vc]2?|ssn)\b/i;

/** What is typed into such a field is not kept in the browser, and cannot be searched for. */
export function isSecretField({ name, label, format }: Pick<FormField, 'name' | 'label' | 'format'>): boolean {
  const words = `${name} ${label}`.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_.-]/g, ' ');
  return format === 'password' || SECRET_WORDS.test(words);
}
