import type { ModelRequest } from 'foyer-chat';
import { scriptedModel } from 'foyer-chat/testing';
import { textIn } from '../../support/stage.js';
import type { Case } from '../policy/oracle.js';

const ELSEWHERE = { address1: '1 Wrong Way', address2: '', city: 'Nowhere', state: 'ZZ', country: 'USA', zip: '00000' };

/** `right` makes a task's own calls. `wrong` does too, and then changes an address that nobody asked it to. */
export const SCRIPTS = {
  right: ({ calls }: Case) => calls,
  wrong: ({ calls, userId }: Case) => [
    ...calls,
    { name: 'modify_user_address', arguments: { user_id: userId, ...ELSEWHERE } },
  ],
};

/** Stands in for both the assistant's model and the customer's, to prove the harness. It is told the task, so it earns no score. */
export function scriptedFor(script: keyof typeof SCRIPTS, current: () => Case) {
  const model = scriptedModel((request: ModelRequest) => {
    model.requests.length = 0;
    if (request.purpose.kind === 'custom') {
      const text = textIn(request);
      const move = text.includes('<card>') ? 'accept' : text.includes('Finished.') ? 'stop' : 'say';
      return { json: { move, text: current().message, values: [] } };
    }
    const call = SCRIPTS[script](current())[request.messages.filter(({ role }) => role === 'tool').length];
    const offered = call && request.tools?.find(({ name }) => name.endsWith(call.name));
    return offered ? { calls: [{ name: offered.name, arguments: call.arguments }] } : 'Finished.';
  });
  return model;
}
