import type { CardPart } from '../../shared/cards.js';
import type { Message, Part } from '../../shared/messages.js';
import { answeredRows } from '../cards/form-fields.js';
import { statusLabel } from '../cards/status.js';
import type { Chat } from '../client/chat.js';
import { lines, plainText } from './plain-text.js';
import { save } from './save.js';
import type { View } from './view.js';

/** Saves the whole conversation, earlier pages included, as a text file. */
export async function downloadTranscript(chat: Chat, view: View): Promise<void> {
  while (chat.hasOlder) await chat.loadOlder();
  const entries = chat.messages.map((message) => entry(message, view));
  const url = URL.createObjectURL(new Blob([`\ufeff${entries.join('\n\n')}\n`], { type: 'text/plain;charset=utf-8' }));
  save(url, `chat-${new Date().toISOString().slice(0, 10)}.txt`);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

function entry({ role, author, createdAt, parts, seq }: Message, view: View): string {
  const { t } = view;
  const who = role === 'user' ? t('you') : role === 'operator' ? (author ?? t('team')) : view.name;
  const when = seq ? new Date(createdAt).toLocaleString(view.locale) : t('unsent');
  const sourcesLast = [...parts].sort((a, b) => Number(a.type === 'sources') - Number(b.type === 'sources'));
  return lines(`${who} (${when})`, ...sourcesLast.map((part) => written(part, view)));
}

function written(part: Part, view: View): string {
  const { t, reword } = view;
  switch (part.type) {
    case 'sources': {
      const cited = part.sources.map(({ number, title, url, excerpt }) =>
        block(`[${number}] ${title}`, [url, excerpt.replace(/\s+/g, ' ')]),
      );
      return cited.length > 0 ? block(`${t('sources')}:`, cited) : '';
    }
    case 'card':
      return part.kind === 'page'
        ? ''
        : block(`[${statusLabel(part, t)}] ${reword(part.title)}`, cardLines(part, view));
    case 'activity':
      return part.tool ? `[${t(part.status)}] ${reword(part.title)}` : '';
    case 'file':
      return `[${part.name}]`;
    case 'error':
      return lines(part.subject && reword(part.subject), plainText(part, view));
    default:
      return plainText(part, view);
  }
}

function cardLines(card: Exclude<CardPart, { kind: 'page' }>, view: View): (string | undefined)[] {
  const { t, reword } = view;
  if (card.kind === 'connect')
    return [card.provider, ...card.scopes.map(({ name, description }) => `- ${reword(description || name)}`)];
  const description = card.description && reword(card.description);
  if (card.kind === 'install')
    return [description, ...card.abilities.map(({ title }) => `- ${reword(title)}`), t('sendsTo', { host: card.host })];
  const rows = card.kind === 'form' ? answeredRows(card.fields, card.values ?? {}, view) : card.rows;
  return [
    description,
    ...rows.map(({ label, value }) => `${reword(label)}: ${value}`),
    'message' in card ? card.message && `${t('team')}: ${card.message}` : undefined,
  ];
}

const block = (heading: string, body: (string | undefined)[]): string =>
  lines(heading, lines(...body).replace(/^(?=.)/gm, '  '));
