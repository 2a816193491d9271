import { z } from 'zod';
import { outputHintsSchema } from '../config/output-hints.js';
import { signInSettings } from '../config/sign-in-settings.js';
import { PROTOCOL_NAMES } from '../protocols.js';

const httpUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
  .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'must not hold a user name or password; give a credential instead');
const secret = z.string().regex(/^[\x20-\x7e]{1,8192}$/, 'must be one line of printable ASCII');
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'must be a header name');
const headers = z.record(headerName, secret);

/** No "." as in `agent_id.tool`, and no ":" as in the ids of `mcp_servers` entries. */
export const agentIdSchema = z
  .string()
  .regex(/^[a-zA-Z0-9][\w-]{0,63}$/, 'must be 1 to 64 letters, digits, "_" or "-", and start with a letter or digit');

const auth = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('none') }),
  z.strictObject({
    type: z.literal('api_key'),
    owner: z.enum(['tenant', 'user']).default('tenant'),
    in: z.enum(['header', 'query', 'cookie']).default('header'),
    name: z.string().min(1).optional(),
    scheme: z.string().regex(/^\w+$/).optional(),
  }),
  z
    .strictObject({
      type: z.literal('oauth2'),
      provider: z.string().min(1).optional(),
      /** Give both endpoints, or neither to keep the sign-in that the agent describes. */
      authorization_url: httpUrl.optional(),
      token_url: httpUrl.optional(),
      registration_url: httpUrl.optional(),
      revocation_url: httpUrl.optional(),
      ...signInSettings,
      metadata: z.record(z.string(), z.json()).optional(),
    })
    .refine(
      (given) => !given.authorization_url === !given.token_url,
      'needs both "authorization_url" and "token_url", or neither',
    ),
  z.strictObject({ type: z.literal('user_jwt') }),
  z.strictObject({ type: z.literal('token_exchange'), token_url: httpUrl }),
]);

const completeAuth = auth.transform((given) => {
  if (given.type !== 'api_key') return given;
  if (given.name !== undefined) return { ...given, name: given.name };
  return { ...given, in: 'header' as const, name: 'Authorization', scheme: given.scheme ?? 'Bearer' };
});

const discoveryCredential = z
  .union([secret, z.strictObject({ headers })], 'must be a bearer token, or { headers }')
  .transform((given) => (typeof given === 'string' ? { headers: { authorization: `Bearer ${given}` } } : given));

/** Who decided, and why. Both go to the audit trail. */
const signature = { by: z.string().max(200).optional(), note: z.string().max(2000).optional() };

const signatureSchema = z.strictObject(signature);

export const decisionSchema = signatureSchema.extend({
  /** The version's `revision` as you read it. If anyone has decided on its agent since, it is a `conflict`. */
  if_revision: z.string().optional(),
});

export const revokeSchema = decisionSchema.extend({
  /** Given an earlier version, stop only its waiting calls, and leave the approved one serving. */
  version_only: z.boolean().optional(),
});

export const submitSchema = z
  .strictObject({
    ...signature,
    protocol: z.enum(PROTOCOL_NAMES),
    agent_id: agentIdSchema.optional(),
    url: httpUrl.optional(),
    document: z.unknown().optional(),
    base_url: httpUrl.optional(),
    auth: completeAuth.optional(),
    credential: discoveryCredential.optional(),
    /** The ids of the pending versions that you know of. If the agent has another that someone submitted, it is a `conflict`. */
    if_pending: z.array(z.string()).optional(),
  })
  .refine(({ url, document }) => url !== undefined || document !== undefined, 'needs "url" or "document"');

const toolDecision = z.strictObject({
  risk: z.enum(['read', 'write', 'side_effect', 'admin']).optional(),
  confirmation: z.enum(['none', 'confirm', 'type_to_confirm']).optional(),
  idempotent: z.boolean().optional(),
  require_sign_in: z.boolean().optional(),
  title: z.string().min(1).optional(),
  description: z.string().optional(),
  intents: z.array(z.string()).optional(),
  scopes: z.array(z.string()).optional(),
  output_hints: outputHintsSchema.optional(),
  preview_tool: z.string().optional(),
  inject_to_rag: z.boolean().optional(),
  rag_ttl: z.number().positive().optional(),
});

export const approveSchema = decisionSchema.extend({
  install: z.enum(['required', 'automatic']).optional(),
  display_name: z.string().min(1).optional(),
  description: z.string().min(1).optional(),
  intents: z.array(z.string()).optional(),
  /** For the connect card: who the customer signs in with, and words for each scope. */
  provider: z.string().min(1).optional(),
  scope_descriptions: z.record(z.string(), z.string()).optional(),
  /** A list chooses exactly those tools. A map adjusts tools by name, and `false` leaves one out. */
  tools: z
    .union([
      z.literal('*'),
      z.array(z.union([z.string(), toolDecision.extend({ name: z.string() })])),
      z.record(z.string(), z.union([z.boolean(), toolDecision])),
    ])
    .optional(),
  credentials: z
    .strictObject({
      api_key: secret.optional(),
      headers: headers.optional(),
      client_id: secret.optional(),
      client_secret: secret.optional(),
    })
    .refine((given) => given.client_id !== undefined || given.client_secret === undefined, 'needs "client_id" too')
    .optional(),
});

export const refreshSchema = z.strictObject({ credential: discoveryCredential.optional() });

export const listSchema = z.strictObject({
  status: z.enum(['pending', 'approved', 'rejected', 'superseded', 'revoked']).optional(),
  agent_id: z.string().optional(),
  /** The `id` of the last entry of the page before. */
  after: z.string().optional(),
  limit: z.int().min(1).max(1000).default(100),
});

export type SubmitRequest = z.input<typeof submitSchema>;
export type ApproveOptions = z.input<typeof approveSchema>;
export type RefreshOptions = z.input<typeof refreshSchema>;
export type ContractQuery = z.input<typeof listSchema>;
export type DecisionOptions = z.input<typeof decisionSchema>;
export type RevokeOptions = z.input<typeof revokeSchema>;
export type Signature = z.output<typeof signatureSchema>;
export type ContractApproval = z.output<typeof approveSchema>;
export type ToolDecision = z.output<typeof toolDecision>;
export type ContractStatus = NonNullable<ContractQuery['status']>;
