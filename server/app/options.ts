import { closest } from 'fastest-levenshtein';
import type { Logger } from 'pino';
import { z } from 'zod';
import { FoyerError } from '../../shared/errors.js';
import { isRecord } from '../../shared/json.js';
import type { AgentClass } from '../assistant/agents/agent.js';
import type { Strategy } from '../assistant/agents/strategies.js';
import type { Guardrail } from '../assistant/guardrails/guardrails.js';
import { type SearchServerOptions, searchSchema } from '../knowledge/indexes/options.js';
import { KEY_PREFIX } from '../management/admin/keys.js';
import { type OidcOptions, oidcSchema } from '../management/staff/oidc-options.js';
import type { ProviderOptions } from '../models/models.js';
import { type EmailOptions, emailSchema } from '../platform/mail/options.js';
import type { Tool } from '../tools/local/define-tool.js';
import type { SocketAdapter } from '../transport/relay.js';

/** Code that a tenant's config refers to by name. */
export interface Registrations {
  tools?: Tool[];
  agents?: Record<string, AgentClass>;
  strategies?: Record<string, Strategy>;
  guardrails?: Record<string, Guardrail>;
}

export interface FoyerOptions extends Registrations {
  /** Default: `MONGODB_URI`; without that, a real `mongod`, started and kept under `dataDir`. */
  mongoUri?: string;
  /** Default: `.foyer`. */
  dataDir?: string;
  /**
   * The embedding model that runs on this machine: a folder, a name on the model hub to fetch once into `dataDir`, or
   * `none`. Default: `FOYER_LOCAL_MODEL`; without that, `Xenova/all-MiniLM-L6-v2`.
   */
  localModel?: string;
  /** Indexes knowledge in OpenSearch. Default: in the process. */
  search?: SearchServerOptions;
  /** An SMTP server, for invitations, notices to staff and replies to customers who have left. Default: no mail. */
  email?: EmailOptions;
  /** Signs and encrypts. With the embedded database it may be omitted: one is made and kept in `dataDir`. */
  secret?: string;
  /** Earlier values of `secret`, which still open what they sealed. */
  previousSecrets?: string[];
  /** The address that browsers and agents reach Foyer at, with its path prefix. Default: where it listens. */
  publicUrl?: string;
  /** Opens the admin API and the console. Default: both are off. */
  adminKey?: string;
  /** Lets staff sign in through an OpenID Connect provider. Default: passwords only. */
  oidc?: OidcOptions;
  /** Keys and addresses by provider, or providers of your own. Default: the providers' usual variables. */
  providers?: ProviderOptions;
  /** Private hosts that contracts and webhooks may reach. A confined tenant has its grants instead. Default: none. */
  allowHosts?: string[];
  /** How many proxies in front of Foyer append to `X-Forwarded-For`. Default: 1 for a peer on a private network, else 0. */
  trustProxy?: number;
  /** Joins several processes. Default: the MongoDB adapter, when `mongoUri` names a replica set. */
  adapter?: SocketAdapter;
  /** How long a silent process keeps its turns before another takes them. Default: 10 seconds. */
  leaseSeconds?: number;
  /** How long `close` lets running turns go on. An action that has been sent gets its own time limit. Default: 10 seconds. */
  drainSeconds?: number;
  /** How often approved contracts are checked for drift; 0 is never. Default: 3600 seconds. */
  contractRefreshSeconds?: number;
  /** Default: `info`. Logs are JSON lines on standard error. */
  logLevel?: 'silent' | 'fatal' | 'error' | 'warn' | 'info' | 'debug' | 'trace';
  /** A pino logger to use in place of Foyer's own. */
  logger?: Logger;
  /** Told of slow work at the start, such as installing MongoDB. Default: the log. */
  onProgress?(line: string): void;
}

const isFunction = z.custom((value) => typeof value === 'function', 'must be a function');
const isObject = z.custom(isRecord, 'must be an object');

const optionSchemas = {
  mongoUri: z.string(),
  dataDir: z.string().min(1),
  localModel: z.string().min(1),
  search: searchSchema,
  email: emailSchema,
  secret: z.string(),
  previousSecrets: z.array(z.string().min(1)),
  publicUrl: z.url({ protocol: /^https?$/, error: 'must be an http or https URL, such as "https://chat.example.com"' }),
  adminKey: z
    .string()
    .refine((key) => !key.startsWith(KEY_PREFIX), `must not start with "${KEY_PREFIX}", which marks a tenant's key`),
  oidc: oidcSchema,
  providers: z.record(z.string(), isObject),
  allowHosts: z.array(z.string()),
  adapter: isFunction,
  leaseSeconds: z.number().positive(),
  drainSeconds: z.number().min(0),
  contractRefreshSeconds: z.number().min(0),
  logLevel: z.enum(['silent', 'fatal', 'error', 'warn', 'info', 'debug', 'trace']),
  logger: isObject,
  onProgress: isFunction,
  tools: z.array(isObject, 'must be a list of tools from defineTool'),
  agents: isObject,
  strategies: isObject,
  guardrails: isObject,
  trustProxy: z.int().min(0),
} satisfies Record<keyof FoyerOptions, z.ZodType>;

/** Throws one error that names everything wrong with the options. */
export function checkOptions(options: FoyerOptions): void {
  const schemas = new Map<string, z.ZodType>(Object.entries(optionSchemas));
  const problems = Object.entries(options).flatMap(([key, value]) => {
    const schema = schemas.get(key);
    if (!schema)
      return [{ path: key, message: `is not an option. Did you mean "${closest(key, [...schemas.keys()])}"?` }];
    const issues = schema.optional().safeParse(value).error?.issues ?? [];
    return issues.map(({ path, message }) => ({ path: [key, ...path].join('.'), message }));
  });
  const lines = problems.map(({ path, message }) => `createFoyer: "${path}" ${message}`);
  if (problems.length > 0) throw new FoyerError('invalid_config', lines.join('\n'), { problems });
}
