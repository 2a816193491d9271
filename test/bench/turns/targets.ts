type Values = Record<string, number>;

/** The bare SDK loop is the floor, not a peer. */
const bestPeer = (values: Values) => Math.min(values['AI SDK'], values.LangGraph);

/** For each figure: what is held to a target, its value, and the most that it may be. */
export const TARGETS: Record<string, (values: Values) => [name: string, value: number, most: number][]> = {
  firstToken: (values) => [
    ['a new site, to the fastest peer', values['Foyer, a new site'] / bestPeer(values), 0.73],
    ['later, to the fastest peer', values['Foyer, after 1,000 messages'] / bestPeer(values), 0.73],
    ['guess off, to the fastest peer', values['Foyer, guess off'] / bestPeer(values), 1.03],
  ],
  cpuPerTurn: (values) => [['to the lightest peer', values['Foyer, all counted'] / bestPeer(values), 1]],
  operationsPerTurn: (values) => Object.entries(values).map(([name, count]) => [name, count, 8]),
  kibPerIdleConnection: (values) => [['resident KiB', values['Resident memory'], 30]],
  streamingDelay: (values) => [['p99, ms', values['All streaming, p99'], 100]],
  growth: (values) => Object.entries(values).map(([name, ratio]) => [name, ratio, 1.2]),
  heapMibOverTurns: (values) => {
    const [, second, , , last] = Object.values(values);
    return [['the last fifth to the second', last / second, 1.1]];
  },
};
