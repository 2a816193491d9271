import { statSync } from 'node:fs';
import { chmod, cp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { configJsonSchema } from '../server/tenants/json-schema.js';
import { buildConsole } from './console-build.js';
import { ROOT, runTool } from './run.js';
import { writePlainDeclarations } from './types/plain-declarations.js';
import { buildWidget } from './widget-build.js';

const dist = join(ROOT, 'dist');

await rm(dist, { recursive: true, force: true });
if (!(await runTool('typescript', ['--project', 'tsconfig.build.json'])).ok) process.exit(1);
writePlainDeclarations();
await cp(join(ROOT, 'server'), join(dist, 'server'), {
  recursive: true,
  filter: (source) => !source.endsWith('.ts') || statSync(source).isDirectory(),
});
await chmod(join(dist, 'server', 'cli', 'bin.js'), 0o755);
await writeFile(join(dist, 'config.schema.json'), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
if (!(await buildWidget()) || !(await buildConsole())) process.exit(1);
console.log('Built dist/.');
