import { z } from 'zod';

/** An OpenSearch cluster, for knowledge that outgrows one process. */
export interface SearchServerOptions {
  /** Such as `https://user:password@search.internal:9200`. The user and password are never logged. */
  url: string;
  /** What the names of Foyer's indexes start with. Default: `foyer`. */
  prefix?: string;
}

const URL_ADVICE = 'must be an http or https URL, such as "http://127.0.0.1:9200", with any password percent-encoded';

export const searchUrlSchema = z.string(URL_ADVICE).refine((text) => {
  try {
    const { protocol, username, password, pathname, search, hash } = new URL(text);
    decodeURIComponent(username + password);
    // After a bare "/", "?" or "#", a password would be taken for a part of the address, and logged as one.
    return /^https?:$/.test(protocol) && !pathname.includes('@') && !search && !hash;
  } catch {
    return false;
  }
}, URL_ADVICE);

export const searchPrefixSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'must be up to 64 lower-case letters, digits, "-" and "_"');

export const searchSchema = z.strictObject({ url: searchUrlSchema, prefix: searchPrefixSchema.optional() });
