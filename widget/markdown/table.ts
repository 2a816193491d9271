import { Inline } from './inline.js';
import { add, addBox, GROUP_LINES, type MarkdownOptions } from './nodes.js';

function cellsOf(line: string): string[] {
  const inner = line
    .trim()
    .replace(/\\\|/g, '\n')
    .replace(/^\||\|$/g, '');
  return inner.split('|').map((cell) => cell.trim().replace(/\n/g, '|'));
}

/** Whether `line` is the row of dashes that makes `header` the head of a table. */
export function startsTable(header: string, line: string): boolean {
  if (!header.includes('|') || !line.includes('|')) return false;
  const cells = cellsOf(line);
  return cells.length === cellsOf(header).length && cells.every((cell) => /^:?-+:?$/.test(cell));
}

/** A browser lays out every row of a table to add one. So a long table goes on in another, under the same head. */
export class Table {
  readonly #alignments: string[];
  readonly #header: string;
  readonly #options: MarkdownOptions;
  #body: HTMLElement;

  constructor(parent: HTMLElement, header: string, dashes: string, options: MarkdownOptions) {
    this.#alignments = cellsOf(dashes).map((cell) =>
      cell.endsWith(':') ? (cell[0] === ':' ? 'center' : 'right') : '',
    );
    this.#header = header;
    this.#options = options;
    this.#body = this.#begin(parent);
  }

  /** `carryOn` gives the place for the next table, if this one is full. */
  addRow(line: string, carryOn: () => HTMLElement): void {
    if (this.#body.childElementCount >= GROUP_LINES) this.#body = this.#begin(carryOn());
    this.#draw(this.#body, 'td', line);
  }

  #begin(parent: HTMLElement): HTMLElement {
    const table = addBox(parent, 'table');
    this.#draw(add(table, 'thead'), 'th', this.#header);
    return add(table, 'tbody');
  }

  #draw(section: HTMLElement, tag: 'th' | 'td', line: string): void {
    const row = add(section, 'tr');
    const cells = cellsOf(line);
    for (let column = 0; column < Math.max(cells.length, this.#alignments.length); column++) {
      const cell = add(row, tag);
      const alignment = this.#alignments[column];
      if (alignment) cell.setAttribute('align', alignment);
      new Inline(cell, this.#options).write(cells[column] ?? '', true);
    }
  }
}
