import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

/** An empty project for one test. Links to the built package stand in for "npm install", which installed.test.ts runs. */
export function linkedProject(): string {
  const project = mkdtempSync(join(tmpdir(), 'foyer project '));
  onTestFinished(() => rmSync(project, { recursive: true, force: true, maxRetries: 5 }));
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(resolve('.'), join(project, 'node_modules', 'foyer-chat'), 'junction');
  symlinkSync(resolve('node_modules', '@types'), join(project, 'node_modules', '@types'), 'junction');
  return project;
}

/** What the compiler says of these files, in that project. */
export async function typeErrors(project: string, sources: Record<string, string>, more = {}): Promise<string> {
  for (const [name, code] of Object.entries(sources)) writeFileSync(join(project, name), code);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'NodeNext',
    target: 'ES2022',
    types: ['node'],
    skipLibCheck: true,
    ...more,
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: Object.keys(sources) }));
  const tsc = resolve('node_modules', 'typescript', 'bin', 'tsc');
  return promisify(execFile)(process.execPath, [tsc], { cwd: project }).then(
    ({ stdout }) => stdout,
    (failure) => failure.stdout || failure.message,
  );
}
