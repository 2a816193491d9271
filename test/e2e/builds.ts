/** Brings these builds up to date. `npm test` has just made them, and to check that takes a read of every source. */
export async function ensureBuilt(...builds) {
  if (process.env.FOYER_TEST_BUILT) return;
  if (!(await Promise.all(builds.map((build) => build()))).every(Boolean)) throw new Error('A build failed.');
}
