import { z } from 'zod';

export interface EmailOptions {
  /** The SMTP server: `smtp://user:password@host:587`, or `smtps://` for TLS from the first byte. */
  url: string;
  /** The sender: `help@acme.example`, or `Acme <help@acme.example>`. */
  from: string;
}

const SENDER = /^(?:"?(?<name>[^<>"\p{Cc}]*?)"?\s*<(?<inBrackets>[^<>\s]+)>|(?<alone>[^<>\s]+))$/u;

/** One address, with nothing that a header or an SMTP command could read as a second. */
export function isAddress(text: string): boolean {
  return text.length <= 254 && /^[^\s\p{C}@<>()[\]\\,;:"]+@[\p{L}\p{M}\p{N}.-]+$/u.test(text);
}

export function senderOf(from: string): { name: string; address: string } {
  const { name = '', inBrackets, alone } = SENDER.exec(from.trim())?.groups ?? {};
  return { name, address: inBrackets ?? alone ?? '' };
}

/** A "/", "?" or "#" in a password ends the host early, and leaves an "@" behind it. */
function isServerUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, pathname, search, hash } = new URL(text);
  return /^smtps?:$/.test(protocol) && hostname !== '' && !(pathname + search + hash).includes('@');
}

const URL_PROBLEM =
  'must be an SMTP URL, such as "smtp://user:password@mail.example.com:587", with the user and password percent-encoded';
const FROM_PROBLEM = 'must be one address, such as "help@acme.example" or "Acme <help@acme.example>"';

export const emailUrlSchema = z.string(URL_PROBLEM).refine(isServerUrl, URL_PROBLEM);
export const emailFromSchema = z.string(FROM_PROBLEM).refine((from) => isAddress(senderOf(from).address), FROM_PROBLEM);
export const emailSchema = z.strictObject({ url: emailUrlSchema, from: emailFromSchema });
