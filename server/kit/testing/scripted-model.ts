import { randomUUID } from 'node:crypto';
import type { Json, JsonObject } from '../../../shared/json.js';
import type { ModelProvider, ModelReply, ModelRequest, ModelStream } from '../../models/model.js';

export type ScriptedReply =
  | string
  | {
      text?: string;
      /** The answer to a request for structured output, such as routing. */
      json?: Json;
      calls?: { name: string; arguments?: JsonObject; askUser?: boolean }[];
      /** Default: `tools` when there are calls, else `end`. */
      stop?: ModelReply['stop'];
    };

/** Throw to fail the call. Text that the script streams itself, by `stream.onText`, is not streamed again. */
export type Script = (request: ModelRequest, stream: ModelStream) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel extends ModelProvider {
  /** Every request so far, as it was when it arrived. */
  requests: ModelRequest[];
}

/** A model that says what `script` says. Register it as `providers: { scripted }` and name it `scripted/any`. */
export function scriptedModel(script: Script): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    requests,
    async generate(model, request, _settings, stream) {
      const received = { ...request, messages: structuredClone(request.messages) };
      requests.push(received);
      let streamed = '';
      const onText = (text: string): void => {
        streamed += text;
        stream.onText?.(text);
      };
      const onReset = (): void => {
        streamed = '';
        stream.onReset?.();
      };
      const given = await untilAborted(stream.signal, async () =>
        script(received, { signal: stream.signal, onText, onReset }),
      );
      if (given === undefined || given === null) {
        throw new Error(`The script gave no reply to a "${request.purpose.kind}" request.`);
      }
      const reply = typeof given === 'string' ? { text: given } : given;
      const text = reply.json === undefined ? (reply.text ?? streamed) : JSON.stringify(reply.json);
      if (!text.startsWith(streamed)) onReset();
      if (text.length > streamed.length) onText(text.slice(streamed.length));
      const calls = (reply.calls ?? []).map((call) => ({ id: randomUUID(), ...call, arguments: call.arguments ?? {} }));
      const stop = reply.stop ?? (calls.length > 0 ? 'tools' : 'end');
      return { model, text, calls: stop === 'tools' ? calls : [], stop, usage: { input: 0, output: 0 } };
    },
  };
}

/** Stop must end a turn even when its script waits for ever. */
function untilAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort, { once: true });
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}
