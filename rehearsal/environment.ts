import { dirname } from 'node:path';
import { WAYS_OUT } from '../adapters/claude/account.js';
import type { Environment } from '../domain/common/secrets.js';
import { xdgFolder } from '../system/files/paths.js';
import type { Layout } from './layout.js';

export const NOTICE =
  'This is a rehearsal: Claude Code, Temporal and Git are real; Concorde, the model and the costs are not.';

export const DUMMY_KEY = 'not-a-real-key';

/** A pi worker inherits every `*_API_KEY`. Temporal's is no model's, and an outside service needs it. */
const isAgentSetting = (name: string): boolean =>
  /^(ANTHROPIC|CLAUDE|PI)_|_API_KEY$/.test(name) && name !== 'TEMPORAL_API_KEY';

/** The variables that, added to one's own, point every command and `claude` itself at the rehearsal. */
export function rehearsalEnvironment(layout: Layout, modelUrl: string, caller: Environment): Environment {
  const emptied = [...WAYS_OUT, ...Object.keys(caller).filter(isAgentSetting)];
  const direct = ['127.0.0.1', caller.NO_PROXY || caller.no_proxy].filter(Boolean).join(',');
  return {
    ...Object.fromEntries(emptied.map((name) => [name, ''])),
    PATH: [layout.bin, ...(caller.PATH ?? '').split(':').filter((folder) => folder && folder !== layout.bin)].join(':'),
    HOME: layout.userHome,
    XDG_CONFIG_HOME: `${layout.userHome}/.config`,
    // The cache stays the user's, so that the Temporal CLI is installed once.
    XDG_CACHE_HOME: dirname(xdgFolder(caller, 'XDG_CACHE_HOME', '.cache')),
    NO_PROXY: direct,
    no_proxy: direct,
    CLAUDE_CONFIG_DIR: layout.claudeConfig,
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    PI_CODING_AGENT_DIR: layout.piConfig,
    CONCORDE_PI: layout.pi,
    CONCORDE_CLAUDE: layout.workerClaude,
    GIT_CONFIG_GLOBAL: layout.gitConfig,
    CONCORDE_CHECKOUT: layout.checkout,
    CONCORDE_MODEL_MAP: layout.modelMap,
    CONCORDE_E2E_ROOT: layout.projects,
    CONCORDE_E2E_HOME: layout.state,
    CONCORDE_E2E_STORE: '',
    CONCORDE_E2E_NOTICE: NOTICE,
  };
}
