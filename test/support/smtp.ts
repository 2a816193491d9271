import { EventEmitter, once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import PostalMime, { type Email } from 'postal-mime';
import { SMTPServer } from 'smtp-server';

export type Received = Email & { recipients: string[]; links: string[] };

/** A real SMTP server on loopback. Give `email` to `createFoyer`. `refuse` may answer a recipient with an SMTP code. */
export async function startSmtp() {
  const received: Received[] = [];
  const taken = new Set<Received>();
  const arrivals = new EventEmitter().setMaxListeners(0);
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ username, password }, _session, done) =>
      password === 'p@ss/1' ? done(null, { user: username }) : done(new Error('Wrong password')),
    onRcptTo: ({ address }, _session, done) => {
      const responseCode = smtp.refuse(address);
      done(responseCode ? Object.assign(new Error(`Not for <${address}>`), { responseCode }) : undefined);
    },
    onData: async (stream, { envelope }, done) => {
      const mail = await PostalMime.parse(await buffer(stream));
      const links = mail.text?.match(/^https?:\S+$/gm) ?? [];
      received.push({ ...mail, links, recipients: envelope.rcptTo.map(({ address }) => address) });
      done();
      arrivals.emit('mail');
    },
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const smtp = {
    email: { url: `smtp://foyer:p%40ss%2F1@127.0.0.1:${server.server.address().port}`, from: 'help@acme.example' },
    refuse: (_address: string): number | undefined => undefined,
    /** All that has come for an address so far. */
    to: (address: string) => received.filter(({ recipients }) => recipients.includes(address)),
    /** Waits for a mail to this address that has not been given out yet. */
    async next(address: string): Promise<Received> {
      for (;;) {
        const mail = smtp.to(address).find((each) => !taken.has(each));
        if (mail) return taken.add(mail) && mail;
        await once(arrivals, 'mail');
      }
    },
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  };
  return smtp;
}
