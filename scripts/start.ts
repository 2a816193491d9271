import { buildWidget } from './widget-build.js';

if (await buildWidget()) await import('../demo/start.js');
else process.exitCode = 1;
