import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findOnPath } from '../../server/platform/database/programs.js';
import { type Children, eventually } from './children.js';
import { freePorts } from './tcp-proxy.js';

export function findNginx(): string {
  const binary = findOnPath('nginx', process.env);
  if (binary) return binary;
  throw new Error(
    'The chaos run needs nginx on PATH. Install it (apt-get install nginx, or brew install nginx); on Debian, add /usr/sbin to PATH.',
  );
}

/** nginx with the block from docs/guides/deployment.md, changed only in its ports and to do without TLS. Gives its port. */
export async function startNginx(children: Children, folder: string, ports: number[]): Promise<number> {
  const [port] = await freePorts(1);
  const page = await readFile(new URL('../../docs/guides/deployment.md', import.meta.url), 'utf8');
  const servers = ports.map((upstream) => `server 127.0.0.1:${upstream} max_fails=0;`).join('\n');
  const block = (/```nginx\r?\n(.*?)```/s.exec(page)?.[1] ?? '')
    .replace(/(\s*server 127\.0\.0\.1:.*)+/g, `\n${servers}`)
    .replace('listen 443 ssl;', `listen 127.0.0.1:${port};`)
    .replace(/^\s*ssl_.*$/gm, '');
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path nginx-${kind};`,
  );
  const config = `daemon off; master_process off; pid nginx.pid; error_log nginx.log;
events { worker_connections 8192; }
http { access_log off; ${scratch.join(' ')}
${block}}`;
  await writeFile(join(folder, 'nginx.conf'), config);
  children.spawn(findNginx(), ['-p', folder, '-c', 'nginx.conf'], { stdio: ['ignore', 'ignore', 'inherit'] });
  await eventually('nginx', async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok, 30_000);
  return port;
}
