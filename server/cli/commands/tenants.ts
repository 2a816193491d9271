import { stringify } from 'yaml';
import type { StoredTenant } from '../../../shared/admin/tenants.js';
import type { Problem } from '../../../shared/errors.js';
import { type Input, UsageError } from '../command.js';
import { readEnvironment } from '../environment.js';
import { documentAt } from '../files/source.js';
import { adminOf, type Outcome, runAction, table } from '../remote.js';
import { unguardedLines } from '../report.js';

export async function tenants(input: Input): Promise<number> {
  const environment = await readEnvironment(undefined, input);
  const admin = adminOf(environment, input).tenants;
  const live = input.get('if-version');
  const conditions = { ifVersion: live === undefined ? undefined : versionOf(live) };
  return runAction(input, {
    list: async () => {
      const answer = await admin.list();
      const rows = answer.map(({ id, version, config }) => [
        id,
        version,
        Object.keys(config.agents).length,
        config.extends ?? '',
      ]);
      return {
        answer,
        lines:
          rows.length > 0 ? table([['TENANT', 'VERSION', 'AGENTS', 'EXTENDS'], ...rows]) : ['There are no tenants.'],
      };
    },
    'get ID': async (id) => {
      const answer = await admin.get(id);
      const text = stringify(answer.overrides ?? answer.config, { aliasDuplicateObjects: false });
      return { answer, lines: [`# ${id}, version ${answer.version}`, ...text.trimEnd().split('\n')] };
    },
    'put ID PATH': async (id, path) => saved(await admin.put(id, await documentAt(path), conditions)),
    'check ID PATH': async (id, path) => {
      const answer = await admin.check(id, await documentAt(path));
      const failed = answer.problems.length > 0;
      const verdict = failed
        ? answer.problems.map(lineOf)
        : ['The config is valid.', ...unguardedLines(answer.unguarded)];
      return { answer, failed, lines: [...warningsOf(answer), ...verdict] };
    },
    'versions ID': async (id) => {
      const answer = await admin.versions(id, { limit: 500 });
      return {
        answer,
        lines: table([['VERSION', 'CREATED'], ...answer.map(({ version, createdAt }) => [version, createdAt])]),
      };
    },
    'rollback ID VERSION': async (id, version) => saved(await admin.rollback(id, versionOf(version), conditions)),
    'delete ID': async (id) => {
      if (!input.has('yes'))
        throw new UsageError(`This deletes "${id}" with its conversations and knowledge, for good. Add --yes.`);
      const answer = await admin.delete(id);
      return { answer, failed: !answer, lines: [answer ? `Deleted tenant "${id}".` : `There is no tenant "${id}".`] };
    },
  });
}

function saved(answer: StoredTenant): Outcome {
  return { answer, lines: [...warningsOf(answer), `Tenant "${answer.id}" is at version ${answer.version}.`] };
}

function warningsOf({ warnings = [] }: { warnings?: Problem[] }): string[] {
  return warnings.map((warning) => `warning: ${lineOf(warning)}`);
}

function lineOf({ path, message }: Problem): string {
  return path ? `${path}: ${message}` : message;
}

function versionOf(text: string): number {
  if (!/^\d+$/.test(text)) throw new UsageError(`A version is a whole number, and "${text}" is not.`);
  return Number(text);
}
