import type { FormField } from '../../../shared/cards.js';
import { answeredArguments } from '../../conversations/journal/cards.js';
import { argumentProblems } from './argument-problems.js';
import type { Call } from './call.js';
import { CallEnded } from './call-request.js';
import { installCard } from './card-contents.js';
import type { GatewayServices } from './dispatch.js';
import { defaultsOf, filledIn, formFields } from './form-fields.js';
import { plainReason } from './plain-reason.js';
import { CHECK, cardUnlessRevoked, noLongerAvailable } from './revocation.js';

const MAX_ARGUMENT_CHARS = 64_000;
const MAX_FORM_FIELDS = 6;

/** The stages that decide whether a call may be made at all: its arguments, the install and the connection. */
export class AccessStages {
  readonly #services: GatewayServices;

  constructor(services: GatewayServices) {
    this.#services = services;
  }

  /** Leaves the call with arguments that fit the tool's schema, from the customer if need be. */
  async ensureArguments(call: Call): Promise<void> {
    if (call.hasArguments) return;
    const fields = call.form?.fields ?? (await this.#missingFields(call));
    if (fields) await this.#askFor(call, fields);
    call.report.record.arguments = call.arguments;
    call.hasArguments = true;
  }

  async #missingFields(call: Call): Promise<FormField[] | undefined> {
    const { grant, request } = call;
    const { tool } = grant;
    const { askUser, fixed = [] } = request;
    // A remote agent applies its own defaults. A local tool gets them here, so that its card shows them too.
    const isLocal = grant.source.contract.locator.type === 'local';
    const args = isLocal ? { ...defaultsOf(tool.input_schema), ...request.arguments } : request.arguments;
    if (JSON.stringify(args).length > MAX_ARGUMENT_CHARS)
      throw new CallEnded('invalid', 'The arguments are too large.');
    const schema = tool.input_schema;
    const problems = await argumentProblems(call.scope, call.setting.caller.tenant, schema, args);
    const isWrong = (field: string): boolean =>
      problems.some(({ path }) => path === field || path.startsWith(`${field}.`));
    const fitting = Object.fromEntries(Object.entries(args).filter(([field]) => !isWrong(field)));
    call.arguments = fitting;
    if (problems.length === 0) return undefined;

    const all = askUser ? formFields(schema, fitting).filter(({ name }) => !fixed.includes(name) || isWrong(name)) : [];
    const needed = all.filter((field) => field.required || isWrong(field.name) || Object.hasOwn(fitting, field.name));
    const fields = all.length <= MAX_FORM_FIELDS || needed.length === 0 ? all : needed;
    if (fields.length === 0)
      throw new CallEnded('invalid', problems.map(({ path, message }) => `${path} ${message}`.trim()).join('; '));
    return fields;
  }

  async #askFor(call: Call, fields: FormField[]): Promise<void> {
    const { name, tool } = call.grant;
    const reason = call.form?.refusal && plainReason(call.form.refusal);
    const form = await cardUnlessRevoked(
      this.#services,
      { ...call, scope: call.scope.at('form') },
      { kind: 'form', title: tool.title, fields, tool: name, arguments: call.arguments, reason },
      { schema: tool.input_schema },
    );
    if (form?.kind !== 'form') {
      const before = call.form?.refusal ? ` Its last answers were refused: ${call.form.refusal}` : '';
      throw new CallEnded('declined', `The form was closed.${before}`);
    }
    call.arguments = answeredArguments(form);
    call.form = { fields: filledIn(form.fields, form.values) };
  }

  async ensureInstalled({ scope, setting, grant, arguments: args }: Call): Promise<void> {
    const { caller } = setting;
    const { connections, registry } = this.#services;
    const { source } = grant;
    if (
      source.install !== 'required' ||
      (await scope.at('installed').step(CHECK, () => connections.isInstalled(caller, source)))
    )
      return;
    const place = { scope: scope.at('install'), setting, grant };
    if (!(await cardUnlessRevoked(this.#services, place, installCard(grant, args)))) {
      throw new CallEnded('declined', `${source.contract.display_name} was not installed.`);
    }
    const installed = await scope.at('installing').step({ ...CHECK, confirmed: true }, async () => {
      if (await registry.isRevoked(caller.tenant, source.id)) return false;
      await connections.install(caller, source);
      return true;
    });
    if (!installed) throw noLongerAvailable(grant);
  }

  /** Resolves to the remote account that calls will be made as. */
  async ensureConnected({ attempt: scope, setting, grant, arguments: args, scopes }: Call): Promise<string> {
    const { source, name } = grant;
    const { agent_id, display_name, auth } = source.contract;
    if (auth.type === 'none') return '';
    for (let asked = 0; ; asked++) {
      const access = await scope.next('access').step(CHECK, async () => {
        const found = await this.#services.connections.access(setting.caller, source, scopes);
        if (found.status === 'unavailable') throw new Error(found.reason);
        return found.status === 'ready' ? { status: found.status, account: found.account } : found;
      });
      if (access.status === 'ready') return access.account;
      if (asked === 2) throw new CallEnded('refused', `${display_name} did not grant the access that this needs.`);
      const { method, provider } = access;
      const content = {
        title: display_name,
        agentId: agent_id,
        method,
        provider,
        scopes: access.scopes,
        tool: name,
        arguments: args,
      };
      const place = { scope: scope.next('connect'), setting, grant };
      if (
        !(await cardUnlessRevoked(this.#services, place, { kind: 'connect', ...content }, { contractId: source.id }))
      ) {
        throw new CallEnded('declined', `${display_name} was not connected.`);
      }
    }
  }
}
