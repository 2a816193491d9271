import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../run.js';
import { referenceFiles } from './pages.js';

for (const [path, text] of referenceFiles()) {
  writeFileSync(join(ROOT, path), text);
  console.log(`Wrote ${path}`);
}
