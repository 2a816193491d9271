// Looks for mongod in a process of its own, whose environment a test controls wholly.
const { findMongod } = await import(`${process.argv[2]}/find-mongod.js`);

console.log(await findMongod({ env: process.env, onProgress: console.log }).catch((error) => error.message));
