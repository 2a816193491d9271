import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MongoBinaryDownloadUrl } from 'mongodb-memory-server-core/lib/util/MongoBinaryDownloadUrl.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { withPublishedBuild } from '../../../server/platform/database/download-mongod.js';
import { spawnMongod } from '../../../server/platform/database/mongod-process.js';

test.each([
  ['arm64', { dist: 'debian', release: '12' }, 'aarch64-ubuntu2204'],
  ['arm64', { dist: 'raspbian', release: '13', id_like: ['debian'] }, 'aarch64-ubuntu2204'],
  ['arm64', { dist: 'ubuntu', release: '24.04', id_like: ['debian'] }, 'aarch64-ubuntu2404'],
  ['x64', { dist: 'debian', release: '12' }, 'x86_64-debian12'],
])('%s with %j downloads the build %s', async (arch, os, build) => {
  const options = withPublishedBuild({ platform: 'linux', version: '8.0.17', arch, os: { os: 'linux', ...os } });
  expect(await new MongoBinaryDownloadUrl(options).getArchiveName()).toBe(`mongodb-linux-${build}-8.0.17.tgz`);
});

test.runIf(process.platform !== 'win32')(
  'mongod runs without per-CPU caches, whatever the environment says',
  async () => {
    const folder = await mkdtemp(join(tmpdir(), 'foyer-hosts-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('GLIBC_TUNABLES', 'glibc.pthread.rseq=0:glibc.malloc.arena_max=2');
    const binary = join(folder, 'mongod');
    await writeFile(binary, '#!/bin/sh\necho "$GLIBC_TUNABLES"\n', { mode: 0o755 });
    const mongod = await spawnMongod({ binary, dir: { file: (name) => join(folder, name) }, port: 0, cacheGb: 1 });
    expect(await mongod.ended).toBe('glibc.malloc.arena_max=2:glibc.pthread.rseq=1');
  },
);

test("compose.yaml turns the image's per-CPU caches off", async () => {
  const { services } = parse(await readFile('compose.yaml', 'utf8'));
  expect(services.mongo.environment.GLIBC_TUNABLES).toBe('glibc.pthread.rseq=1');
});
