import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { programArgs } from './program.js';

const run = promisify(execFile);
const MONGOD = '#!/bin/sh\necho db version\n';

// The programs here are shell scripts.
describe.runIf(process.platform !== 'win32')('finding mongod', () => {
  let root;
  let mirror;
  let archive;

  beforeAll(async () => {
    root = await mkdtemp(join(tmpdir(), 'foyer find '));
    await program(join(root, 'mongodb', 'bin', 'mongod'), MONGOD);
    await run('tar', ['czf', 'mongodb.tgz', 'mongodb'], { cwd: root });
    archive = await readFile(join(root, 'mongodb.tgz'));
    const keys = await generate([{ name: 'commonName', value: 'mirror' }], {
      keySize: 2048,
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
    });
    await writeFile(join(root, 'mirror.pem'), keys.cert);
    mirror = createServer({ key: keys.private, cert: keys.cert }, ({ url }, response) => {
      const checksum = createHash('md5').update(url.startsWith('/damaged') ? '' : archive);
      response.end(url.endsWith('.md5') ? checksum.digest('hex') : archive);
    }).listen(0, '127.0.0.1');
    await once(mirror, 'listening');
  });
  afterAll(async () => {
    mirror.close();
    await rm(root, { recursive: true, force: true });
  });

  async function program(file, text) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { mode: 0o755 });
    return file;
  }

  async function find(machine, env = {}, mirrorPath = '') {
    const { stdout } = await run(process.execPath, programArgs('find.js'), {
      env: {
        PATH: join(root, machine, 'bin'),
        FOYER_CACHE_DIR: join(root, machine, 'cache'),
        MONGOMS_DOWNLOAD_MIRROR: `https://127.0.0.1:${mirror.address().port}${mirrorPath}/`,
        MONGOMS_DISTRO: 'ubuntu-22.04',
        MONGOMS_MAX_RETRIES: '1',
        NODE_EXTRA_CA_CERTS: join(root, 'mirror.pem'),
        ...env,
      },
    });
    return stdout.trim();
  }

  test('MONGOD_BIN comes before PATH, and a wrong one is an error', async () => {
    const onPath = await program(join(root, 'own', 'bin', 'mongod'), MONGOD);
    const chosen = await program(join(root, 'own', 'chosen'), MONGOD);
    expect(await find('own')).toBe(onPath);
    expect(await find('own', { MONGOD_BIN: chosen })).toBe(chosen);
    expect(await find('own', { MONGOD_BIN: root })).toContain('which is not a program');
  });

  test('two processes install from conda-forge alone, and once', async () => {
    const calls = join(root, 'conda', 'calls');
    const source = join(root, 'mongodb', 'bin');
    const installer = `#!/bin/sh\necho "$@" >> "${calls}"\n/bin/mkdir -p "$4"\n/bin/cp -R "${source}" "$4"\n`;
    await program(join(root, 'conda', 'bin', 'mamba'), installer);
    const outputs = await Promise.all([find('conda'), find('conda')]);
    for (const output of outputs) expect(output).toMatch(/conda\/bin\/mongod$/);
    expect(outputs.join()).toContain('Installing MongoDB 8.0 from conda-forge');
    expect(await readFile(calls, 'utf8')).toMatch(
      /^create .* --override-channels --channel conda-forge mongodb=8\.0\n$/,
    );
  });

  test('when conda fails, the official archive is downloaded with progress, and then cached', async () => {
    await program(join(root, 'download', 'bin', 'conda'), '#!/bin/sh\nexit 1\n');
    const lines = (await find('download')).split('\n');
    expect(lines).toContainEqual(expect.stringMatching(/^Downloading MongoDB .*100%/));
    expect(await readFile(lines.at(-1), 'utf8')).toBe(MONGOD);
    expect(await find('download')).toBe(lines.at(-1));
  });

  test('when all fail, each cause is given with what to do', async () => {
    await program(join(root, 'failing', 'bin', 'micromamba'), '#!/bin/sh\necho no such package >&2\nexit 1\n');
    expect(await find('failing', {}, '/damaged')).toMatch(
      /no such package[\s\S]*MD5[\s\S]*MONGOD_BIN[\s\S]*MONGODB_URI/,
    );
  });

  test('a mirror with an unknown certificate is refused', async () => {
    expect(await find('untrusted', { NODE_EXTRA_CA_CERTS: '' })).toMatch(/official download: .*self.signed/);
  });
});
