import type { Scope } from '../../conversations/journal/scope.js';
import { StepError } from '../../conversations/journal/step-record.js';
import type { SentOutcome } from '../../conversations/journal/step-values.js';
import { lookupTools, rulesFor } from '../../tenants/rules/coverage.js';
import { returnToStaff } from './approve-stage.js';
import { AttemptEnded, type Call } from './call.js';
import { CallEnded } from './call-request.js';
import { noteNumbers } from './long-numbers.js';
import { previewToolOf } from './preview.js';
import { askCustomer, reopenQuestion } from './questions.js';

const MAX_ATTEMPTS = 12;
const MAX_REJECTIONS = 3;
const MAX_CORRECTIONS = 5;

type Stages = (call: Call) => Promise<SentOutcome>;
type Asked = Pick<Call, 'scope' | 'setting' | 'granted' | 'request' | 'report'>;

/** Runs a call to its outcome. When the tool refuses what the customer put in a form, the form opens again and makes a new call. */
export async function throughAttempts(asked: Asked, stages: Stages): Promise<SentOutcome> {
  let call = newCall(asked, asked.scope);
  for (let count = 1; ; count++) {
    const outcome = await attempt(call, stages);
    const scope = asked.scope.at(`correction-${count}`);
    const canAsk = count <= MAX_CORRECTIONS && (!scope.isEnding || scope.at('form').isRecorded);
    if (outcome.status !== 'refused' || !outcome.correctable || asked.report.isUncertain || !canAsk) return outcome;
    const { answered, reason } = outcome;
    const { form, arguments: args } = call;
    call = { ...newCall(asked, scope), arguments: args };
    if (answered) await reopenQuestion(Object.assign(call, { hasArguments: true, form }), answered, reason);
    else if (form) call.form = { ...form, refusal: reason };
    else return outcome;
  }
}

function newCall(asked: Asked, scope: Scope): Call {
  const { granted, request, setting } = asked;
  const lookups = rulesFor(setting.rules.pinned, granted)
    .filter(({ mode }) => mode === 'enforce')
    .flatMap(({ facts }) => Object.values(facts))
    .flatMap(({ tool }) => lookupTools(tool, granted.source, [granted.source]).map((found) => found.tool));
  const scopes = [...new Set([granted.tool, previewToolOf(granted), ...lookups].flatMap((tool) => tool?.scopes ?? []))];
  const fresh = { arguments: request.arguments, account: '', scopes, rejections: 0, needsApproval: [] };
  return { ...asked, scope, attempt: scope, ...fresh };
}

async function attempt(call: Call, stages: Stages): Promise<SentOutcome> {
  for (let count = 1; count <= MAX_ATTEMPTS && call.rejections < MAX_REJECTIONS; count++) {
    call.attempt = call.scope.at(`try-${count}`);
    const outcome = await stages(call).catch((error: unknown) => {
      if (error instanceof AttemptEnded) return error.outcome;
      if (!isOutage(error) || !returnToStaff(call, error.message)) throw error;
    });
    if (outcome && !(await readyAnotherAttempt(call, outcome))) return outcome;
  }
  throw new CallEnded('refused', `${call.granted.source.contract.display_name} did not accept the call.`);
}

/** Takes in an attempt's outcome, and says whether the call goes on: with a new credential, answer or approval, or once more. */
async function readyAnotherAttempt(call: Call, outcome: SentOutcome): Promise<boolean> {
  const { setting, report } = call;
  const { tool, source } = call.granted;
  if (outcome.memory !== undefined) setting.ledger.notes.memory.push([source.contract.agent_id, outcome.memory]);
  if (outcome.page) setting.ledger.pageTools = outcome.page.tools;
  noteNumbers(setting.ledger, outcome.numbers);
  if (outcome.status === 'unauthorized') {
    call.rejections++;
    if (outcome.started && tool.risk !== 'read') report.markUncertain();
    call.scopes = [...new Set([...call.scopes, ...(outcome.scopes ?? [])])];
    if (outcome.state !== undefined) call.resume = { state: outcome.state };
    return true;
  }
  if (outcome.status === 'input_required') {
    call.resume = { state: outcome.state, answer: await askCustomer(call.attempt.at('input'), call, outcome.request) };
    return true;
  }
  if (outcome.status === 'unknown' && tool.idempotent && !report.isUncertain) {
    report.markUncertain();
    return true;
  }
  if (outcome.status === 'refused' && call.resume?.answer?.accept === false)
    throw new CallEnded('declined', outcome.reason);
  return outcome.status === 'refused' && outcome.unreachable === true && returnToStaff(call, outcome.reason);
}

/** A fact, a preview or a read could not be had. */
function isOutage(error: unknown): error is Error {
  return error instanceof StepError
    ? error.code !== 'replay_differs'
    : error instanceof CallEnded && error.outcome === 'failed';
}
