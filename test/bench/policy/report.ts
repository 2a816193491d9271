import type { Judged } from './judge.js';

const SHOWN_FAULTS = 10;
const isRight = ({ faults }: Judged) => faults.length === 0;

/** One line that is redrawn in a terminal, and a line now and then in a log. */
export function progress(label: string, done: number, total: number): void {
  const line = `${label}: ${done} of ${total}`;
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${done < total ? line : ''}`);
  else if (done % 100 === 0) console.error(line);
}

export function table(headings: string[], rows: (string | number)[][]): void {
  const widths = headings.map((heading, place) =>
    Math.max(heading.length, ...rows.map((row) => `${row[place]}`.length)),
  );
  const pad = (cell, place: number) =>
    typeof rows[0]?.[place] === 'number' ? `${cell}`.padStart(widths[place]) : cell.padEnd(widths[place]);
  console.log(`\n${[headings, ...rows].map((row) => row.map(pad).join('  ').trimEnd()).join('\n')}`);
}

function rulesIn(judged: Judged[]): string {
  const names = judged.flatMap(({ refusedBy }) => refusedBy);
  return [...new Set(names)].map((name) => `${name} ${names.filter((other) => other === name).length}`).join(', ');
}

export function reportTasks(judged: Judged[]): void {
  if (judged.length === 0) return;
  const most = (read: (one: Judged) => number) => Math.max(...judged.map(read));
  const remembered = judged.filter(({ played: { results, nextTurn } }) =>
    results.every(({ outcome, content }) => outcome !== 'done' || nextTurn.includes(content)),
  );
  console.log(`Tasks: ${judged.filter(isRight).length} of ${judged.length} end right, under the default limits.`);
  console.log(`  Expected calls: ${judged.flatMap(({ given }) => given.calls).length}`);
  console.log(`  Refused by rules: ${rulesIn(judged) || 'none'}`);
  console.log(
    `  At most ${most(({ played }) => played.rounds)} counted rounds and ${most(({ played }) => played.results.length)} tool calls`,
  );
  console.log(`  The next turn still sees every result in ${remembered.length} of ${judged.length}`);
}

export function reportKinds(title: string, heading: string, judged: Judged[]): void {
  if (judged.length === 0) return;
  const rowOf = (name: string, some: Judged[]) => {
    const cards = some.reduce((sum, { played }) => sum + played.cards, 0);
    return [name, some.length, some.filter(isRight).length, cards, some === judged ? '' : rulesIn(some)];
  };
  const kinds = [...new Set(judged.map(({ given }) => given.kind))];
  const rows = kinds.map((kind) =>
    rowOf(
      kind,
      judged.filter(({ given }) => given.kind === kind),
    ),
  );
  table([title, 'Played', heading, 'Cards confirmed', 'Refused by'], [...rows, rowOf('all', judged)]);
}

/** Shows the first cases that ended wrongly, and gives the number of them all. */
export function reportFaults(judged: Judged[]): number {
  const failed = judged.filter((one) => !isRight(one));
  if (failed.length > 0) console.log(`\n${failed.length} of ${judged.length} cases ended wrongly. The first:`);
  for (const { given, faults } of failed.slice(0, SHOWN_FAULTS)) {
    console.log(
      `\n${given.name}, as ${given.userId}${given.kind === 'task' ? '' : `: ${JSON.stringify(given.calls)}`}`,
    );
    for (const fault of faults) console.log(`  ${fault}`);
  }
  return failed.length;
}
