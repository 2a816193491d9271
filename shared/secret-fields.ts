import type { FormField } from './cards.js';

const SECRET_WORDS =
  /pass ?(word|wd|code|phrase)|secret|credential|(api|private|access) ?key|(security|verification|one time) code|card (number|no)\b|\b(token|pwd|pin|otp|cv[vc]2?|ssn)\b/i;

/** What is typed into such a field is not kept in the browser, and is hidden from models and staff. */
export function isSecretField(field: Pick<FormField, 'name' | 'label' | 'format' | 'writeOnly'>): boolean {
  const words = `${field.name} ${field.label}`.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_.-]/g, ' ');
  return field.format === 'password' || field.writeOnly || SECRET_WORDS.test(words);
}
