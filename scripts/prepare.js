// npm runs this after every install in a clone. With `--omit=dev` there is nothing to build with, which is no error.
import { existsSync } from 'node:fs';

// Before npm 11, `npm pack --ignore-scripts` runs this all the same.
if (process.env.npm_config_ignore_scripts === 'true') process.exit();

if (existsSync(new URL('../node_modules/tsx/package.json', import.meta.url))) {
  const { register } = await import('tsx/esm/api');
  register();
  await import('./build.ts');
} else console.log('dist/ was not built: the development dependencies are not installed.');
