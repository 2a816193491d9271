// A process that owns a data folder, for tests to kill. It prints one line once its write is acknowledged.
import { pino } from 'pino';
import { openDatabase } from '../../../server/platform/database/database.js';

const { db } = await openDatabase({ dataDir: process.argv[2], log: pino({ level: 'silent' }) });
await db.collection('notes').insertOne({ text: 'acknowledged' });
console.log((await db.admin().serverStatus()).pid);
