const url = process.env.FOYER_TEST_SEARCH_URL;

/** Under `npm run test:opensearch`, the `search` option of every Foyer. */
export const TEST_SEARCH = url ? { url } : undefined;

/** The same for `Knowledge`, where the process never stands in: what a test finds, OpenSearch has found. */
export const SEARCH_ALONE = url ? { url, standInChunks: 0, waitMs: 50_000, timeoutMs: 50_000 } : undefined;
