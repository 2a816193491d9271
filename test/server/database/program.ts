import { fileURLToPath } from 'node:url';

/**
 * Node's arguments for a program in this folder. Its first argument is where to import the database's modules from:
 * the build under `npm test`, which needs no tsx, and otherwise the source.
 */
export function programArgs(name: string): string[] {
  const isBuilt = process.env.FOYER_TEST_BUILT;
  const modules = new URL(`../../../${isBuilt ? 'dist/' : ''}server/platform/database`, import.meta.url);
  return [...(isBuilt ? [] : ['--import', 'tsx']), fileURLToPath(new URL(name, import.meta.url)), modules.href];
}
