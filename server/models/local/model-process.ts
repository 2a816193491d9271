import type { ChildProcess } from 'node:child_process';
import { forkBeside } from '../../platform/offload/fork.js';
import type { Answer, Loaded } from './child.js';
import type { ModelFiles } from './model-files.js';

const ANSWER_TIMEOUT_MS = 120_000;

/**
 * The process that runs the model, one text at a time. It is not a thread because the native runtime loads into only
 * one thread in a process's life, and because a crash of native code must not end the chats.
 */
export class ModelProcess {
  readonly loaded: Promise<Loaded>;
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  #onAnswer: ((answer: Answer<unknown>) => void) | undefined;

  constructor(files: ModelFiles) {
    const child = forkBeside(import.meta.url, 'child', { args: [JSON.stringify(files)] });
    this.#child = child;
    child.on('message', (answer: Answer<unknown>) => this.#onAnswer?.(answer));
    this.ended = new Promise((resolve) => {
      const end = (cause: unknown): void => {
        resolve();
        this.#onAnswer?.({ error: `The model's process ended (${cause}).` });
      };
      child.on('exit', (code, signal) => end(signal ?? code)).on('error', () => child.pid ?? end('it did not start'));
    });
    this.loaded = this.#next();
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  embed(text: string): Promise<Float32Array> {
    this.#child.send(text);
    return this.#next();
  }

  end(): Promise<void> {
    this.#child.ref();
    this.#child.kill('SIGKILL');
    return this.ended;
  }

  #next<Output>(): Promise<Output> {
    return new Promise((resolve, reject) => {
      // While the model works, this timer is also what keeps the server's process alive.
      const timer = setTimeout(() => this.end(), ANSWER_TIMEOUT_MS);
      this.#onAnswer = (answer) => {
        clearTimeout(timer);
        this.#onAnswer = undefined;
        // The child answers each request in turn, with what that request asks for.
        if ('output' in answer) resolve(answer.output as Output);
        else reject(new Error(answer.error));
      };
    });
  }
}
