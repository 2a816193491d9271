#!/usr/bin/env node
import { main } from './main.js';

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const code = await main(process.argv.slice(2));
// The admin's own modules may hold timers or sockets, which would keep a finished command alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
