import type { AssignOptions, ConversationSummary, Principal, TenantApi } from 'foyer-chat/admin';
import { covers } from '../../../shared/admin/roles.js';
import { staffName } from '../shell/staff-name.js';
import { ask } from '../ui/dialog.js';
import { choiceField, field } from '../ui/fields.js';
import { isMe } from './me.js';

/** Asks who should have a hand-off. A tenant whose staff have no accounts names them. */
export async function askForAssignee(
  tenant: TenantApi,
  conversation: ConversationSummary,
  principal: Principal,
): Promise<boolean> {
  const { id, assignee, handoff } = conversation;
  const team = (await tenant.staff.list()).filter(({ role, status }) => status === 'active' && covers(role, 'support'));
  const choices = team.map((member): [string, string] => {
    const hasNamesake = team.some((other) => other !== member && other.name === member.name);
    const mark = isMe(member, principal) ? ' (you)' : hasNamesake ? ` (${member.email})` : '';
    return [member.id, member.name + mark];
  });
  return ask({
    title: 'Assign this conversation',
    about:
      handoff?.status === 'active'
        ? 'You leave it, and the customer waits for your colleague.'
        : 'They are alerted, and find it under Mine.',
    fields: (problems) =>
      team.length > 0
        ? choiceField({
            name: 'to',
            label: 'Colleague',
            choices: [['', 'Nobody'], ...choices],
            value: assignee?.id ?? '',
            problems,
          })
        : field({
            name: 'to',
            label: 'Colleague’s name',
            value: assignee?.name,
            hint: 'As they sign their replies. Leave it empty for nobody.',
            maxLength: 80,
            problems,
          }),
    confirm: 'Assign',
    submit: ({ to: given }) => {
      const to: AssignOptions['to'] = given ? (team.length > 0 ? { id: given } : { name: given }) : null;
      return tenant.inbox.assign(id, { to, operator: staffName() });
    },
  });
}
