import { createHash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

export const page = (title, text, ...links) =>
  `<!doctype html><title>${title}</title><nav>${links.map((link) => `<a href="${link}">x</a>`).join('')}</nav><p>${text}</p>`;

export const HELP = {
  '/help/': page('Help', 'Ask us anything.', 'returns', 'shipping', 'hours'),
  '/help/returns': page('Returns', 'Send it back within thirty days.', 'labels'),
  '/help/labels': page('Labels', 'Print a label at home.'),
  '/help/shipping': page('Shipping', 'Parcels leave on Mondays.'),
  '/help/hours': page('Hours', 'We open at nine.'),
};

/** A site whose `files` can be changed. A file is its body, a status, `{ to }`, or `{ body, modified }` for no ETag. */
export async function startSite(initial = HELP) {
  const events = new EventEmitter();
  const site = {
    files: { ...initial },
    /** `path status` of each answer. */
    answers: [] as string[],
    /** Requests for this path wait until it is changed by `resume`. */
    stallAt: undefined,
    stalled: 0,
    async untilStalled(count = 1) {
      while (site.stalled < count) await once(events, 'stalled');
    },
    resume() {
      site.stallAt = undefined;
      events.emit('resume');
    },
    host: '',
    url: (path = '/help/') => `http://${site.host}${path}`,
  };
  const server = createServer(async ({ url, headers }, response) => {
    if (url === site.stallAt) {
      site.stalled += 1;
      events.emit('stalled');
      await once(events, 'resume');
    }
    const answer = (status, head = {}, body = undefined) => {
      site.answers.push(`${url} ${status}`);
      response.writeHead(status, head).end(body);
    };
    const file = site.files[url] ?? 404;
    if (typeof file === 'number') return answer(file);
    if (file.to) return answer(302, { location: file.to });
    const { body = file, modified } = file;
    const etag = `"${createHash('sha1').update(body).digest('hex')}"`;
    const isSame = modified ? Date.parse(headers['if-modified-since']) >= modified : headers['if-none-match'] === etag;
    if (isSame) return answer(304);
    const validator = modified ? { 'last-modified': new Date(modified).toUTCString() } : { etag };
    answer(200, { 'content-type': url.includes('.') ? 'application/octet-stream' : 'text/html', ...validator }, body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  site.host = `127.0.0.1:${server.address().port}`;
  return site;
}
