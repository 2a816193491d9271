import type { BootOptions, FoyerGlobal } from '../api.js';
import { boot, complain } from './boot.js';
import type { Run } from './shell.js';

// The script tag. It is a classic script in ASCII, and leaves nothing on the page's global object but `Foyer`.

const script = (document.currentScript ?? document.querySelector('script[src*="/widget.js"]')) as HTMLScriptElement;
const defaults = { server: new URL('.', script.src).href, ...script.dataset };
// An element whose id is "Foyer" is also `window.Foyer`, so nothing is assumed of what is there.
const earlier: Partial<FoyerGlobal> | undefined = window.Foyer;

if (earlier?.tenant) Foyer('boot', defaults);
else {
  const widgets = new Map<string | undefined, Run>();
  /** A site may take the widget down first, and log out after. */
  const destroyed = new Map<string | undefined, Run>();

  const commandsOf =
    (tenant?: string): Run =>
    (command, ...args) => {
      const id = tenant ?? [...widgets.keys()].find(Boolean);
      const run = widgets.get(id) ?? (command === 'logout' && destroyed.get(tenant));
      if (command === 'boot') start({ ...defaults, ...(args[0] as BootOptions) });
      else if (run) {
        if (command === 'destroy') {
          widgets.delete(id);
          destroyed.set(tenant, run);
        }
        return run(command, ...args);
      } else if (command !== 'destroy') complain(`Call Foyer('boot') before "${command}".`);
    };

  const start = (options: BootOptions & { server: string }): void => {
    const server = new URL(options.server, document.baseURI).href.replace(/\/+$/, '');
    if (!widgets.has(options.tenant)) widgets.set(options.tenant, boot({ ...options, server }));
  };

  const run = commandsOf();
  // One function takes every command, and only `tool` returns anything.
  window.Foyer = Object.assign(run, { tenant: commandsOf }) as FoyerGlobal;
  start(defaults);
  for (const call of earlier?.q ?? []) run(...(call as Parameters<Run>));
}
