import { TestRunner } from 'vitest';

/** Skips the running test. The report gives the reason. */
export const unsupported = (reason: string): never => TestRunner.getCurrentTest().context.skip(reason);
