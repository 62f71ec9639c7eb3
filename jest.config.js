const PREACT = { runtime: 'automatic', importSource: 'preact' };

// Each folder of tests is a project, so Jest runs a folder's set-up only when a test in that folder is chosen.
const project = (name, setUp) => ({
  displayName: name,
  roots: [`<rootDir>/test/${name}`],
  testEnvironment: '<rootDir>/test/support/environment.js',
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts', '.tsx'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { jsc: { parser: { syntax: 'typescript' }, target: 'es2022', experimental: { keepImportAttributes: true } } },
    ],
    '\\.tsx$': [
      '@swc/jest',
      { jsc: { parser: { syntax: 'typescript', tsx: true }, target: 'es2022', transform: { react: PREACT } } },
    ],
  },
  globalSetup: setUp && `<rootDir>/test/support/${setUp}`,
});

export default {
  projects: [
    project('unit'),
    project('workflows', 'find-temporal.js'),
    project('e2e', 'global-setup.js'),
    project('upgrade', 'global-setup.js'),
  ],
  testTimeout: 120_000,
  // The tests spend much of their time waiting for other processes.
  maxWorkers: 3,
};
