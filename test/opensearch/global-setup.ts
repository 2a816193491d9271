import { startOpenSearch } from './server.js';

export default async function setup() {
  const server = await startOpenSearch();
  process.env.FOYER_TEST_SEARCH_URL = server.url;
  return server.stop;
}
