import { runTool } from './run.js';

/** Builds dist/console. Its assets are named by their content, so a page that is already open keeps working. */
export async function buildConsole(): Promise<boolean> {
  return (await runTool('vite', ['build', '--config', 'widget/console/vite.config.ts', '--logLevel', 'warn'])).ok;
}
