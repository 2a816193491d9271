import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'foyer-chat/client';
import { textOf } from '../../../shared/messages.js';
import { serveCommands, settings } from '../turns/child.js';

// Another tenant's customer, who asks for one lookup after another and times each from sending it to the end of its reply.

const PAUSE_MS = 10;
let isTalking = false;
let talk: Promise<number>;

async function longestWait(chat): Promise<number> {
  let longest = 0;
  do {
    const sentAt = performance.now();
    await chat.send('quiet');
    await chat.idle();
    longest = Math.max(longest, performance.now() - sentAt);
    if (textOf(chat.messages.at(-1)) !== 'done') throw new Error('The neighbour got no answer.');
    await sleep(PAUSE_MS);
  } while (isTalking);
  chat.close();
  return longest;
}

serveCommands(
  {},
  {
    async start() {
      const chat = await connect(settings());
      isTalking = true;
      talk = longestWait(chat);
    },
    stop() {
      isTalking = false;
      return talk;
    },
  },
);
