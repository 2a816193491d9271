import type { AgentContractAuth } from '../../../shared/contract.js';
import type { Secret } from '../../platform/text/scrubber.js';
import type { Credential } from './adapter.js';

const SCHEME = /^(?:bearer|basic|token|apikey|api-key|key|dpop) +/i;
const SECRET_WORD =
  /key|token|secret|auth|pass|pwd|credential|signature|session|cookie|jwt|hmac|licen[cs]e|(?:\b|_)(?:sid|sig|pin|otp)\b/i;
/** The last word of a name that says who, where or which, as in `X-Api-Version` and `X-Auth-User`. */
const DESCRIBING_WORD =
  /(?:^|[-_.])(?:accept|account|agent|brand|channel|company|country|currency|date|deployment|domain|e?mail|env|environment|format|host|id|lang|language|locale|location|market|merchant|method|mode|name|org|organi[sz]ation|origin|platform|prefer|project|referer|region|scheme|scope|shop|site|source|stage|store|tenant|theme|timezone|type|url|user|username|version|warehouse|workspace|zone)$/i;
/** A value that gives itself away, under any name. */
const SECRET_VALUE =
  /(?:^|[-_.])(?:key|token|secret|password|sk|rk|\w{0,3}pat|whsec|gh[opsu]|xox[a-z])(?:$|[-_.])|^eyJ[\w-]+\.[\w-]+\.|^AIza/i;
/** Letters and digits at random, as a key has them. */
const RANDOM_RUN = /(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20,}/;
/** The ids that services give to accounts and shops are no longer than this. */
const LONGEST_ID_RUN = 27;
/** A date, an address with no password or query, an email address, a host or a media type. */
const PLAIN_VALUE =
  /^(?:\d{4}-\d\d-\d\d[\w.:+-]{0,20}|https?:\/\/[^?@]*|[\w.+-]+@[\w.-]+\.[a-z]+|[a-z\d.-]+\.[a-z]{2,}|(?:application|text)\/.*)$/;

/**
 * The secrets among what a request carried. The key or token that `auth` stands for always is one. A contract's extra
 * headers also hold versions, regions and ids, which results hold too, so each is judged by its name and its looks.
 * One that could be either is hidden in an answer that names the header, which is then quoting the request.
 */
export function secretsIn(credential: Credential | undefined, auth?: AgentContractAuth): Secret[] {
  if (!credential) return [];
  const keyName = auth?.type === 'api_key' ? auth.name.toLowerCase() : undefined;
  const isKey = (name: string): boolean => name.toLowerCase() === keyName;
  const inHeaders = Object.entries(credential.headers).flatMap(([name, value]): Secret[] => {
    if (/^cookie$/i.test(name) && !isKey(name)) {
      const cookies = value.split(';').map((pair) => /^\s*(?:([^=]*)=)?"?(.*?)"?$/.exec(pair) ?? []);
      return cookies.flatMap(([, cookie = '', held = '']) =>
        isKey(cookie) || isSecret(cookie, held) ? [held, unescaped(held)] : [],
      );
    }
    const hasScheme = /authorization$/i.test(name) || (isKey(name) && auth?.type === 'api_key' && auth.scheme);
    if (hasScheme || isKey(name) || isSecret(name, value)) return partsOf(value, Boolean(hasScheme));
    const mayBeSecret = DESCRIBING_WORD.test(wordsOf(name)) ? looksSecret(value) : !PLAIN_VALUE.test(value);
    return mayBeSecret ? [{ text: value, where: mentionOf(name) }] : [];
  });
  return [...new Set([...inHeaders, ...Object.values(credential.query ?? {})])];
}

function isSecret(name: string, value: string): boolean {
  if (SCHEME.test(value) || /sess/i.test(name)) return true;
  const words = wordsOf(name);
  const run = RANDOM_RUN.exec(value)?.[0] ?? '';
  if (run.length > (/id$/i.test(words) ? LONGEST_ID_RUN : 0)) return true;
  if (!DESCRIBING_WORD.test(words)) return SECRET_WORD.test(name) || SECRET_VALUE.test(value) || looksSecret(value);
  return looksSecret(value) && SECRET_VALUE.test(value);
}

function wordsOf(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, '$1-$2').replace(/[-_]code$/i, '');
}

/** A header's name in any case, or as CGI writes it. With underscores alone it would be a result's own field. */
function mentionOf(header: string): RegExp {
  const name = header.replace(/[^\w-]/g, '\\$&');
  return new RegExp(`(?:(?<![\\w-])|(?<=\\\\[nrt]))(?:${name}|http_${name.replaceAll('-', '_')})(?![\\w-])`, 'i');
}

function looksSecret(value: string): boolean {
  if (value.includes(' ') || PLAIN_VALUE.test(value)) return false;
  return value.length >= 16 || (value.length >= 8 && /^(?=.*\d)(?=.*[a-z])[^-]*$/i.test(value));
}

/** A header's value without its scheme, and what a server that took it apart could quote. */
function partsOf(value: string, hasScheme: boolean): string[] {
  const token = value.replace(hasScheme ? /^\S+ +/ : SCHEME, '');
  if (/^basic /i.test(value)) {
    const pair = Buffer.from(token, 'base64').toString();
    const [user = '', ...rest] = pair.split(':');
    const password = rest.join(':');
    // Many APIs take the key as the user's name, with a password that is empty or a placeholder.
    const isKeyInName = password.length < 2 || (looksSecret(user) && !looksSecret(password));
    return isKeyInName ? [token, user] : [token, pair, password];
  }
  const parameters = [...token.matchAll(/([\w-]+)="?([^\s",;=]+)/g)];
  return [token, ...parameters.flatMap(([, name = '', held = '']) => (isSecret(name, held) ? [held] : []))];
}

function unescaped(text: string): string {
  return text.replace(/%[2-7][\da-f]/gi, decodeURIComponent);
}
