import { existsSync, statSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { z } from 'zod';
import { FoyerError, messageOf } from '../../shared/errors.js';
import type { FoyerOptions, Registrations } from '../app/options.js';
import { searchPrefixSchema, searchUrlSchema } from '../knowledge/indexes/options.js';
import { oidcSchema } from '../management/staff/oidc-options.js';
import type { ProviderAddress } from '../models/endpoints.js';
import { emailFromSchema, emailUrlSchema } from '../platform/mail/options.js';
import { namesProxy } from '../platform/outbound/proxy-variables.js';
import { nearest } from '../tenants/check/findings.js';
import { checkTenantId } from '../tenants/requests.js';
import type { Input } from './command.js';
import { readText } from './files/read-text.js';

const PROVIDER_VARIABLE = /^FOYER_PROVIDERS_(\w+?)_(API_KEY|BASE_URL|WORKSPACE_ID|STALL_SECONDS|CONTEXT_TOKENS)$/;
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;
/** Read elsewhere: by a command, or by the search for mongod. */
const OTHER_VARIABLES = [
  'FOYER_TENANT',
  'FOYER_PORT',
  'FOYER_HOST',
  'FOYER_CODE',
  'FOYER_CACHE_DIR',
  'FOYER_URL',
  'FOYER_KEY',
];

const list = z.string().transform((text) => text.split(/\s*,\s*/).filter(Boolean));
const seconds = z.coerce.number('must be a number of seconds').min(0, 'cannot be negative');

type NestedOption =
  'searchUrl' | 'searchPrefix' | 'emailUrl' | 'emailFrom' | `oidc${'Issuer' | 'ClientId' | 'ClientSecret' | 'Name'}`;
type DataOption =
  | NestedOption
  | Exclude<
      keyof FoyerOptions,
      keyof Registrations | 'providers' | 'adapter' | 'logger' | 'onProgress' | 'search' | 'email' | 'oidc'
    >;

/** The data options of `createFoyer`. Each one's variable is its name in capitals: `dataDir` is FOYER_DATA_DIR. */
const optionsSchema = z
  .object({
    mongoUri: z.string(),
    dataDir: z.string(),
    localModel: z.string(),
    searchUrl: searchUrlSchema,
    searchPrefix: searchPrefixSchema,
    emailUrl: emailUrlSchema,
    emailFrom: emailFromSchema,
    oidcIssuer: oidcSchema.shape.issuer,
    oidcClientId: z.string(),
    oidcClientSecret: z.string(),
    oidcName: oidcSchema.shape.name,
    secret: z.string(),
    previousSecrets: list,
    publicUrl: z.url({ protocol: /^https?$/, error: 'must be a full URL, such as https://chat.example.com' }),
    adminKey: z.string(),
    allowHosts: list,
    logLevel: z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(', ')}`),
    leaseSeconds: seconds.positive('must be more than 0'),
    trustProxy: z.coerce.number('must be the number of proxies in front of Foyer').int('must be a whole number'),
    drainSeconds: seconds,
    contractRefreshSeconds: seconds,
  } satisfies Record<DataOption, z.ZodType>)
  .partial();

export interface Environment {
  options: Omit<z.output<typeof optionsSchema>, NestedOption> &
    Pick<FoyerOptions, 'search' | 'email' | 'oidc'> & { dataDir: string; providers: Record<string, ProviderAddress> };
  tenant: string;
  codeFiles: string[];
}

/** Adds `.env`, from beside the config and from the current folder, to the process's variables, and reads them. */
export async function readEnvironment(configPath: string | undefined, input: Input): Promise<Environment> {
  const { env } = process;
  const root = folderOf(resolve(configPath ?? '.'));
  for (const folder of new Set([root, process.cwd()])) await addDotEnv(join(folder, '.env'), env);
  warnOfSlips(env);
  // Without a proxy, a command need not load undici.
  if (namesProxy(env)) (await import('../platform/outbound/proxies.js')).proxyEveryFetch();

  const given = Object.keys(optionsSchema.shape).map((option) => [option, env[variableOf(option)] || undefined]);
  const { data, error } = optionsSchema.safeParse(Object.fromEntries(given.filter(([, value]) => value)));
  if (error) {
    const lines = error.issues.map(({ path, message }) => `${variableOf(String(path[0]))} ${message}.`);
    throw new FoyerError('invalid_config', lines.join('\n'));
  }
  const tenant = input.get('tenant') ?? (env.FOYER_TENANT || 'default');
  checkTenantId(tenant);
  const dataDir = data.dataDir ?? (existsSync(join(root, '.foyer')) ? join(root, '.foyer') : '.foyer');
  const { searchUrl: url, searchPrefix: prefix, emailUrl, emailFrom, ...others } = data;
  const {
    oidcIssuer: issuer,
    oidcClientId: clientId,
    oidcClientSecret: clientSecret,
    oidcName: name,
    ...rest
  } = others;
  if (!issuer !== !clientId)
    throw new FoyerError('invalid_config', 'Set both FOYER_OIDC_ISSUER and FOYER_OIDC_CLIENT_ID, or neither.');
  const oidc = issuer && clientId ? { issuer, clientId, clientSecret, name } : undefined;
  if (emailUrl && !emailFrom)
    throw new FoyerError('invalid_config', 'FOYER_EMAIL_URL needs FOYER_EMAIL_FROM, the address that mail comes from.');
  const email = emailUrl && emailFrom ? { url: emailUrl, from: emailFrom } : undefined;
  return {
    options: { ...rest, ...(url && { search: { url, prefix } }), email, oidc, dataDir, providers: providersIn(env) },
    tenant,
    codeFiles: input.has('code') ? input.all('code') : (env.FOYER_CODE ?? '').split(delimiter).filter(Boolean),
  };
}

export function folderOf(path: string): string {
  return existsSync(path) && statSync(path).isDirectory() ? path : dirname(path);
}

function variableOf(option: string): string {
  return `FOYER_${option.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

async function addDotEnv(file: string, env: NodeJS.ProcessEnv): Promise<void> {
  // Python's virtual environments are often a folder of this name.
  if (!existsSync(file) || !statSync(file).isFile()) return;
  const text = await readText(file).catch((error) => {
    throw new FoyerError('invalid_config', `${file}: ${messageOf(error)}`);
  });
  for (const [name, value] of Object.entries(parseEnv(text))) env[name] ??= value;
}

function providersIn(env: NodeJS.ProcessEnv): Record<string, ProviderAddress> {
  const providers: Record<string, ProviderAddress> = {};
  for (const [variable, value] of Object.entries(env)) {
    const [, capitals, field] = PROVIDER_VARIABLE.exec(variable) ?? [];
    const name = capitals?.toLowerCase();
    if (!name || !field || !value) continue;
    const option = field.toLowerCase().replace(/_(.)/, (_, letter: string) => letter.toUpperCase());
    const isNumber = field === 'STALL_SECONDS' || field === 'CONTEXT_TOKENS';
    if (isNumber && !(Number(value) > 0))
      throw new FoyerError('invalid_config', `${variable} must be a number above 0.`);
    providers[name] = { ...providers[name], [option]: isNumber ? Number(value) : value };
  }
  return providers;
}

function warnOfSlips(env: NodeJS.ProcessEnv): void {
  const known = [...Object.keys(optionsSchema.shape).map(variableOf), ...OTHER_VARIABLES];
  for (const name of Object.keys(env).filter((each) => each.startsWith('FOYER_') && !known.includes(each))) {
    const meant = nearest(
      name.slice('FOYER_'.length),
      known.map((each) => each.slice('FOYER_'.length)),
    );
    if (meant) console.error(`warning: ${name} is not read. Did you mean FOYER_${meant}?`);
  }
}
