import { buildWidget } from './widget-build.js';

process.exitCode = (await buildWidget()) ? 0 : 1;
