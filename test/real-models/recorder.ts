import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';

/** Stands between Foyer and a model server, changes nothing, and notes each exchange in `exchanges` and in `file`. */
export async function startRecorder(target, file) {
  const exchanges = [];
  writeFileSync(file, '');
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const exchange = { path: request.url, body: JSON.parse(body.toString()), status: 0, answer: '' };
    exchanges.push(exchange);
    const onward = forward(new URL(request.url, target), { method: 'POST', headers: request.headers }, (answer) => {
      exchange.status = answer.statusCode;
      answer.setEncoding('utf8').on('data', (text) => {
        exchange.answer += text;
      });
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    onward.on('error', () => response.destroy()).end(body);
    response.on('close', () => {
      onward.destroy();
      appendFileSync(file, `${JSON.stringify(exchange)}\n`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    exchanges,
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}
