import type { TenantConfig } from '../../shared/config/config.js';
import type { Finding } from './check/findings.js';

/** Shown in place of a provider's key. Put back as it is, it keeps the stored key. */
export const HIDDEN_KEY = '[hidden]';

export function hideKeys(config: TenantConfig): TenantConfig {
  return mapKeys(config, () => HIDDEN_KEY);
}

/** For text that is stored in the clear. A key so short that it could be an ordinary word is no secret. */
export function withoutKeys(text: string, { providers }: TenantConfig): string {
  const keys = Object.values(providers).flatMap(({ api_key: key = '' }) => (key.length > 11 ? key : []));
  return keys.reduce((rest, key) => rest.replaceAll(key, 'hidden'), text);
}

/** Fills each hidden key from `earlier`. A key never follows a change of URL, or editing a config would reveal it. */
export function keepHiddenKeys(
  config: TenantConfig,
  earlier: TenantConfig['providers'],
): { config: TenantConfig; errors: Finding[] } {
  const errors: Finding[] = [];
  const kept = mapKeys(config, (key, name) => {
    if (key !== HIDDEN_KEY) return key;
    const stored = earlier[name];
    if (stored?.api_key && stored.base_url === config.providers[name]?.base_url) return stored.api_key;
    const cause = stored?.api_key
      ? 'the stored key was given for another "base_url"'
      : 'there is no stored key to keep';
    errors.push({ at: ['providers', name, 'api_key'], message: `${cause}. Give the key itself.` });
    return key;
  });
  return { config: kept, errors };
}

function mapKeys(config: TenantConfig, change: (key: string, provider: string) => string): TenantConfig {
  const providers = Object.entries(config.providers).map(([name, provider]) => [
    name,
    provider.api_key ? { ...provider, api_key: change(provider.api_key, name) } : provider,
  ]);
  return { ...config, providers: Object.fromEntries(providers) };
}
