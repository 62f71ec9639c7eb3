// The environment of a replayed command. It has no key, login or provider of the caller's, and no way out of the machine.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configurationFile } from '../../adapters/claude/trust.js';
import { proxiesTo, workersLedTo } from '../../adapters/concorde/scripted-workers.js';
import { enabledModels } from '../../adapters/concorde/workers.js';
import { OUR_IDENTITY } from '../../adapters/git/git.js';
import type { Environment } from '../../domain/common/secrets.js';
import { DIRECTORY, markOf, namer, type Places, withPaths } from '../../domain/recording/places.js';
import type { Header } from '../../domain/recording/recording.js';
import { withoutProviders } from '../../domain/replay/providers.js';
import type { Execution } from '../../engine/executions/execution.js';
import { writeRecord } from '../../system/files/json.js';
import { placesOf } from '../recording/places.js';
import { layoutOf, pythonOf } from './layout.js';

/** Those of ours, of the agents' telemetry, and of the caller's proxies and folders. */
const NOT_PASSED_ON =
  /^(OTEL|TEMPORAL|XDG|GIT_CONFIG|CONCORDE_(E2E|CHECKOUT))(_|$)|_PROXY$|^(OLDPWD|INIT_CWD|SSH_AUTH_SOCK|DISABLE_(AUTO_)?COMPACT)$/i;

const ownFolders = (agents: string): Environment => ({
  HOME: join(agents, 'home'),
  CLAUDE_CONFIG_DIR: join(agents, 'claude'),
});

export function placesOfReplay(replay: Execution, header: Header): Places {
  const [{ directory, agents }, { checkout, python }] = [layoutOf(replay, header), replay.request('replay')];
  const interpreter = pythonOf(python, header);
  const places = placesOf({
    ...{ directory, checkout, python: interpreter?.startsWith('/') ? interpreter : null },
    environments: [replay.environment(), ownFolders(agents)],
  });
  const { home } = header.project;
  return home && home !== '/' ? [...places, ['home', home]] : places;
}

function passedOn(caller: Environment, recorded: string): Environment {
  const name = namer([[DIRECTORY, recorded]]);
  const isOld = (value: string): boolean => name(value).includes(markOf(DIRECTORY));
  const kept = Object.entries(withoutProviders(caller)).filter(
    ([key, value]) => !NOT_PASSED_ON.test(key) && !isOld(value),
  );
  const path = (caller.PATH ?? '').split(':').filter((folder) => !isOld(folder));
  return { ...Object.fromEntries(kept), PATH: path.join(':') };
}

/** It also writes the files that the environment names. `url` is that of the recorded model. */
export function confinedEnvironment(replay: Execution, header: Header, url: string): Environment {
  const [{ agents, project }, caller, { claude }] = [layoutOf(replay, header), replay.environment(), header];
  const models = enabledModels(header.project.concorde?.workers ?? {}).map((name) => [name, claude.workerModels[name]]);
  const environment: Environment = {
    ...passedOn(caller, header.project.directory),
    ...workersLedTo(agents, `${url}/worker`, caller, Object.fromEntries(models)),
    ...{ ...proxiesTo(url), ...ownFolders(agents) },
    ANTHROPIC_BASE_URL: `${url}/session`,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const { HOME: home = '', CLAUDE_CONFIG_DIR: configuration = '' } = environment;
  mkdirSync(configuration, { recursive: true });
  writeRecord(join(configuration, 'settings.json'), {
    permissions: withPaths(claude.permissions, placesOfReplay(replay, header)),
  });
  writeRecord(configurationFile(environment), {
    projects: { [project]: { hasTrustDialogAccepted: claude.isTrusted } },
  });
  writeFileSync(
    join(home, '.gitconfig'),
    `[user]\nname = ${OUR_IDENTITY['user.name']}\nemail = ${OUR_IDENTITY['user.email']}\n`,
  );
  return environment;
}
