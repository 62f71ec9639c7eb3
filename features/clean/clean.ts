// Old test projects, and our state about them.

import { lstatSync, rmdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Result } from '../../domain/executions/execution.js';
import { resultSchema } from '../../domain/executions/execution.js';
import type { Cleaning } from '../../domain/results/executions.js';
import { Execution } from '../../engine/executions/execution.js';
import { readIntact, readRecord } from '../../system/files/json.js';
import { exists, isInside, modifiedAt, namesIn } from '../../system/files/paths.js';
import { allProcesses, workingDirectoryOf } from '../../system/processes/proc.js';
import { buildsFolder } from '../campaign/builds.js';
import { Campaign } from '../campaign/store.js';
import { sealFolder, sealName } from '../dogfood/seal.js';
import { unusedEnvironments } from '../environment/built.js';

/** File systems date a directory by a clock that lags a little. */
const SLACK_MS = 2000;

const resultOf = (execution: Execution): Result | null => readIntact(execution.file('result.json'), resultSchema);

/** One whose result is lost is dated by the last change in its folder. */
const endOf = (execution: Execution): number => resultOf(execution)?.endedAt ?? modifiedAt(execution.folder) ?? 0;

/** The directory that an execution made. One of that name that was born at another time is somebody else's. */
function madeBy(execution: Execution): { path: string; isSame: boolean } | [] {
  const path = readRecord(execution.file('project.json'), z.object({ project: z.string() }))?.project;
  const stat = path === undefined ? undefined : lstatSync(path, { throwIfNoEntry: false });
  if (path === undefined || stat === undefined) return [];
  const [from, to] = [execution.record.createdAt - SLACK_MS, (resultOf(execution)?.endedAt ?? Date.now()) + SLACK_MS];
  return { path, isSame: stat.isDirectory() && stat.birthtimeMs >= from && stat.birthtimeMs <= to };
}

const campaignOf = (execution: Execution): string[] =>
  execution.record.request.command.startsWith('campaign') ? [Campaign.of(execution).folder] : [];

export function findOld(home: string, before: number): Cleaning {
  const all = Execution.readable(home, Execution.allIds(home));
  const isOld = (execution: Execution): boolean => !execution.isOpen && endOf(execution) < before;
  const recent = all.filter((execution) => !isOld(execution));
  const inUse = [
    ...recent
      .flatMap((execution) => execution.family())
      .flatMap(({ project }) => project ?? [])
      .map((path) => ({ path, detail: 'A recent or running command works on it.' })),
    ...allProcesses().map(({ pid }) => ({
      path: workingDirectoryOf(pid) ?? '/',
      detail: `The process ${pid} works in it.`,
    })),
  ];
  const liveCampaigns = recent.flatMap(campaignOf);
  const cleaning: Cleaning = { projects: [], state: [], kept: [] };
  const made = new Map(all.filter(isOld).map((execution) => [execution, execution.family().flatMap(madeBy)]));
  const ours = new Set([...made.values()].flat().flatMap(({ path, isSame }) => (isSame ? path : [])));
  for (const [execution, directories] of made) {
    if (campaignOf(execution).some((folder) => liveCampaigns.includes(folder))) continue;
    const own = directories.filter(({ isSame }) => isSame).map(({ path }) => path);
    const busy = own.flatMap((path) =>
      inUse
        .filter((use) => isInside(use.path, path))
        .slice(0, 1)
        .map(({ detail }) => ({ path, detail })),
    );
    const others = directories
      .filter(({ path }) => !ours.has(path))
      .map(({ path }) => ({ path, detail: 'It cannot be shown to be the directory that we made.' }));
    cleaning.kept.push(...busy, ...others);
    if (busy.length > 0) continue;
    cleaning.projects.push(...own);
    const seals = own.map((path) => sealFolder(home, sealName(path)));
    // A store that other hosts share is not this home's to clean.
    cleaning.state.push(
      ...[...seals, ...campaignOf(execution)].filter((path) => isInside(path, home) && exists(path)),
      execution.folder,
    );
  }
  if (liveCampaigns.length === 0 && !recent.some(({ isOpen }) => isOpen)) {
    const builds = namesIn(buildsFolder(home)).map((name) => join(buildsFolder(home), name));
    const isUnused = (path: string): boolean => (modifiedAt(path) ?? 0) < before;
    cleaning.state.push(...builds.filter(isUnused), ...unusedEnvironments(home, isUnused));
  }
  return { ...cleaning, projects: [...new Set(cleaning.projects)], state: [...new Set(cleaning.state)] };
}

/** The state goes last, so that a cleaning which is cut short can be repeated. */
export async function removeOld({ projects, state }: Cleaning): Promise<void> {
  for (const path of [...projects, ...state]) await rm(path, { recursive: true, force: true });
  for (const folder of new Set(projects.map(dirname)))
    if (/\/campaign-[\w-]+$/.test(folder) && namesIn(folder).length === 0) rmdirSync(folder);
}
