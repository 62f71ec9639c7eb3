// The programs that a shell script would run, as far as its text shows that.

/** A program's name without its folder, and its arguments. */
export interface ShellCommand {
  program: string;
  /** Without redirections of its output. */
  args: string[];
  /** The text of its here-documents. */
  input: string;
  /** That of the script's last `cd`, as it is written. */
  folder: string;
}

const HERE_DOCUMENT = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n(.*?)\n\s*\2(?=\s|$)/gs;
const TOKEN = /#[^\n]*|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()`'"\\])+|[;&|()`\n]/gs;
const SHELL = /^(ba|z|da)?sh$/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;

/** Words that come before the program proper. */
const LEADING = /^(-.*|\d+[smh]?|[!{]|if|then|else|do|while|export|env|sudo|time|timeout|nohup|nice|exec|xargs)$/;

const unquoted = (word: string): string =>
  word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, (_, single, double, escaped) => single ?? double ?? escaped);

const INPUT = '\u{e000}';

/** The text of a here-document becomes one marked word, so its lines are not taken for commands. */
function wordsByCommand(script: string): string[][] {
  const flat = script
    .replace(HERE_DOCUMENT, (_, _quote, _end, rest, text: string) => ` '${INPUT}${text.replaceAll("'", '"')}' ${rest}`)
    .replaceAll('\\\n', ' ')
    .replace(/\d?>&[\d-]/g, ' ');
  const commands: string[][] = [[]];
  for (const [token] of flat.matchAll(TOKEN)) {
    if (/^[;&|()`\n]$/.test(token)) commands.push([]);
    else if (!token.startsWith('#')) commands.at(-1)?.push(unquoted(token));
  }
  return commands;
}

export function commandsIn(script: string): ShellCommand[] {
  const variables = new Map<string, string>();
  let folder = '';
  return wordsByCommand(script).flatMap((written): ShellCommand[] => {
    const words = written.map((word) => word.replace(/\$\{?(\w+)\}?/g, (whole, name) => variables.get(name) ?? whole));
    const start = words.findIndex((word) => !LEADING.test(word) && !ASSIGNMENT.test(word));
    for (const word of start < 0 ? words : []) {
      const [, name, value] = ASSIGNMENT.exec(word) ?? [];
      if (name && value) variables.set(name, value);
    }
    if (start < 0) return [];
    const [path = '', ...rest] = words.slice(start);
    const input = rest.flatMap((word) => (word.startsWith(INPUT) ? word.slice(1) : [])).join('\n');
    const args = rest.filter(
      (word, at) => !word.startsWith(INPUT) && !/^\d?>/.test(word) && !/^\d?>+$/.test(rest[at - 1] ?? ''),
    );
    const program = path.replace(/.*\//s, '');
    if (program === 'cd' || program === 'pushd') folder = args[0] ?? '';
    return SHELL.test(program) ? [...args, input].flatMap(commandsIn) : [{ program, args, input, folder }];
  });
}
