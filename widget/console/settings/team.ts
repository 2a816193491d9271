import type { Invitation, Role, StaffMember } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { ROLES } from '../../../shared/admin/roles.js';
import type { Problem } from '../../../shared/errors.js';
import { TenantView } from '../shell/tenant-view.js';
import { ask } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { badge, button, card, iconButton } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { initials } from '../ui/text.js';
import { toast } from '../ui/toast.js';
import { ROLE_WORDS } from './role-words.js';
import { ShownOnce } from './shown-once.js';

export class TeamTab extends TenantView {
  readonly #link = new ShownOnce(this);
  readonly #members = new Resource(this, {
    key: () => this.workspace.principal,
    keep: true,
    read: () => this.tenant.staff.list(),
    everyMs: 15_000,
  });

  #isMe({ id }: StaffMember): boolean {
    const { principal } = this.workspace;
    return principal.scope === 'staff' && principal.id === id;
  }

  /** Runs a dialog that makes a link, and then shows it. */
  async #issue(dialog: (made: (invitation: Invitation) => void) => Promise<boolean>): Promise<void> {
    let issued: Invitation | undefined;
    await dialog((invitation) => {
      issued = invitation;
    });
    if (!issued) return;
    const { name, email, mailed, link } = issued;
    void this.#members.reload();
    await this.#link.show({
      title: mailed ? `We are emailing ${name}` : `Send this link to ${name}`,
      about: `${mailed ? `The link is on its way to ${email}, or you can send it yourself.` : 'No email was sent.'} It works once, for seven days, for whoever opens it.`,
      what: 'link',
      text: reachable(link),
    });
  }

  #invite(first: Role): Promise<void> {
    return this.#issue((made) =>
      ask({
        title: 'Invite a colleague',
        fields: (problems) => html`
          ${field({ name: 'email', type: 'email', label: 'Email', required: true, problems })}
          ${field({ name: 'name', label: 'Name', maxLength: 80, hint: 'Optional. They can change it.', problems })}
          ${roleChoice(first, problems)}`,
        confirm: 'Invite',
        submit: async ({ email = '', name, role }) =>
          made(await this.tenant.staff.invite({ email, name: name || undefined, role: roleNamed(role) })),
      }),
    );
  }

  #relink({ id, name, status }: StaffMember): Promise<void> {
    return this.#issue((made) =>
      ask({
        title: `Make ${name} a new link?`,
        about:
          status === 'invited'
            ? 'The earlier link stops working.'
            : 'With it they choose a new password for this tenant. Their present one works until then.',
        confirm: 'Make a link',
        submit: async () => made(await this.tenant.staff.reset(id)),
      }),
    );
  }

  async #changeRole(member: StaffMember): Promise<void> {
    const done = await ask({
      title: this.#isMe(member) ? 'Change your own role' : `Change the role of ${member.name}`,
      about: this.#lastOwnerWarning(member) || 'It takes effect at once.',
      subject: member.id,
      fields: (problems) => roleChoice(member.role, problems),
      confirm: 'Save',
      submit: ({ role }) => this.tenant.staff.update(member.id, { role: roleNamed(role) }),
    });
    if (done) await this.#saved(member, 'Saved');
  }

  async #remove(member: StaffMember): Promise<void> {
    const effects = [
      member.status === 'invited' ? 'Their link stops working.' : 'Access to this tenant ends at once.',
      member.role === 'owner' &&
        !this.#isMe(member) &&
        member.status === 'active' &&
        'Keys and secrets that they have seen work until you replace them.',
      this.#lastOwnerWarning(member),
    ];
    const done = await ask({
      title: this.#isMe(member) ? 'Leave this team?' : `Remove ${member.name}?`,
      about: effects.filter(Boolean).join(' '),
      confirm: this.#isMe(member) ? 'Leave' : 'Remove',
      danger: true,
      submit: () => this.tenant.staff.remove(member.id),
    });
    if (done) await this.#saved(member, `Removed ${member.name}`);
  }

  /** The server refuses this of the owner themselves, and allows it of a key. */
  #lastOwnerWarning(member: StaffMember): string {
    const owners = (this.#members.value ?? []).filter(({ role, status }) => role === 'owner' && status === 'active');
    const isLast = owners.length === 1 && owners[0]?.id === member.id && !this.#isMe(member);
    return isLast ? 'This is the only owner. Without one, only a key can manage the team.' : '';
  }

  async #saved(member: StaffMember, said: string): Promise<void> {
    if (this.#isMe(member)) this.emit('account-changed');
    toast(said);
    await Promise.all([this.#members.reload(), this.#link.show(undefined)]);
  }

  #row(member: StaffMember): TemplateResult {
    const { name, email, role, status, linkExpiresAt } = member;
    const isLive = linkExpiresAt !== undefined && new Date(linkExpiresAt).getTime() > Date.now();
    const controls = html`
      ${button('Change role', () => this.#changeRole(member), { look: 'small', name: `Change role of ${name}` })}
      ${this.#isMe(member) ? nothing : button('New link', () => this.#relink(member), { look: 'small', name: `New link for ${name}` })}
      ${iconButton('trash', `Remove ${name}`, () => this.#remove(member))}`;
    return html`<li>
      <span class="emblem round ${status === 'active' ? 'info' : 'plain'}" aria-hidden="true">${initials(name)}</span>
      <div class="grow"><b class="clip"><bdi>${name}</bdi>${this.#isMe(member) ? html` <span class="muted">(you)</span>` : nothing}</b>
        <small class="clip">${email}</small></div>
      ${status === 'active' ? nothing : isLive ? badge('warn', 'Invited') : badge('bad', 'Needs a new link')}
      ${badge(role === 'owner' ? 'special' : 'plain', ROLE_WORDS[role].label)}
      ${this.may('tenant.staff.update') ? html`<div class="row roster-actions">${controls}</div>` : nothing}
    </li>`;
  }

  protected override render(): TemplateResult {
    const first = this.#members.value?.length === 0 ? 'owner' : 'support';
    const invite = button('Invite', () => this.#invite(first), { look: 'primary', icon: 'plus' });
    const list = loaded(this.#members, (members) =>
      members.length > 0
        ? html`<ul class="roster">${members.map((member) => this.#row(member))}</ul>`
        : blank(
            'person',
            'Nobody has an account yet',
            'Invite yourself as the owner first. Then nobody needs a key to sign in.',
          ),
    );
    return html`${this.#link.draw()}${card('Team', list, {
      about: 'Each person signs in as themselves, and their name goes on what they do.',
      controls: this.may('tenant.staff.invite') ? invite : nothing,
    })}`;
  }
}

function roleNamed(name: string | undefined): Role {
  return ROLES.find((role) => role === name) ?? 'viewer';
}

function roleChoice(chosen: Role, problems: Problem[]): TemplateResult {
  const problem = problems.find(({ path }) => path === 'role')?.message;
  return html`<fieldset class="role-choice"><legend>Role</legend>
    ${ROLES.map(
      (role) => html`<label><input type="radio" name="role" value=${role} ?checked=${role === chosen}>
        <span><b>${ROLE_WORDS[role].label}</b><small>${ROLE_WORDS[role].about}</small></span></label>`,
    )}
    ${problem ? html`<small class="problem" role="alert">${problem}</small>` : nothing}
  </fieldset>`;
}

/** A server with no `publicUrl` knows itself only by a local name. This page's address is one that works. */
function reachable(link: string): string {
  const { hostname, hash } = new URL(link);
  return /^(localhost|127\.0\.0\.1|\[::1\])$/.test(hostname) ? new URL(hash, location.href).href : link;
}
