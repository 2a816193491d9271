import { createContext, Script } from 'node:vm';
import { isRecord } from '../../../shared/json.js';

// Neither holds anything between calls. `vm` is here only for its timer, which can interrupt even a regular expression.
const script = new Script('work()');
const context = createContext({ work: undefined });

/** The result of `work`, or undefined if it has not finished after `milliseconds` on the clock. */
function withinClockTime<T>(milliseconds: number, work: () => T): T | undefined {
  // The timer can also fire after the work is done.
  let result: T | undefined;
  context.work = () => {
    result = work();
  };
  try {
    script.runInContext(context, { timeout: milliseconds });
  } catch (error) {
    if (!isRecord(error) || error.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
  } finally {
    context.work = undefined;
  }
  return result;
}

/**
 * The result of `work`, or undefined once it has computed for `milliseconds` without finishing. On a busy machine the
 * clock runs out first, and `work` starts again with twice as long.
 */
export function withinCpuTime<T>(milliseconds: number, work: () => T): T | undefined {
  for (let clock = Math.ceil(milliseconds * 1.25); ; clock *= 2) {
    const before = process.cpuUsage();
    const result = withinClockTime(clock, work);
    const { user, system } = process.cpuUsage(before);
    if (result !== undefined || (user + system) / 1000 >= milliseconds) return result;
  }
}
