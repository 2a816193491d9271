// Looks for mongod in a process of its own, whose environment a test controls wholly.
import { findMongod } from '../../../server/platform/database/find-mongod.js';

console.log(await findMongod({ env: process.env, onProgress: console.log }).catch((error) => error.message));
