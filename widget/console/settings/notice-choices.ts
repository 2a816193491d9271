import { html, nothing } from 'lit';
import { covers } from '../../../shared/admin/roles.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { tickField } from '../ui/fields.js';
import { card } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';

/** Whether the signed-in person is mailed about what waits, for each team on which they could deal with it. */
export class NoticeChoices extends TenantView {
  readonly #action = new Action(this);
  readonly #choices = new Resource(this, {
    read: () => Promise.all(this.#teams.map(async (team) => ({ ...team, ...(await team.notices.get(team.memberId)) }))),
  });

  get #teams() {
    const { principal, admin } = this.workspace;
    if (principal.scope !== 'staff') return [];
    const served = Object.entries(principal.roles).filter(([, role]) => covers(role, 'support'));
    return served.map(([tenant]) => ({ tenant, memberId: principal.id, notices: admin.tenant(tenant).notices }));
  }

  protected override render(): unknown {
    if (this.#teams.length === 0) return nothing;
    const choices = loaded(this.#choices, (teams) => {
      if (!teams[0]?.sendsMail) return html`<p>This server sends no email. Whoever runs it can add an SMTP server.</p>`;
      const fields = teams.map(({ tenant, memberId, notices, email }) =>
        tickField({
          name: `notices-${tenant}`,
          label: `Email me about ${tenant}`,
          checked: email,
          change: async (wanted) => {
            const isSaved = await this.#action.run(() => notices.set(memberId, { email: wanted }));
            if (isSaved) toast(wanted ? 'You will be emailed' : 'You will not be emailed');
            await this.#choices.reload();
          },
        }),
      );
      return html`<div class="stack tight">${fields}</div>`;
    });
    return card('Email notices', html`<div class="body">${failure(this.#action.error)}${choices}</div>`, {
      about: 'When a hand-off or an approval waits. At most one in five minutes.',
    });
  }
}
