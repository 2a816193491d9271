import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../run.js';
import { referencePages } from './pages.js';

for (const [path, text] of Object.entries(referencePages())) {
  writeFileSync(join(ROOT, path), text);
  console.log(`Wrote ${path}`);
}
