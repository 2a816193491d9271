// Preloaded into a third-party server that would listen on every interface. It reports its port to the parent.
import { Server } from 'node:net';

const listen = Server.prototype.listen;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), '127.0.0.1', () => process.send(this.address().port));
};
process.on('disconnect', () => process.exit());
