// A process that owns a data folder, for tests to kill. It prints one line once its write is acknowledged.
import { pino } from 'pino';

const [modules, dataDir] = process.argv.slice(2);
const { openDatabase } = await import(`${modules}/database.js`);
const { db } = await openDatabase({ dataDir, log: pino({ level: 'silent' }) });
await db.collection('notes').insertOne({ text: 'acknowledged' });
console.log((await db.admin().serverStatus()).pid);
