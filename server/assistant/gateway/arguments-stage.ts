import type { FormField } from '../../../shared/cards.js';
import type { Problem } from '../../../shared/errors.js';
import type { JsonObject } from '../../../shared/json.js';
import { isSecretField } from '../../../shared/secret-fields.js';
import { answeredArguments } from '../../conversations/journal/cards.js';
import { check, isQuickToCheck } from '../../platform/schemas/check.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import { isLocal } from '../../tools/local/local-tools.js';
import { boundArguments, openSchemaOf } from './bound-arguments.js';
import type { Call } from './call.js';
import { CallEnded } from './call-request.js';
import type { GatewayServices } from './dispatch.js';
import { defaultsOf, filledIn, formFields } from './form-fields.js';
import { plainReason } from './plain-reason.js';
import { cardUnlessRevoked } from './revocation.js';
import { refusal } from './rules-stage.js';

const MAX_ARGUMENT_CHARS = 64_000;
const MAX_FORM_FIELDS = 6;
/** It covers the wait behind the tenant's other checks. Each has a limit of its own. */
const CHECK_TIMEOUT_MS = 300_000;

/** Leaves the call with arguments that fit the tool's schema, from the customer if need be. */
export async function ensureArguments(services: GatewayServices, call: Call): Promise<void> {
  if (call.hasArguments) return;
  const bound = boundArguments(call);
  const fields = call.form?.fields ?? (await missingFields(call, bound));
  if (fields) await askFor(services, call, fields);
  call.arguments = { ...call.arguments, ...bound };
  call.report.record.arguments = call.arguments;
  call.hasArguments = true;
}

async function missingFields(call: Call, bound: JsonObject | undefined): Promise<FormField[] | undefined> {
  const { granted, request } = call;
  const { tool } = granted;
  const { askUser, fixed = [] } = request;
  // A remote agent applies its own defaults. A local tool gets them here, so that its card shows them too.
  const args = { ...(isLocal(granted.source) && defaultsOf(tool.input_schema)), ...request.arguments, ...bound };
  if (JSON.stringify(args).length > MAX_ARGUMENT_CHARS) throw new CallEnded('invalid', 'The arguments are too large.');
  if (!bound) return undefined;
  const problems = await problemsIn(call, args);
  const isWrong = (field: string): boolean =>
    problems.some(({ path }) => path === field || path.startsWith(`${field}.`));
  const fitting = Object.fromEntries(Object.entries(args).filter(([field]) => !isWrong(field)));
  call.arguments = fitting;
  if (problems.length === 0) return undefined;
  const misbound = Object.keys(bound).find(isWrong);
  if (misbound) {
    call.setting.log.warn({ tool: tool.name, argument: misbound }, "A bound value does not fit the tool's schema");
    throw refusal(call, {});
  }

  const all = askUser
    ? formFields(openSchemaOf(granted), fitting).filter(({ name }) => !fixed.includes(name) || isWrong(name))
    : [];
  const needed = all.filter((field) => field.required || isWrong(field.name) || Object.hasOwn(fitting, field.name));
  const fields = all.length <= MAX_FORM_FIELDS || needed.length === 0 ? all : needed;
  if (fields.length === 0)
    throw new CallEnded('invalid', problems.map(({ path, message }) => `${path} ${message}`.trim()).join('; '));
  return fields;
}

async function askFor(services: GatewayServices, call: Call, fields: FormField[]): Promise<void> {
  const { name, tool } = call.granted;
  const reason = call.form?.refusal && plainReason(call.form.refusal);
  const form = await cardUnlessRevoked(
    services,
    { ...call, scope: call.scope.at('form') },
    { kind: 'form', title: tool.title, fields, tool: name, arguments: call.arguments, reason },
    { schema: tool.input_schema },
  );
  if (form?.kind !== 'form') {
    const before = call.form?.refusal ? ` Its last answers were refused: ${call.form.refusal}` : '';
    throw new CallEnded('declined', `The form was closed.${before}`);
  }
  call.arguments = answeredArguments(form);
  const secrets = form.fields.filter(isSecretField).map((field) => field.name);
  if (secrets.length > 0) call.report.record.secrets = secrets;
  call.form = { fields: filledIn(form.fields, form.values) };
}

/** A check that may wait for another process is a step, as any wait must be. */
function problemsIn({ scope, setting, granted }: Call, args: JsonObject): Promise<Problem[]> {
  const schema = granted.tool.input_schema;
  const problems = async (signal?: AbortSignal): Promise<Problem[]> =>
    (await check(schema, args, { tenant: setting.caller.tenant, signal })).problems;
  if (isQuickToCheck(schema, args)) return problems();
  // A turn that is ending must still get past this to a call that the customer has confirmed.
  const step = { kind: 'check', fingerprint: fingerprint(args), timeoutMs: CHECK_TIMEOUT_MS, confirmed: true } as const;
  return scope.at('schema').step(step, ({ signal }) => problems(signal));
}
