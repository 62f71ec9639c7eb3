// `npm test` stays short. SLOW=1 adds the slow tests, and CHAOS=all also every variation of the crash tests.
export const IS_CHAOS = process.env.CHAOS === 'all';

export const IS_SLOW = IS_CHAOS || Boolean(process.env.SLOW);
