import { AsyncLocalStorage } from 'node:async_hooks';
import {
  type Attributes,
  type Context,
  context,
  createContextKey,
  isSpanContextValid,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  type SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';

/** The key by which OpenTelemetry's SDK tells instrumentations to stand back. */
const SUPPRESSED = createContextKey('OpenTelemetry SDK Context Key SUPPRESS_TRACING');
const CAPTURE = /^(true|span_only|span_and_event)$/i;

export interface SpanEnd {
  attributes?: Attributes;
  /** A code, never a message: that could quote a customer. */
  errorType?: string;
  content?(): Attributes;
}

export interface SpanPlan<Result> {
  name: string;
  kind?: SpanKind;
  attributes: Attributes;
  /** What people wrote and tools returned. It is read only if the host has opted in. */
  content?(): Attributes;
  ended?(result: Result): SpanEnd;
  /** Its work may be a replay. In a resumed run it is a span only if something new happens within it. */
  mayReplay?: boolean;
  /** Nothing within it has content, whatever the host has chosen. */
  hidesContent?: boolean;
  /** It outlives the work that starts it, so it hangs from the root. */
  standsApart?: boolean;
}

/** Where a span is, for a later run to link to. */
export type SpanAddress = Pick<SpanContext, 'traceId' | 'spanId' | 'traceFlags'>;

interface Run {
  root: Context;
  isResumed: boolean;
  isOver: boolean;
  /** Attributes of every span. */
  common: Attributes;
  open: Set<Span>;
}

interface Frame {
  run: Run;
  showsContent: boolean;
  /** Starts its span, if that has not happened yet. */
  enter(): Context;
}

/** Never entered without an SDK, so that it then costs nothing. It also serves a host that has no context manager. */
const frames = new AsyncLocalStorage<Frame>();

/** A span that never ends is never sent. */
export function hasSdk(): boolean {
  return isSpanContextValid(tracer().startSpan('probe', {}, ROOT_CONTEXT).spanContext());
}

/** Runs `work` as a trace of its own, if the host has registered an SDK. Spans that it leaves open end with it. */
export function tracedRun<Result>(
  plan: SpanPlan<Result> & { common: Attributes; isResumed: boolean; follows?: SpanAddress },
  work: (address?: SpanAddress) => Promise<Result>,
): Promise<Result> {
  const { name, kind, attributes, common, isResumed, follows } = plan;
  const links = follows && [{ context: { ...follows, isRemote: true } }];
  const span = tracer().startSpan(name, { kind, attributes: { ...common, ...attributes }, links }, ROOT_CONTEXT);
  if (!isSpanContextValid(span.spanContext())) return work();

  const root = trace.setSpan(ROOT_CONTEXT, span);
  const run: Run = { root, isResumed, isOver: false, common, open: new Set() };
  const showsContent =
    span.isRecording() && CAPTURE.test(process.env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '');
  const { traceId, spanId, traceFlags } = span.spanContext();
  const working = frames.run({ run, showsContent, enter: () => root }, () =>
    context.with(root, () => work(span.isRecording() ? { traceId, spanId, traceFlags } : undefined)),
  );
  whenSettled(working, plan, (end) => {
    run.isOver = true;
    // A branch that waits on a card never settles.
    for (const left of run.open) left.end();
    run.open.clear();
    finish(span, end, showsContent);
  });
  return working;
}

/** Runs `work` as a span of the current trace. Outside one, `describe` is never called. */
export function traced<Result>(
  describe: () => SpanPlan<NoInfer<Result>>,
  work: () => Promise<Result>,
): Promise<Result> {
  const parent = frames.getStore();
  if (!parent || parent.run.isOver) return work();
  const { run } = parent;
  const plan = describe();
  const showsContent = parent.showsContent && !plan.hidesContent;
  let span: Span | undefined;
  const enter = (): Context => {
    if (!span) {
      const attributes = { ...run.common, ...plan.attributes, ...(showsContent && plan.content?.()) };
      const within = plan.standsApart ? run.root : parent.enter();
      span = tracer().startSpan(plan.name, { kind: plan.kind, attributes }, within);
      run.open.add(span);
    }
    return trace.setSpan(run.root, span);
  };
  const active = plan.mayReplay && run.isResumed ? context.active() : enter();
  const working = frames.run({ run, showsContent, enter }, () => context.with(active, work));
  whenSettled(working, plan, (end) => {
    if (span && run.open.delete(span)) finish(span, end, showsContent);
  });
  return working;
}

/**
 * Hands `send` the W3C headers of the current span, and no baggage, which is not for a third party. The host's own
 * HTTP instrumentation stands back: it would add a second `traceparent`, and a receiver then reads neither.
 */
export function withTraceHeaders<Result>(send: (headers?: Record<string, string>) => Result): Result {
  const frame = frames.getStore();
  const current = frame && !frame.run.isOver ? trace.getSpanContext(frame.enter()) : undefined;
  if (!current) return send();
  const { traceId, spanId, traceFlags, traceState } = current;
  const traceparent = `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`;
  const tracestate = traceState?.serialize();
  return context.with(context.active().setValue(SUPPRESSED, true), () =>
    send({ traceparent, ...(tracestate && { tracestate }) }),
  );
}

function tracer(): ReturnType<typeof trace.getTracer> {
  return trace.getTracer('foyer');
}

/** Beside the caller's own promise, so that tracing never changes the order in which code runs. */
function whenSettled<Result>(working: Promise<Result>, plan: SpanPlan<Result>, ended: (end: SpanEnd) => void): void {
  working
    .then((result) => plan.ended?.(result) ?? {})
    .catch(failureOf)
    .then(ended)
    .catch(() => {});
}

/** Work that was stopped, as by the customer or after a wrong guess, has not failed. */
function failureOf(error: unknown): SpanEnd {
  if (!(error instanceof Error)) return { errorType: '_OTHER' };
  const type = 'code' in error && typeof error.code === 'string' ? error.code : error.name;
  return type === 'AbortError' || type === 'stopped' ? {} : { errorType: type };
}

function finish(span: Span, { attributes, errorType, content }: SpanEnd, showsContent: boolean): void {
  span.setAttributes({ ...attributes, ...(showsContent && content?.()), 'error.type': errorType });
  if (errorType) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}
