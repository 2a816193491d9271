import type { CardAnswer } from '../../../shared/cards.js';
import type { JsonObject } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { AnsweredForm } from '../../conversations/journal/step-values.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import type { InputRequest } from '../../tools/contracts/adapter.js';
import type { Call } from './call.js';
import { CallEnded } from './call-request.js';
import { filledIn, formFields } from './form-fields.js';
import { webAddress } from './hinted-view.js';
import { markedAnswers } from './long-numbers.js';
import { plainReason } from './plain-reason.js';

const MAX_QUESTION_CHARS = 2000;

/** Turns an agent's question into a form card. One that it asks a second time comes filled in. */
export async function askCustomer(scope: Scope, call: Call, request: InputRequest, held = false): Promise<CardAnswer> {
  const { answered, corrected } = call;
  const valuesIn = (form?: AnsweredForm): JsonObject | undefined =>
    form && fingerprint(form.request.schema) === fingerprint(request.schema) ? form.values : undefined;
  const ready = valuesIn(corrected);
  if (ready) call.corrected = undefined;
  const values = ready ?? (await raiseForm(scope, call, request, { held, values: valuesIn(answered) }));
  const fields = formFields(request.schema);
  // A lone field is as likely to be the agent's next question as its last one again.
  if (!values || fields.length > 1) call.answered = values && { request, values };
  return values ? { accept: true, values: markedAnswers(fields, values) } : { accept: false };
}

/** Opens a form that the agent refused, before the call is made anew. The answer is ready for when the agent asks. */
export async function reopenQuestion(call: Call, { request, values }: AnsweredForm, refusal: string): Promise<void> {
  const corrected = await raiseForm(call.scope.at('form'), call, request, { values, reason: plainReason(refusal) });
  if (!corrected) throw new CallEnded('declined', `The form was closed. Its last answers were refused: ${refusal}`);
  call.corrected = { request, values: corrected };
}

async function raiseForm(
  scope: Scope,
  { granted }: Call,
  { message, schema, url }: InputRequest,
  { held, values, reason }: { held?: boolean; values?: JsonObject; reason?: string },
): Promise<JsonObject | undefined> {
  const fields = formFields(schema);
  const form = await scope.card(
    {
      kind: 'form',
      title: granted.source.contract.display_name,
      description: shorten(message, MAX_QUESTION_CHARS),
      tool: granted.name,
      fields: values ? filledIn(fields, values) : fields,
      url: webAddress(url),
      reason,
    },
    { schema, held },
  );
  return form && (form.values ?? {});
}
