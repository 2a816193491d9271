// The command that the suite starts for each scenario. It hands the scenario to the one Foyer that run.ts keeps.
const { FOYER_TEST_RUNNER, MCP_CONFORMANCE_SCENARIO, MCP_CONFORMANCE_CONTEXT = '{}' } = process.env;
const scenario = {
  name: MCP_CONFORMANCE_SCENARIO,
  url: process.argv.at(-1),
  context: JSON.parse(MCP_CONFORMANCE_CONTEXT),
};
const response = await fetch(FOYER_TEST_RUNNER, { method: 'POST', body: JSON.stringify(scenario) });
console.log(await response.text());
process.exitCode = response.ok ? 0 : 1;
