import { expect } from '@jest/globals';

/** The field by which a result or an error names its execution. */
export const NAMED = { execution: expect.stringMatching(/^[a-z-]+-\d{8}-\d{6}-[0-9a-f]{6}$/) };
