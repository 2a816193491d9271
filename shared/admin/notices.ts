import { z } from 'zod';

export const noticeChoiceSchema = z.strictObject({ email: z.boolean() });

export interface NoticeSettings {
  /** The member is mailed when a hand-off or an approval waits. Default: true. */
  email: boolean;
  /** The server has an SMTP server. Without one, nobody is mailed. */
  sendsMail: boolean;
}

/** What one member of the team is told by email. A person may read and change only their own. */
export interface NoticesApi {
  get(memberId: string): Promise<NoticeSettings>;
  set(memberId: string, choice: { email: boolean }): Promise<NoticeSettings>;
}
