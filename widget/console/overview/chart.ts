import { html, nothing, type SVGTemplateResult, svg, type TemplateResult } from 'lit';
import { View } from '../ui/view.js';

export interface Series {
  name: string;
  color: 'main' | 'second' | 'good' | 'fair' | 'bad' | 'warm' | 'idle';
  /** Undefined where nothing was measured. */
  values: (number | undefined)[];
}

export interface ChartData {
  title: string;
  /** Bars are stacked. */
  kind: 'bars' | 'lines';
  labels: string[];
  series: Series[];
  format(value: number): string;
  empty: string;
  /** The address that a period opens. `series` is the place of the bar that was pressed, if one was. */
  linkTo(index: number, series?: number): string;
}

const HEIGHT = 220;
const MARGIN = { top: 10, bottom: 24, left: 52 };
const FLOOR = HEIGHT - MARGIN.bottom;
const LABEL_WIDTH = 76;

/** Round whole values for the rules, from zero to at least `max`. */
function ticksUpTo(max: number): number[] {
  const rough = Math.max(max / 4, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.max(Math.ceil(max / step), 2) + 1 }, (_, index) => index * step);
}

/** A chart over time. The pointer or the arrow keys read one period's figures, a click or Enter opens it, and screen readers get a table. */
export class Chart extends View {
  static override properties = { data: { attribute: false }, width: { state: true }, at: { state: true } };
  declare data: ChartData;
  width = 0;
  at: number | undefined;
  readonly #resizes = new ResizeObserver(() => {
    this.width = this.clientWidth;
  });

  override connectedCallback(): void {
    super.connectedCallback();
    this.#resizes.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
  }

  get #band(): number {
    return Math.max(this.width - MARGIN.left, 0) / Math.max(this.data.labels.length, 1);
  }

  #x(index: number): number {
    return MARGIN.left + this.#band * (index + 0.5);
  }

  #point(index: number | undefined): void {
    this.at = index === undefined ? index : Math.min(Math.max(index, 0), this.data.labels.length - 1);
  }

  #indexAt({ clientX }: MouseEvent): number {
    return Math.floor((clientX - this.getBoundingClientRect().left - MARGIN.left) / this.#band);
  }

  #open(index: number | undefined, target?: EventTarget | null): void {
    if (index === undefined || !this.data.series.some(({ values }) => values[index])) return;
    const series = target instanceof SVGElement ? target.dataset.series : undefined;
    location.assign(this.data.linkTo(index, series ? Number(series) : undefined));
  }

  #key(event: KeyboardEvent): void {
    if (event.key === 'Enter') this.#open(this.at);
    if (event.key === 'Escape') this.#point(undefined);
    if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
    event.preventDefault();
    this.#point((this.at ?? this.data.labels.length) + (event.key === 'ArrowLeft' ? -1 : 1));
  }

  #bars(y: (value: number) => number): SVGTemplateResult[] {
    const width = Math.min(this.#band * 0.66, 34);
    return this.data.labels.flatMap((_, index) => {
      let below = 0;
      return this.data.series.flatMap(({ color, values }, order) => {
        const value = values[index];
        if (!value) return [];
        const height = Math.max(y(below) - y(below + value) - (below ? 1 : 0), 1);
        below += value;
        return svg`<rect class="mark series-${color}" data-series=${order} x=${this.#x(index) - width / 2} y=${y(below)} width=${width}
          height=${height} rx=${Math.min(width / 4, 3)} />`;
      });
    });
  }

  #lines(y: (value: number) => number): SVGTemplateResult[] {
    return this.data.series.map(({ color, values }, order) => {
      const points = values.flatMap((value, index) =>
        value === undefined ? [] : [{ index, x: this.#x(index), y: y(value) }],
      );
      const trace = points.map((point) => `${point.x},${point.y}`).join(' ');
      const area =
        order === 0 && points.length > 1 ? `${points[0]?.x},${FLOOR} ${trace} ${points.at(-1)?.x},${FLOOR}` : '';
      const dots = points.filter(({ index }) => index === this.at || points.length < 32);
      return svg`<g class="series-${color}"><polygon class="area" points=${area} /><polyline class="trace" points=${trace} />
        ${dots.map((dot) => svg`<circle class="mark" cx=${dot.x} cy=${dot.y} r=${dot.index === this.at ? 4 : 2.5} />`)}</g>`;
    });
  }

  #tip(at: number): TemplateResult {
    const { labels, series } = this.data;
    const x = this.#x(at);
    const gap = this.#band / 2 + 6;
    return html`<div class="tip" .style=${x > this.width / 2 ? `right:${this.width - x + gap}px` : `left:${x + gap}px`}>
      <b>${labels[at]}</b>
      ${series.map(
        ({ name, color, values }) =>
          html`<div class="row"><i class="swatch series-${color}"></i><span
            class="grow">${name}</span><b>${this.#figure(values[at])}</b></div>`,
      )}
    </div>`;
  }

  #figure(value: number | undefined): string {
    return value === undefined ? '–' : this.data.format(value);
  }

  #table(): TemplateResult {
    const { title, labels, series } = this.data;
    return html`<div class="unseen"><table><caption>${title}</caption>
      <thead><tr><th scope="col">Period</th>${series.map(({ name }) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>${labels.map(
        (label, index) =>
          html`<tr><th scope="row">${label}</th>${series.map(({ values }) => html`<td>${this.#figure(values[index])}</td>`)}</tr>`,
      )}</tbody>
    </table></div>`;
  }

  protected override render(): TemplateResult {
    const { title, kind, labels, series, format, empty } = this.data;
    const heights = labels.map((_, index) => {
      const column = series.map(({ values }) => values[index] ?? 0);
      return kind === 'bars' ? column.reduce((sum, value) => sum + value, 0) : Math.max(...column);
    });
    const max = Math.max(0, ...heights);
    const ticks = ticksUpTo(max);
    const y = (value: number): number => FLOOR - (value / (ticks.at(-1) ?? 1)) * (FLOOR - MARGIN.top);
    const every = Math.ceil(LABEL_WIDTH / (this.#band || 1));
    const named = labels.flatMap((label, index) =>
      (labels.length - 1 - index) % every === 0 ? [{ label, x: this.#x(index) }] : [],
    );
    const at = max > 0 && this.at !== undefined && this.at < labels.length ? this.at : undefined;
    return html`<svg class="plot" height=${HEIGHT} role="img" aria-label="${title}, as a chart" tabindex="0"
        @pointermove=${(event: PointerEvent) => this.#point(this.#indexAt(event))}
        @click=${(event: MouseEvent) => this.#open(this.#indexAt(event), event.target)}
        @pointerleave=${() => this.#point(undefined)} @blur=${() => this.#point(undefined)} @keydown=${this.#key}>
        ${
          at === undefined
            ? nothing
            : svg`<rect class="cursor" x=${this.#x(at) - this.#band / 2} y=${MARGIN.top} width=${this.#band}
              height=${FLOOR - MARGIN.top} />`
        }
        ${ticks.map(
          (tick) => svg`<line class="rule" x1=${MARGIN.left} x2=${this.width} y1=${Math.round(y(tick)) + 0.5}
            y2=${Math.round(y(tick)) + 0.5} />
            <text x=${MARGIN.left - 7} y=${y(tick) + 4} text-anchor="end">${max > 0 && tick > 0 ? format(tick) : tick === 0 ? 0 : ''}</text>`,
        )}
        ${named.map(
          ({ label, x }) =>
            svg`<text x=${Math.min(x, this.width - 20)} y=${HEIGHT - 5} text-anchor="middle">${label}</text>`,
        )}
        ${kind === 'bars' ? this.#bars(y) : this.#lines(y)}
      </svg>
      ${max === 0 ? html`<p class="nothing"><span>${empty}</span></p>` : this.#table()}
      ${at === undefined ? nothing : this.#tip(at)}`;
  }
}
