/** Whether to run the slowest tests too, as `npm run test:long` does. Without them `npm test` stays under ten minutes. */
export const LONG = Boolean(process.env.FOYER_TEST_LONG);
