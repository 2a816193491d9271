interface BodyHooks {
  /** Called once the reader has had time to act on the last event. `cause` is set when the body was cut off. */
  onEnd(cause: unknown): void;
}

/** The same response, but a cut ends its body like a clean close, so that events which did arrive are still read. */
export function watchBody(response: Response, hooks: BodyHooks): Response {
  const reader = response.body?.getReader();
  if (!reader) return response;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const read = await reader.read().catch((cause: unknown) => ({ done: true as const, cause }));
      if (!read.done) return controller.enqueue(read.value);
      setImmediate(() => hooks.onEnd('cause' in read ? read.cause : undefined));
      controller.close();
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, { status: response.status, headers: response.headers });
}
