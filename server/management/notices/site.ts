import type { TenantConfig } from '../../../shared/config/config.js';
import type { PageContext } from '../../../shared/requests.js';
import type { Archive } from '../../conversations/archive.js';
import type { Conversation, TurnRecord } from '../../conversations/conversation.js';
import { originAllowed } from '../../tenants/origins.js';

/** What a mail calls the site. It comes from the config alone, so that no visitor can choose it. */
export function siteName({ origins, widget, supervisor }: TenantConfig): string {
  const home = homeOf(origins);
  return widget.name ?? (home ? new URL(home).host.replace(/^www\./, '') : supervisor.assistant_name);
}

/** The page that the customer last wrote from, if it is the tenant's. Its query and fragment are left out: they may hold a secret. */
export function wayBack({ origins }: TenantConfig, context: PageContext | undefined): string | undefined {
  const page = context?.url && URL.canParse(context.url) ? new URL(context.url) : undefined;
  const isOwn = page && /^https?:$/.test(page.protocol) && originAllowed(page.origin, origins);
  return isOwn ? page.origin + page.pathname : homeOf(origins);
}

export async function lastContext(archive: Archive, conversation: Conversation): Promise<PageContext | undefined> {
  const { id, turns, handoffs } = conversation;
  const open = handoffs?.held.at(-1)?.turn ?? turns.at(-1);
  if (open?.input.context) return open.input.context;
  const filter = { conversationId: id, turn: { $exists: true } };
  const found = await archive.collection.findOne(filter, { projection: { turn: 1 }, sort: { position: -1 } });
  const turn: TurnRecord | undefined = found?.turn && JSON.parse(found.turn);
  return turn?.input.context;
}

function homeOf(origins: string[]): string | undefined {
  const whole = origins.filter((origin) => !origin.includes('*') && URL.canParse(origin));
  return whole.find((origin) => /^https:/i.test(origin)) ?? whole.find((origin) => /^http:/i.test(origin));
}
