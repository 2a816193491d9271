import { z } from 'zod';
import { type Principal, pageSchema } from '../../../shared/admin/access.js';
import type { Management } from '../../../shared/admin/api.js';
import type { Route } from '../../../shared/admin/operations.js';
import { may, roleIn } from '../../../shared/admin/roles.js';
import type { AccountApi, SessionApi } from '../../../shared/admin/staff.js';
import { FoyerError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { INPUTS } from './inputs.js';

export interface AdminRequest {
  parameters: Record<string, string>;
  query: URLSearchParams;
  body: unknown;
}

/** Throws `forbidden`, in the same words whether or not the tenant exists. */
export function authorise({ name, access }: Route, principal: Principal, tenant = ''): void {
  if (may(principal, name, tenant)) return;
  const refuse = (message: string): never => {
    throw new FoyerError('forbidden', message);
  };
  const role = roleIn(principal, tenant);
  if (access === 'admin') refuse(`${name} needs the admin key.`);
  if (access === 'person') refuse('Only a member of staff has an account. A key has none.');
  if (principal.scope === 'tenant')
    refuse(role ? `${name} needs the admin key, or an owner.` : `This key covers only tenant "${principal.tenant}".`);
  refuse(role ? `This needs the role ${access}, and yours is ${role}.` : 'You are not on the team of this tenant.');
}

/** Calls the method of the operation's name. */
export async function perform(
  sdk: Partial<Management> & { session?: SessionApi; account?: AccountApi },
  route: Route,
  request: AdminRequest,
): Promise<unknown> {
  const [first = '', ...rest] = route.name.split('.');
  const ofTenant = first === 'tenant';
  let owner: unknown = ofTenant ? sdk.tenant?.(request.parameters.tenant ?? '') : Reflect.get(sdk, first);
  for (const group of rest.slice(0, -1)) owner = Reflect.get(Object(owner), group);
  return Reflect.apply(Reflect.get(Object(owner), rest.at(-1) ?? ''), owner, argumentsOf(route, request));
}

function argumentsOf({ name, argumentNames, fieldsIn }: Route, { parameters, query, body }: AdminRequest): unknown[] {
  const refuse = (problem: string): never => {
    throw new FoyerError('invalid_request', `${name}: ${problem}.`);
  };
  if (fieldsIn === 'body' && query.size > 0) refuse('its fields go in the body, not in the query');
  const fields = fieldsIn === 'query' ? typed(query, INPUTS[name].fields) : (body ?? {});
  if (!isRecord(fields)) return refuse('the body must be a JSON object');
  const isNamed = (key: string): boolean =>
    argumentNames.includes(key) && !(key in parameters) && key !== 'body' && key !== 'options';
  const options = Object.fromEntries(Object.entries(fields).filter(([key]) => !isNamed(key)));
  const [stray] = argumentNames.includes('options') ? [] : Object.keys(options);
  if (stray !== undefined) refuse(`"${stray}" is not one of its fields`);
  // The one list that is whole in process.
  if (name === 'tenants.list') options.limit ??= pageSchema.parse({}).limit;
  return argumentNames.map((argument) => ({ ...fields, ...parameters, body, options })[argument]);
}

/** A value that does not have its field's type stays text, for the SDK to refuse. */
function typed(query: URLSearchParams, fields: z.ZodObject | undefined): Record<string, unknown> {
  const entries = [...query].map(([key, text]) => {
    let schema: unknown = fields?.shape[key];
    while (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) schema = schema.unwrap();
    if (schema instanceof z.ZodNumber && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(text)) return [key, Number(text)];
    return [key, schema instanceof z.ZodBoolean && /^(true|false)$/.test(text) ? text === 'true' : text];
  });
  return Object.fromEntries(entries);
}
