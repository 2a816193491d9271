import { Socket } from 'node:net';
import type { NodemailerError } from 'nodemailer';
import { shorten } from '../../../shared/words.js';
import type { Failure } from '../deliveries/delivery.js';
import { type Letter, letterAsHtml, letterAsText } from './letter.js';
import { type EmailOptions, senderOf } from './options.js';

const TIMEOUT_MS = 40_000;
/** At a close, for a server that is answering. To cut it off as it takes a mail would send that mail twice. */
const GRACE_MS = 3000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export interface Addressed {
  /** The same at every attempt, so that a mail program shows a repeat once. */
  id: string;
  to: string;
  letter: Letter;
}

/** One attempt, on a connection of its own. */
export async function sendOverSmtp(
  { url, from }: EmailOptions,
  { id, to, letter }: Addressed,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const { createTransport } = await import('nodemailer');
  signal.throwIfAborted();
  const sender = senderOf(from);
  const socket = new Socket();
  const cut = (): void => void socket.destroy();
  let timer = setTimeout(cut, TIMEOUT_MS);
  const hurry = (): void => {
    clearTimeout(timer);
    timer = setTimeout(cut, socket.bytesRead > 0 ? GRACE_MS : 0);
  };
  signal.addEventListener('abort', hurry);
  try {
    await createTransport({ url, socket, connectionTimeout: TIMEOUT_MS, ...tlsFor(new URL(url)) }).sendMail({
      messageId: `<${id}@${sender.address.split('@').at(-1)}>`,
      from: { name: oneLine(letter.senderName ?? sender.name), address: sender.address },
      to: { name: '', address: to },
      subject: oneLine(letter.subject),
      text: letterAsText(letter),
      html: letterAsHtml(letter),
      headers: { 'Auto-Submitted': 'auto-generated' },
      list: letter.stop && { unsubscribe: letter.stop.url, unsubscribePost: letter.stop.url.startsWith('https:') },
    });
    return undefined;
  } catch (thrown) {
    // Nodemailer rejects with nothing else.
    const { message, command, responseCode = 0 } = thrown as NodemailerError;
    // A refused password or sender can be mended while the mail waits. A refused recipient or text cannot.
    const isFinal = responseCode >= 500 && (command === 'RCPT TO' || command === 'DATA');
    return { error: message.replace(/[^\s<]+@[^\s>]+/g, '(address)'), isFinal };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', hurry);
  }
}

/** A password leaves this machine only encrypted, unless the URL says otherwise. */
function tlsFor({ password, hostname, searchParams }: URL): { requireTLS?: true } {
  return password && !LOOPBACK.test(hostname) && !searchParams.has('requireTLS') ? { requireTLS: true } : {};
}

function oneLine(text: string): string {
  return shorten(text.replace(/[\s\p{Cc}]+/gu, ' ').trim(), 200);
}
