import { FoyerError, messageOf, type Problem } from '../../../shared/errors.js';
import { isDatabaseUnavailable } from './errors.js';

const NAMED_FAILURES = 10;

/**
 * Does `work` for every item, going on past those that fail, and then throws one error whose `problems` name them.
 * Calls nest: an inner call's problems are passed on as they are. An outage would fail them all, so it stops the run.
 */
export async function forEvery<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  nameOf: (item: Item) => string,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const problems: Problem[] = [];
  for await (const item of items) {
    try {
      await work(item);
    } catch (error) {
      if (isDatabaseUnavailable(error)) throw error;
      const inner = error instanceof FoyerError ? error.problems : [];
      for (const problem of inner) problems.push(problem);
      if (inner.length === 0) problems.push({ path: nameOf(item), message: messageOf(error) });
    }
  }
  if (problems.length === 0) return;
  const lines = problems.slice(0, NAMED_FAILURES).map(({ path, message }) => `  ${path}: ${message}`);
  const heading = `${problems.length} failed, and the rest were done:`;
  throw new FoyerError('invalid_config', [heading, ...lines].join('\n'), { problems });
}
