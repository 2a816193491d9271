import { createContext, Script } from 'node:vm';
import { isRecord } from '../../shared/json.js';

const ATTEMPTS = 4;
// Neither holds anything between calls. `vm` is here only for its timer, which can interrupt even a regular expression.
const script = new Script('work()');
const context = createContext({ work: undefined });

/** The result of `work`, or undefined once it has computed for about `milliseconds`. `work` may run more than once. */
export function withinBudget<T>(milliseconds: number, work: () => T): T | undefined {
  const before = process.cpuUsage();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    context.work = work;
    try {
      return script.runInContext(context, { timeout: milliseconds * 2 ** attempt });
    } catch (error) {
      if (!isRecord(error) || error.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      // The timer counts wall time, so on a busy machine it can fire before the work has had its share.
      if (process.cpuUsage(before).user / 1000 > milliseconds / 2) break;
    } finally {
      context.work = undefined;
    }
  }
  return undefined;
}
