import { buildConsole } from './console-build.js';
import { buildWidget } from './widget-build.js';

const built = await Promise.all([buildWidget(), buildConsole()]);
if (built.every(Boolean)) await import('../demo/start.js');
else process.exitCode = 1;
