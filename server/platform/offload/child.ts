import { errorToWire, FoyerError, messageOf, type WireError } from '../../../shared/errors.js';

export interface Request {
  module: string;
  name: string;
  input: unknown;
}

export type Answer = { output: unknown } | { error: WireError };

async function answer({ module, name, input }: Request): Promise<Answer> {
  try {
    return { output: await (await import(module))[name](input) };
  } catch (error) {
    return {
      error: error instanceof FoyerError ? errorToWire(error) : { code: 'internal', message: messageOf(error) },
    };
  }
}

process.on('message', async (request: Request) => process.send?.(await answer(request)));
process.on('disconnect', () => process.exit());
// A terminal signals the whole group, and the server may still need this process while it drains.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
