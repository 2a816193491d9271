/** What mail to a customer says. `{site}` is the site's name, and `{what}` a card's title or a file's name. */
export const ENGLISH = {
  replySubject: '{site} has replied',
  decisionSubject: 'News of your request to {site}',
  approved: 'Your request was approved: {what}',
  declined: 'Your request was declined: {what}',
  expired: 'Nobody could review your request in time: {what}',
  file: 'A file is waiting in the chat: {what}',
  open: 'Open the chat',
  answerThere: 'To answer, please use the chat. A reply to this email does not reach it.',
  sameBrowser: 'Open it in the browser that you chatted in.',
  why: 'You get this email because you chatted with {site}.',
  stop: 'Stop these emails',
  confirmSubject: 'Confirm your address for {site}',
  confirmText: 'This address was left in a chat with {site}. Confirm it to get the team’s replies by email.',
  confirmToRead: 'The team has replied.',
  confirm: 'Confirm my address',
  ignore: 'If it was not you, ignore this email.',
  confirmed: 'Your address is confirmed. Replies that you miss will come by email.',
  stopQuestion: 'Get no more of these emails from {site}?',
  stopped: 'You will get no more of these emails.',
  resume: 'Send them again',
  resumed: 'You will get these emails again.',
  invalid: 'This link no longer works.',
};

export type Phrases = typeof ENGLISH;
