import { executeServerCommand } from '@web/test-runner-commands';

// Every test file in one page, since loading the widget's modules costs more than most files' tests.
for (const name of await executeServerCommand('list-test-files')) await import(`./${name}`);
