import { runTool } from '../../scripts/run.js';
import { requireWebKit } from './browser.js';

requireWebKit();
const pieces = await runTool('@web/test-runner', ['--config', 'test/webkit/web-test-runner.config.js']);
const stories = await runTool('vitest', ['run', '--config', 'test/webkit/vitest.config.ts']);
process.exitCode = pieces.ok && stories.ok ? 0 : 1;
