import { type NoticeSettings, type NoticesApi, noticeChoiceSchema } from '../../../shared/admin/notices.js';
import { FoyerError } from '../../../shared/errors.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { SdkServices } from '../services.js';
import { type Recipient, recipientOf } from './stops.js';

export function noticesApi(
  { actor, staff, stops, mailer }: Pick<SdkServices, 'actor' | 'staff' | 'stops' | 'mailer'>,
  tenant: string,
): NoticesApi {
  const find = async (memberId: string): Promise<Recipient> => {
    if (actor?.kind === 'staff' && actor.id !== memberId)
      throw new FoyerError('forbidden', 'Each person chooses their own notices.');
    const member = (await staff.members(tenant)).find(({ id }) => id === memberId);
    if (!member) throw new FoyerError('not_found', 'There is no such member of this team.');
    return recipientOf(tenant, 'staff', member.email);
  };
  const settingsOf = async (recipient: Recipient): Promise<NoticeSettings> => ({
    email: !(await stops.has(recipient)),
    sendsMail: mailer.isOn,
  });
  return {
    get: async (memberId) => settingsOf(await find(memberId)),
    set: async (memberId, choice) => {
      const { email } = parseInput('notices.set', noticeChoiceSchema, choice);
      const recipient = await find(memberId);
      await (email ? stops.remove(recipient) : stops.add(recipient));
      return settingsOf(recipient);
    },
  };
}
