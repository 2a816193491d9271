import type { Letter } from '../../platform/mail/letter.js';
import type { News } from './news.js';
import type { Phrasebook } from './phrases.js';

type Paragraphs = Letter['paragraphs'];

export function newsLetter(
  { say, language }: Phrasebook,
  news: News[],
  back: { url?: string; isVisitor: boolean },
): Letter {
  const paragraphs = news.flatMap((item): Paragraphs => {
    const { text } = item;
    if (item.kind !== 'reply') return [say(item.kind, item.title), ...(text ? [{ text }] : [])];
    const lines = [text, ...item.files.map((name) => say('file', name))];
    return [{ by: item.author, text: lines.filter(Boolean).join('\n') }];
  });
  return {
    language,
    subject: say(news.some(({ kind }) => kind === 'reply') ? 'replySubject' : 'decisionSubject'),
    paragraphs: [...paragraphs, [say('answerThere'), ...(back.isVisitor ? [say('sameBrowser')] : [])].join(' ')],
    button: back.url ? { label: say('open'), url: back.url } : undefined,
    footer: say('why'),
  };
}

/** Its reader may be a stranger, so it holds no word that anyone wrote in the chat. */
export function confirmationLetter({ say, language }: Phrasebook, url: string, hasNews: boolean): Letter {
  return {
    language,
    subject: say(hasNews ? 'replySubject' : 'confirmSubject'),
    paragraphs: [...(hasNews ? [say('confirmToRead')] : []), say('confirmText')],
    button: { label: say('confirm'), url },
    footer: say('ignore'),
  };
}
