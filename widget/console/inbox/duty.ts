import type { InboxEntry, Principal } from 'foyer-chat/admin';
import type { ReactiveController, ReactiveControllerHost } from 'lit';
import { may } from '../../../shared/admin/roles.js';
import { staffName } from '../shell/staff-name.js';
import type { Workspace } from '../shell/tenant-view.js';
import { alertTo } from './alerts.js';
import { liveInbox } from './live-inbox.js';
import { isHeldByMe } from './me.js';
import { newsOf } from './news.js';
import { inReach, isDue } from './queue.js';

type Host = ReactiveControllerHost & HTMLElement & { workspace: Workspace };

/** Keeps the inbox live on every page of the console, and rings for what arrives. Has its host fire `session-ended`. */
export class Duty implements ReactiveController {
  readonly #host: Host;
  #principal: Principal | undefined;

  constructor(host: Host) {
    this.#host = host;
    host.addController(this);
    host.addEventListener('tenant-changed', () => host.requestUpdate());
    liveInbox.listen(host, (event, before) => {
      if (event.type === 'typing' || event.type === 'changed') return;
      if (event.type === 'closed' && event.error.code === 'invalid_token')
        host.dispatchEvent(new CustomEvent('session-ended', { bubbles: true }));
      if (before) this.#ring(before);
      host.requestUpdate();
    });
  }

  /** What waits for staff, for the sidebar and the tab's title. The page of approvals shows one tenant's. */
  get counts(): { inbox: number; approvals: number; all: number } {
    const { principal, route } = this.#host.workspace;
    const entries = inReach(route.tenant);
    const due = entries.filter((entry) => isDue(entry, principal)).length;
    const approvals = entries.flatMap(({ tenant, approvals }) => approvals.map(() => tenant));
    const here = approvals.filter((tenant) => tenant === route.tenant).length;
    return { inbox: due + approvals.length - here, approvals: here, all: due + approvals.length };
  }

  /** For signing out: the conversations that this person holds go back to the queue. It never fails. */
  async requeueMine(): Promise<void> {
    const { admin, principal } = this.#host.workspace;
    const held = [...(liveInbox.entries?.values() ?? [])].filter((entry) => isHeldByMe(entry, principal));
    await Promise.allSettled(
      held.map(({ tenant, id }) =>
        admin.tenant(tenant).conversations.handBack(id, { operator: staffName(), to: 'queue' }),
      ),
    );
  }

  /** Each sign-in brings a new principal. */
  hostUpdate(): void {
    const { admin, principal } = this.#host.workspace;
    if (principal === this.#principal) return;
    const isSame = JSON.stringify(principal) === JSON.stringify(this.#principal);
    this.#principal = principal;
    if (!isSame) liveInbox.close();
    if (!isSame || liveInbox.error) liveInbox.open(admin);
  }

  hostDisconnected(): void {
    this.#principal = undefined;
    liveInbox.close();
  }

  #ring(before: Map<string, InboxEntry>): void {
    const { principal, route } = this.#host.workspace;
    for (const entry of inReach(route.tenant)) {
      const news =
        may(principal, 'tenant.conversations.post', entry.tenant) && newsOf(before.get(entry.id), entry, principal);
      if (news) alertTo(news, entry.id === route.item && route.section === 'inbox');
    }
  }
}
