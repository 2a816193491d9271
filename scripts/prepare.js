// npm runs this after every install in a clone. With `--omit=dev` there is nothing to build with, which is no error.
import { existsSync } from 'node:fs';

if (existsSync(new URL('../node_modules/tsx/package.json', import.meta.url))) {
  const { register } = await import('tsx/esm/api');
  register();
  await import('./build.ts');
} else console.log('dist/ was not built: the development dependencies are not installed.');
