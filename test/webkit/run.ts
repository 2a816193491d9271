import { run, runTool } from '../../scripts/run.js';
import { requireWebKit } from './session.js';

requireWebKit();
if (!(await run(process.execPath, ['--import', 'tsx', 'scripts/build.ts'])).ok) process.exit(1);
process.env.FOYER_TEST_BUILT = 'true';
const pieces = await runTool('@web/test-runner', ['--config', 'test/webkit/web-test-runner.config.js']);
const stories = await runTool('vitest', ['run', '--config', 'test/webkit/vitest.config.ts']);
process.exitCode = pieces.ok && stories.ok ? 0 : 1;
