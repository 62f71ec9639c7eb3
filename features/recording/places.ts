import { dirname } from 'node:path';
import { userFolder } from '../../adapters/claude/user-config.js';
import type { Environment } from '../../domain/common/secrets.js';
import { DIRECTORY, type Places, TMPDIR } from '../../domain/recording/places.js';
import { homeOf, isInside } from '../../system/files/paths.js';

export interface Whereabouts {
  /** The project, or the directory of its scenario. */
  directory: string;
  checkout: string | null;
  /** That of a case. */
  python: string | null;
  /** The caller's first, and then any that its processes had in place of that. */
  environments: Environment[];
}

/** A worker's own folder. */
export const SCRATCH = 'scratch';

const temporaryFolderOf = ([caller]: Environment[]): string => caller?.TMPDIR?.replace(/\/+$/, '') || '/tmp';

/** They hold much else. Their names stand for the caller's, so a replayed command can reach all that is in them. */
export const sharedPlaces = (environments: Environment[]): Places => [
  ...environments.map((one): Places[number] => ['home', homeOf(one)]),
  [TMPDIR, temporaryFolderOf(environments)],
];

export function placesOf({ directory, checkout, python, environments }: Whereabouts): Places {
  const isShared = (folder: string): boolean =>
    ['/usr/local', '/tmp', ...sharedPlaces(environments.slice(0, 1)).map(([, path]) => path)].some((other) =>
      isInside(other, folder),
    );
  const prefix = python && dirname(dirname(python));
  const places: [string, string | null][] = [
    [DIRECTORY, directory],
    ['parent', isShared(dirname(directory)) ? null : dirname(directory)],
    ['checkout', checkout && !isInside(checkout, directory) ? checkout : null],
    ['python', python],
    ['environment', prefix && !isShared(prefix) ? prefix : null],
    ...environments.map((one): Places[number] => ['claude', userFolder(one)]).reverse(),
    ['tasks', `${temporaryFolderOf(environments)}/claude-${process.getuid?.()}`],
    ...sharedPlaces(environments),
  ];
  return places.flatMap(([name, path]): Places => (path === null || path === '/' ? [] : [[name, path]]));
}
