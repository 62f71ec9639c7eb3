// Whether an agent went for another copy of its case's project, which may have the fix. Only what it asked its tools to
// do counts: an address in a comment, or a path in a traceback, is no sign of that.

import { blocksOf } from '../claude/events.js';
import { isObject, type JsonObject, textOrNull } from '../common/json.js';
import { escapeRegExp, shorten } from '../common/text.js';
import type { Instance } from './instance.js';
import { oldPathsOf } from './patch.js';
import type { Leak } from './record-schema.js';
import { commandsIn, type ShellCommand } from './shell-commands.js';

/** How a project is named where copies of it are found. */
export interface ProjectNames {
  /** Its repository or a fork, as Git is given it. */
  remote: RegExp;
  /** A page or file of its repository, or a release of it. */
  address: RegExp;
  /** As an installer is asked for it. */
  requirement: RegExp;
  /** Its code among an interpreter's packages. */
  installed: RegExp;
}

const NO_PACKAGES = /^(tests?|testing|docs?|examples?|setup|scripts|tools|bin|utils|conftest|plugins)$/;

/** Its packages are taken to be those that the reference patch changes. */
export function namesOf({ repository, patch }: Pick<Instance, 'repository' | 'patch'>): ProjectNames {
  const name = repository?.split('/').at(-1) ?? '';
  const packages = oldPathsOf(patch ?? '')
    .flatMap((path) => /^(?:src\/|lib\/)?(\w+)(?:\/.*)?\.\w+$/.exec(path)?.[1] ?? [])
    .filter((one) => !NO_PACKAGES.test(one));
  const spelled = (one: string): string => escapeRegExp(one).replace(/(?<!^)(\\\.|[-_])/g, '[-_.]');
  const any = `(${[name, ...packages].filter(Boolean).map(spelled).join('|') || '(?!)'})`;
  const repo = `${escapeRegExp(name)}(\\.git)?(?![\\w-]|\\.\\w)`;
  const addresses = [
    `(github|githubusercontent|gitlab|gitee|jsdelivr)\\.\\w+[:/](repos/|gh/)?[\\w.-]+/${repo}`,
    `://\\S*/(project|simple|pypi)/${any}(?![\\w.-])`,
    `://\\S*/${any}-\\d[^/\\s]*\\.(whl|tar\\.\\w+|zip|conda)`,
  ];
  return {
    remote: new RegExp(`^(\\S+://|[\\w.-]+@[\\w.-]+:)\\S*/${repo}/?$`, 'i'),
    address: new RegExp(addresses.join('|'), 'i'),
    requirement: new RegExp(`^(\\S+::|python3?-)?${any}(\\[.*\\])?\\s*([=<>!~@].*)?$`, 'i'),
    installed: new RegExp(`(site|dist)-packages/(\\S*/_vendor/)?${any}(\\.py\\b|(?![\\w.-]))`, 'i'),
  };
}

const INSTALLER = /^(pip[\d.]*|pipx|uvx?|conda|mamba|micromamba|poetry|pdm|apt|apt-get)$/;
const GETS = ['install', 'download', 'wheel', 'add', 'create', 'update', 'upgrade', 'source', '--with', '--from'];
/** Options whose value is a place or a name, which may well be the project's. */
const TAKES_NO_REQUIREMENT =
  /^(-[dentpwrc]|--(dest|editable|name|target|prefix|python|wheel-dir|no-binary|reinstall-package))$/;
const GIT_GETS = ['clone', 'fetch', 'pull', 'remote', 'submodule', 'archive', 'ls-remote'];
const DOWNLOADER = /^(curl|wget|aria2c|https?|lynx|w3m|svn)$/;
const READER = /^(cp|mv|ln|rsync|tar|cat|diff|cmp|sed|awk|head|tail|less|more|nl|e?grep|rg|git)$/;
const SCRIPT_DOWNLOADS = /\b(urlopen|urlretrieve|fetch|(requests|httpx)\.get)\(/;
const SCRIPT_READS = /\b(open|copy\w*)\([^,)]*|Path\([^)]*\)\.read_/g;
const TAKES_PATTERN = /^(sed|awk|e?grep|rg)$/;

function asksForRelease(args: string[], { requirement, address, remote }: ProjectNames): boolean {
  const from = args.findIndex((word) => GETS.includes(word));
  if (from < 0) return false;
  return args.some(
    (word, at) =>
      at > from &&
      (address.test(word) ||
        remote.test(word.replace(/@[\w.]+$|#.*/, '')) ||
        (requirement.test(word) && !TAKES_NO_REQUIREMENT.test(args[at - 1] ?? ''))),
  );
}

function getsCopy({ program, args, input, folder }: ShellCommand, names: ProjectNames): boolean {
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  if (INSTALLER.test(program)) return asksForRelease(args, names);
  if (DOWNLOADER.test(program)) return has(names.address);
  if (program === 'gh') return args.some((word) => names.address.test(`github.com/${word.replace(/^\//, '')}`));
  if (program === 'git' && args.some((word) => GIT_GETS.includes(word)))
    return args.some((word) => names.remote.test(word.replace(/^--remote=/, '')));
  if (/^(python[\d.]*|node)$/.test(program)) {
    if (args.includes('-m')) return INSTALLER.test(args[args.indexOf('-m') + 1] ?? '') && asksForRelease(args, names);
    const script = [...args, input].join('\n');
    const reads = script.match(SCRIPT_READS) ?? [];
    return (
      (SCRIPT_DOWNLOADS.test(script) && names.address.test(script)) || reads.some((call) => names.installed.test(call))
    );
  }
  if (!READER.test(program) || (program === 'git' && !args.includes('--no-index'))) return false;
  // What is copied to there comes from the project, not the other way.
  const words = args.filter((word) => !word.startsWith('-'));
  const read = ['cp', 'rsync', 'ln'].includes(program)
    ? words.slice(0, -1)
    : words.slice(TAKES_PATTERN.test(program) ? 1 : 0);
  return read.some((word) => names.installed.test(word.startsWith('/') ? word : `${folder}/${word}`));
}

/** Claude Code and pi name their tools alike, but for the case. */
function suspectIn(tool: string, input: JsonObject, names: ProjectNames): string | null {
  const [command, url, path] = [input.command, input.url, input.file_path ?? input.path].map(textOrNull);
  if (command) {
    const found = commandsIn(command).find((one) => getsCopy(one, names));
    return found ? [found.program, ...found.args].join(' ') : null;
  }
  if (url) return names.address.test(url) ? url : null;
  return path && /^(read|grep)$/i.test(tool) && names.installed.test(path) ? path : null;
}

export const copiesIn = (event: JsonObject, names: ProjectNames): Leak[] =>
  blocksOf(event, 'assistant', 'tool_use').flatMap(({ name, input }) => {
    const text = isObject(input) ? suspectIn(String(name), input, names) : null;
    return text === null ? [] : { touched: 'project_copy', in: 'tool call', text: shorten(text, 360) };
  });
