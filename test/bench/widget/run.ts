import { cpus } from 'node:os';
import { startSite } from '../../e2e/widget-site.js';
import startDatabase from '../../support/global-setup.js';
import { reportFirstTap } from './first-tap.js';
import { reportOpening } from './opening.js';
import { ANSWERS, reportStream } from './streaming.js';
import { SLOWDOWN } from './visit.js';

// The widget's speed in Chromium with the CPU slowed four times, against a real server. See docs/performance.md.
// npm run bench:widget [-- tap | opening | mixed | paragraph | lines | list | nested | table | code ...]
const reports = { tap: reportFirstTap, opening: reportOpening };
const known = [...Object.keys(reports), ...Object.keys(ANSWERS)];
const figures = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = figures.find((figure) => !known.includes(figure));
if (unknown) throw new Error(`There is no figure "${unknown}". Use ${known.join(', ')}.`);

const stopDatabase = await startDatabase();
const site = await startSite();
try {
  console.log(
    `Chromium ${site.browser.version()}, CPU slowed ${SLOWDOWN} times, ${cpus().length} × ${cpus()[0].model}`,
  );
  const tenant = await site.tenant({ limits: { messages_per_minute_per_user: 100_000, messages_per_minute: 100_000 } });
  for (const figure of figures) await (reports[figure] ?? reportStream)(site, tenant, figure);
} finally {
  await site.close();
  await stopDatabase();
}
