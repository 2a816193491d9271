import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const dependencies = { '@modelcontextprotocol/conformance': '0.2.0-alpha.12', node: '22.23.3' };

/** The suite needs Node 22. Both stay outside the project, where that `node` cannot shadow the one that runs Foyer. */
export function installSuite() {
  const cache = process.env.FOYER_CACHE_DIR ?? join(homedir(), '.cache', 'foyer');
  const folder = join(cache, `conformance-${Object.values(dependencies).join('-')}`);
  const modules = join(folder, 'node_modules');
  const node = join(modules, 'node', 'bin', process.platform === 'win32' ? 'node.exe' : 'node');
  const suite = join(modules, '@modelcontextprotocol', 'conformance', 'dist', 'index.js');
  if (existsSync(node) && existsSync(suite)) return { node, suite };

  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('Run this as "npm run conformance".');
  console.log(`Installing the MCP conformance suite in ${folder}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({ private: true, dependencies, allowScripts: { node: true } }),
  );
  const flags = ['--prefix', folder, '--no-audit', '--no-fund', '--no-engine-strict', '--loglevel=error'];
  execFileSync(process.execPath, [npm, 'install', ...flags], { cwd: folder, stdio: 'inherit' });
  return { node, suite };
}
