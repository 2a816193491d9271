import type { JsonObject } from '../../shared/json.js';
import { humanise, shorten } from '../../shared/words.js';
import type { Outcome } from '../models/model.js';
import type { AgentCall } from './conversation.js';

const MAX_ARGUMENT_CHARS = 1000;
const SECRET_NAME =
  /\bpass(?:word|wd|code|phrase)|\bsecret\b|\b(?:api|access|private) ?key|credential|\bauthori[sz]ation$|(?<!(?:page|next|continuation) )\btoken$|\b(?:pwd|pin|otp|cv[vc]2?|ssn)\b|\b(?:security|verification|one time) code|\bcard (?:number|no)\b/i;

const STANDING: Record<Outcome | 'waiting', string> = {
  done: 'done',
  refused: 'refused, and it changed nothing',
  invalid: 'not sent',
  declined: 'the customer declined it',
  dismissed: 'it did not happen: its card was left unanswered and is closed',
  failed: 'failed, and it changed nothing',
  unknown: 'Outcome unknown. It was sent, and may or may not have taken effect',
  waiting: 'it has not happened yet: its card is still waiting for the customer',
};

const WITH_STAFF =
  'it has not happened yet: it is waiting for a member of staff to approve it. Do not call it again. The result will appear in this chat, and the customer can withdraw it on its card';

const BY_STAFF: Partial<Record<NonNullable<AgentCall['approval']>, string>> = {
  approved: 'a member of staff approved it; ',
  declined: 'a member of staff turned it down; ',
  withdrawn: 'it was withdrawn while it waited for staff; ',
  expired: 'no member of staff decided in time; ',
};

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(humanise(name));
}

/** Arguments as a model is told them. A customer may have typed a password into a form, which no model saw. */
export function argumentsText(args: JsonObject, secrets: string[] = []): string {
  const isHidden = (name: string): boolean => secrets.includes(name) || isSecretName(name);
  return JSON.stringify(args, (name, value: unknown) => (isHidden(name) ? '[hidden]' : value));
}

/** Whether a call is worth remembering for what it did, or for what the customer said to it. */
export function isAction({ risk, outcome }: AgentCall): boolean {
  return outcome === 'declined' || (risk !== 'read' && outcome !== 'invalid');
}

/** Who made a call and how it stands. It holds nothing that the tool answered, so any model may read it. */
export function callLine(call: AgentCall, standing: keyof typeof STANDING = call.outcome): string {
  const card = call.accepted ? 'the customer accepted its card; ' : '';
  const args = shorten(argumentsText(call.arguments, call.secrets), MAX_ARGUMENT_CHARS);
  const staff = (call.approval && BY_STAFF[call.approval]) ?? '';
  const state = standing === 'waiting' && call.approval === 'pending' ? WITH_STAFF : STANDING[standing];
  return `[${call.agent}: ${card}${staff}${state}] ${call.tool} ${args}`;
}
