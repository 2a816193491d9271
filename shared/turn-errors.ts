import type { ErrorPart, TurnErrorCode } from './messages.js';

const SENTENCES: Record<TurnErrorCode, string> = {
  model_failed: 'I could not answer just now. Your message is saved, so you can try again.',
  model_refused: 'I cannot help with that request.',
  tool_failed: 'One of the steps did not work, and it changed nothing. You can try again.',
  outcome_unknown:
    'This was sent, but no answer came back, so it may or may not have gone through. Please check before you try again.',
  sign_in_required: 'Please sign in first, then ask me again.',
  limit_reached: 'This took more steps than I am allowed, so I stopped here.',
  budget_exceeded: 'The assistant has reached its limit for today. Please try again later.',
  blocked: 'I cannot share that answer.',
  not_allowed: 'I cannot help with that request.',
  internal: 'Something went wrong on our side. Your message is saved, so you can try again.',
};

const WORTH_A_RETRY: TurnErrorCode[] = ['model_failed', 'tool_failed', 'internal'];

export function isTurnErrorCode(code: string): code is TurnErrorCode {
  return Object.hasOwn(SENTENCES, code);
}

export function errorPart(id: string, code: TurnErrorCode, subject?: string): ErrorPart {
  const message = subject ? `${subject}: ${SENTENCES[code]}` : SENTENCES[code];
  return { type: 'error', id, code, message, subject, retry: WORTH_A_RETRY.includes(code) };
}
