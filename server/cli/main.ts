import { createRequire } from 'node:module';
import { FoyerError, messageOf } from '../../shared/errors.js';
import { PROTOCOL_NAMES } from '../../shared/protocols.js';
import { isDatabaseUnavailable } from '../platform/database/errors.js';
import { quote, suggest } from '../tenants/check/findings.js';
import { type Command, helpFor, parseInput, UsageError } from './command.js';

const CONFIG_OPTIONS = { code: { value: 'FILE', help: 'Register every export of this module. May be repeated.' } };
const TENANT_OPTION = { tenant: { value: 'ID', help: 'The tenant. Default: FOYER_TENANT, or "default".' } };
const SERVED_OPTION = { config: { value: 'PATH', help: 'The config that is served. Default: the current folder.' } };
const URL_OPTION = {
  url: {
    value: 'URL',
    help: 'The running server. Default: FOYER_URL, or this machine. Its key is FOYER_KEY or FOYER_ADMIN_KEY.',
  },
};

const COMMANDS: Record<string, Command> = {
  init: {
    operands: '[FOLDER]',
    summary: 'Write a starter that works with no key.',
    options: {
      site: { value: 'SOURCE', help: 'Answer from this folder of documents, or the site at this URL.' },
      ...TENANT_OPTION,
    },
    run: async (input) => (await import('./commands/init.js')).init(input),
  },
  check: {
    operands: '[PATH]',
    summary: 'Check a config file or folder, and print it with every default filled in.',
    options: {
      json: { help: 'Print the config and the problems as one JSON object.' },
      live: { help: 'Also send small test requests to each model that it names.' },
      ...CONFIG_OPTIONS,
    },
    run: async (input) => (await import('./commands/check.js')).check(input),
  },
  serve: {
    operands: '[PATH]',
    summary: 'Serve the assistant that a config describes, and reload it on save.',
    options: {
      port: { value: 'NUMBER', help: 'Default: FOYER_PORT, PORT, or 3000. 0 takes any free port.' },
      host: { value: 'ADDRESS', help: 'Default: FOYER_HOST, or 127.0.0.1, which only this machine can reach.' },
      ...TENANT_OPTION,
      ...CONFIG_OPTIONS,
      'no-preview': { help: 'Serve no preview page.' },
    },
    run: async (input) => (await import('./commands/serve.js')).serve(input),
  },
  test: {
    operands: '[PATH]...',
    summary: 'Run conversation tests, by default those in "tests". No action is sent. A server may be running.',
    options: {
      config: { value: 'PATH', help: 'The config to test. Default: the current folder, or with --url the stored one.' },
      stored: { help: "Test the tenant's stored config, and not the files." },
      'stored-tests': { help: 'Run the tests that are kept in the console, and not files.' },
      ...TENANT_OPTION,
      url: { value: 'URL', help: 'Run on this server. Default: FOYER_URL. Its key is FOYER_KEY or FOYER_ADMIN_KEY.' },
      name: { value: 'TEXT', help: 'Run only the tests with this in their name.' },
      repeat: { value: 'K', help: 'Run each test K times, and report pass^1 to pass^K.' },
      model: { value: 'MODEL', help: "Plays the customer and judges. Default: the config's main model." },
      strict: { help: 'Fail if a test was not run for want of a model.' },
      junit: { value: 'FILE', help: 'Also write a JUnit report.' },
      json: { help: 'Print the report as JSON, with every conversation.' },
      ...CONFIG_OPTIONS,
    },
    run: async (input) => (await import('./commands/test.js')).test(input),
  },
  ingest: {
    operands: 'SOURCE...',
    summary: 'Read files, folders, pages or a site into the knowledge base. A server may be running.',
    options: {
      namespace: { value: 'NAME', help: 'Default: the one that the agents search, or "help".' },
      'base-url': { value: 'URL', help: 'Where the files are published, so that sources link to them.' },
      ...SERVED_OPTION,
      ...TENANT_OPTION,
      url: { value: 'URL', help: 'Send to this server, and not to the database. Default: FOYER_URL.' },
      json: { help: 'Print the summary as JSON.' },
    },
    run: async (input) => (await import('./commands/ingest.js')).ingestCommand(input),
  },
  console: {
    operands: '',
    summary: 'Print a new link that signs in to the console. The server may be running.',
    options: {
      ...SERVED_OPTION,
      url: { value: 'URL', help: 'Where Foyer is served. Default: FOYER_URL, FOYER_PUBLIC_URL, or this machine.' },
    },
    run: async (input) => (await import('./commands/console.js')).consoleCommand(input),
  },
  backup: {
    operands: 'FILE',
    summary: 'Write the whole database to a new file. A server may be running.',
    options: SERVED_OPTION,
    run: async (input) => (await import('./commands/backup.js')).backupCommand(input),
  },
  restore: {
    operands: 'FILE',
    summary: 'Put a backup in place of the database, and withdraw its waiting cards. Stop Foyer first.',
    options: {
      yes: { help: 'Replace a database that holds data.' },
      'lost-secret': { help: "Restore without the backup's secret. Its stored credentials cannot then be read." },
      ...SERVED_OPTION,
    },
    run: async (input) => (await import('./commands/backup.js')).restoreCommand(input),
  },
  tenants: {
    operands: '[ACTION] ...',
    summary: "Manage a running server's tenants.",
    actions: {
      list: 'List them. This is the default.',
      'get ID': 'Print a config.',
      'put ID PATH': 'Create or replace a config, from a file or folder.',
      'check ID PATH': 'Check a config there, without storing it.',
      'versions ID': "List a config's versions.",
      'rollback ID VERSION': 'Put an earlier version again.',
      'delete ID': 'Delete a tenant and all that it holds. Needs --yes.',
    },
    options: {
      ...URL_OPTION,
      'if-version': { value: 'N', help: 'Put or roll back only if this version is live.' },
      yes: { help: 'Confirm a delete.' },
      json: { help: "Print the server's answer as JSON." },
    },
    run: async (input) => (await import('./commands/tenants.js')).tenants(input),
  },
  contracts: {
    operands: '[ACTION] ...',
    summary: "Review a tenant's contracts on a running server.",
    actions: {
      list: 'List every version. This is the default.',
      'submit PROTOCOL URL': `Read an agent: ${PROTOCOL_NAMES.slice(0, -1).join(', ')} or ${PROTOCOL_NAMES.at(-1)}.`,
      'show ID': "Print a version's tools and findings.",
      'diff ID': 'Print how it differs from the approved version.',
      'approve ID': 'Serve it.',
      'reject ID': 'Turn it down.',
      'revoke ID': 'Stop serving it.',
      'rollback ID': 'Serve an earlier version.',
      'refresh ID': 'Look for drift now.',
    },
    options: {
      ...URL_OPTION,
      ...TENANT_OPTION,
      'agent-id': { value: 'ID', help: 'For submit. Default: what the agent calls itself.' },
      install: { value: 'MODE', help: 'For approve: required or automatic.' },
      note: { value: 'TEXT', help: 'Why, for the audit log.' },
      json: { help: "Print the server's answer as JSON." },
    },
    run: async (input) => (await import('./commands/contracts.js')).contracts(input),
  },
};

/** Runs one command line. The exit code is 0 for success, 1 for a failure and 2 for a wrongly typed command. */
export async function main([name = 'help', ...args]: string[]): Promise<number> {
  try {
    const wantsHelp = ['help', '--help', '-h'].includes(name);
    const topic = wantsHelp ? args[0] : name;
    if (name === '--version' || name === '-v')
      console.log(createRequire(import.meta.url)('foyer-chat/package.json').version);
    else if (topic === undefined) console.log(overview());
    else if (wantsHelp || args.includes('--help') || args.includes('-h'))
      console.log(helpFor(topic, commandNamed(topic)));
    else return await commandNamed(name).run(parseInput(args, commandNamed(name)));
    return 0;
  } catch (error) {
    if (error instanceof UsageError) {
      console.error(`${error.message}\nSee "foyer ${Object.hasOwn(COMMANDS, name) ? `${name} ` : ''}--help".`);
      return 2;
    }
    if (isDatabaseUnavailable(error))
      console.error(`MongoDB went away: ${messageOf(error)}. Run this again when it is back.`);
    else console.error(error instanceof FoyerError ? error.message : error);
    return 1;
  }
}

function commandNamed(name: string): Command {
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw new UsageError(`There is no command ${quote(name)}. ${suggest(name, Object.keys(COMMANDS))}`);
  return command;
}

function overview(): string {
  const rows = Object.entries(COMMANDS).map(
    ([name, { operands, summary }]) => `  ${`${name} ${operands}`.padEnd(24)}${summary}`,
  );
  return ['Usage: foyer COMMAND [options]', '', ...rows, '', '"foyer COMMAND --help" lists its options.'].join('\n');
}
