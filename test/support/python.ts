import { pythonWithPytest } from '../../rehearsal/sample-case.js';

export const python = await pythonWithPytest(process.env, () => {});
