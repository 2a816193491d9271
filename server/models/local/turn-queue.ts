type Job = () => Promise<void>;

/** Runs one job at a time. Urgent jobs go first, and among the jobs of either kind the owners take turns. */
export class TurnQueue {
  readonly #urgent = new Map<string, Job[]>();
  readonly #background = new Map<string, Job[]>();
  #isRunning = false;

  run<Result>(work: () => Promise<Result>, { owner, isUrgent }: { owner: string; isUrgent: boolean }): Promise<Result> {
    return new Promise((resolve, reject) => {
      const lanes = isUrgent ? this.#urgent : this.#background;
      const jobs = lanes.get(owner) ?? [];
      jobs.push(() => work().then(resolve, reject));
      lanes.set(owner, jobs);
      if (!this.#isRunning) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isRunning = true;
    for (let job = this.#take(); job; job = this.#take()) await job();
    this.#isRunning = false;
  }

  #take(): Job | undefined {
    const lanes = this.#urgent.size > 0 ? this.#urgent : this.#background;
    const [first] = lanes;
    if (!first) return undefined;
    const [owner, jobs] = first;
    lanes.delete(owner);
    if (jobs.length > 1) lanes.set(owner, jobs);
    return jobs.shift();
  }
}
