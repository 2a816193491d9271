import { z } from 'zod';
import type { AgentContractAuth } from '../../../../shared/contract.js';
import { FoyerError } from '../../../../shared/errors.js';
import { isRecord } from '../../../../shared/json.js';
import type { Fields } from './parse.js';

const text = z.union([z.string().trim().min(1), z.number().transform(String)], 'must be text');
const texts = z.union([z.array(text), text.transform((one) => [one])], 'must be a list of texts');
const address = z.url({ protocol: /^https?$/, error: 'must be a full http or https URL' });

const scopes = z
  .union([
    z.record(z.string(), z.string()),
    z
      .array(z.union([z.string(), z.object({ name: z.string(), description: z.string().optional() })]))
      .transform((list) =>
        Object.fromEntries(
          list.map((scope) =>
            typeof scope === 'string' ? [scope, scope] : [scope.name, scope.description ?? scope.name],
          ),
        ),
      ),
  ])
  .default({});

const connect = z.preprocess(
  (value) => {
    const fields = typeof value === 'string' ? { type: value } : value;
    if (!isRecord(fields)) return fields;
    return { type: fields.model, authorization_url: fields.authorize_url, ...fields };
  },
  z.discriminatedUnion(
    'type',
    [
      z.object({ type: z.literal('none') }),
      z.object({ type: z.literal('user_jwt') }),
      z.object({ type: z.literal('token_exchange'), token_url: address }),
      z.object({
        type: z.literal('api_key'),
        owner: z.enum(['tenant', 'user']).default('tenant'),
        in: z.enum(['header', 'query', 'cookie']).default('header'),
        name: text,
        scheme: text.optional(),
      }),
      z.object({
        type: z.literal('oauth2'),
        provider: text.optional(),
        issuer: address.optional(),
        authorization_url: address,
        token_url: address,
        registration_url: address.optional(),
        revocation_url: address.optional(),
        resource: address.optional(),
        scopes,
      }),
    ],
    'must be none, api_key, oauth2, user_jwt or token_exchange',
  ),
) satisfies z.ZodType<AgentContractAuth>;

const manifestSchema = z.object({
  agent_id: text.optional(),
  version: text.optional(),
  display_name: text.optional(),
  one_liner: text.optional(),
  description: text.optional(),
  publisher: z.union([text, z.object({ name: text }).transform(({ name }) => name)]).optional(),
  categories: texts.optional(),
  intents: texts.optional(),
  example_utterances: texts.optional(),
  /** May be relative to the manifest. */
  openapi_url: text,
  base_url: text.optional(),
  connect: connect.optional(),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function parseManifest(fields: Fields, source: string): Manifest {
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== '');
  const result = manifestSchema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => {
    const missing = path.reduce<unknown>((value, key) => (isRecord(value) ? value[String(key)] : undefined), fields);
    const isChoice = path.at(-1) === 'type';
    return { path: path.join('.'), message: missing === undefined && !isChoice ? 'is required' : message };
  });
  const summary = problems.map(({ path, message }) => `${path} ${message}`).join('; ');
  throw new FoyerError('invalid_contract', `${source} is a manifest with mistakes: ${summary}.`, { problems });
}
