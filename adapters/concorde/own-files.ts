import { join } from 'node:path';
import { readText } from '../../system/files/json.js';
import { textAt } from '../../system/files/paths.js';
import { INSTALLED_FOLDERS, isOwnFolder, parseReceipt, RECEIPT } from './installation.js';

/** Tells Concorde's files in a project from the project's own: its folder, what it installed or amended, and the Specs. */
export function concordeFiles(project: string): (path: string, wasThereBefore: boolean) => boolean {
  const receipt = parseReceipt(readText(join(project, RECEIPT)));
  const installed = new Set([...(receipt?.files ?? []), ...(receipt?.amended ?? [])]);
  return (path, wasThereBefore) =>
    isOwnFolder(path) || installed.has(path) || (!wasThereBefore && /^(specs|\.claude)\//.test(path));
}

/** Tells the files that the installer wrote, and so writes again in a new project. */
export function installedFiles(project: string): (path: string) => boolean {
  const receipt = parseReceipt(textAt(join(project, RECEIPT)));
  const installed = new Set([RECEIPT, ...(receipt?.files ?? []), ...(receipt?.amended ?? [])]);
  return (path) =>
    receipt !== null && (installed.has(path) || INSTALLED_FOLDERS.some((folder) => path.startsWith(`${folder}/`)));
}
