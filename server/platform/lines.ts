/** Runs the tasks of one line one after another, whether or not the one before has failed. */
export class Lines {
  readonly #lasts = new Map<string, Promise<void>>();

  join<Result>(line: string, task: () => Promise<Result>): Promise<Result> {
    const result = (this.#lasts.get(line) ?? Promise.resolve()).then(task);
    const leave = (): void => {
      if (this.#lasts.get(line) === last) this.#lasts.delete(line);
    };
    const last = result.then(leave, leave);
    this.#lasts.set(line, last);
    return result;
  }

  /** Resolves when the tasks that have joined so far have ended. */
  passed(): Promise<unknown> {
    return Promise.all(this.#lasts.values());
  }
}
