import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { banking, type Labelled, shuffled } from '../routing/banking.js';

/** A tenant's agents, and customers' messages with the agent that the stand-in routes each to. */
export interface Traffic {
  agents: object;
  messages: Labelled[];
}

/** Banking77's test messages for eight agents. With no folder, a hotel's: model-written, and so few that they repeat. */
export async function trafficOf(folder: string | undefined): Promise<Traffic> {
  if (folder) return (await banking(folder)).byDesk();
  const { agents, messages } = parse(await readFile(new URL('../routing/trades.yaml', import.meta.url), 'utf8')).hotel;
  const own = Object.keys(agents).flatMap((agent) => messages[agent].map((text) => ({ text, agent })));
  // With its room's number, no message is one that was embedded a moment ago.
  const rooms = Array.from({ length: 75 }, (_, room) => own.map((one) => ({ ...one, text: `${one.text} (${room})` })));
  return { agents, messages: shuffled(rooms.flat(), 1) };
}
