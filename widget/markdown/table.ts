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

export class Table {
  private readonly alignments: string[];
  private readonly table: HTMLElement;
  private body: HTMLElement;

  constructor(
    parent: HTMLElement,
    header: string,
    dashes: string,
    private readonly options: MarkdownOptions,
  ) {
    this.alignments = cellsOf(dashes).map((cell) => (cell.endsWith(':') ? (cell[0] === ':' ? 'center' : 'right') : ''));
    this.table = addBox(parent, 'table');
    this.draw(add(this.table, 'thead'), 'th', header);
    this.body = add(this.table, 'tbody');
  }

  addRow(line: string): void {
    if (this.body.childElementCount >= GROUP_LINES) this.body = add(this.table, 'tbody');
    this.draw(this.body, 'td', line);
  }

  private draw(section: HTMLElement, tag: 'th' | 'td', line: string): void {
    const row = add(section, 'tr');
    const cells = cellsOf(line);
    for (let column = 0; column < Math.max(cells.length, this.alignments.length); column++) {
      const cell = add(row, tag);
      const alignment = this.alignments[column];
      if (alignment) cell.setAttribute('align', alignment);
      new Inline(cell, this.options).write(cells[column] ?? '', true);
    }
  }
}
