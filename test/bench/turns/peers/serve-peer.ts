import { serveCommands } from '../child.js';
import { assertWholeAnswer, inLanes, now } from '../scenario.js';

/** `make` builds a peer on a model address, and gives a function that streams one turn's answer. */
export function servePeer(make: (baseUrl: string) => () => AsyncIterable<string>): void {
  const turns = ({ baseUrl, count, atOnce }) => {
    const answer = make(baseUrl);
    return inLanes(count, atOnce, async () => {
      const began = now();
      let [text, firstMs] = ['', 0];
      for await (const piece of answer()) {
        firstMs ||= piece ? now() - began : 0;
        text += piece;
      }
      assertWholeAnswer(text);
      return firstMs;
    });
  };
  serveCommands({}, { turns });
}
