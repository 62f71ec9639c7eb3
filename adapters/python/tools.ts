// uv, SWE-bench's definitions and the Pythons themselves. Each is installed into our cache once.
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../domain/common/secrets.js';
import type { Argv } from '../../domain/protocol/job.js';
import { INSTALL_SECONDS, installOnce } from '../../system/files/cache.js';
import { namesIn } from '../../system/files/paths.js';
import { runCommand, tryCommand } from '../../system/processes/command.js';
import { commandFailed } from '../../system/processes/failure.js';
import { findProgram } from '../../system/processes/programs.js';

const UV = '0.13.15';
export const SWEBENCH = '4.1.0';
const SWEBENCH_SHA256 = '1243776f720047cc9e20a427f7a52b75c13a07abda6154fb60fe77f82ec8af57';

/** Its package would import a dozen others, so only the one file is run. */
const PRINT_DEFINITIONS = `
import json, runpy
found = runpy.run_path("swebench/harness/constants/python.py")
lists = {"requirements.txt": found["MAP_REPO_TO_REQS_PATHS"], "environment.yml": found["MAP_REPO_TO_ENV_YML_PATHS"]}
print(json.dumps({"specs": found["MAP_REPO_VERSION_TO_SPECS_PY"], "lists": lists}))`;

export class PythonTools {
  constructor(
    readonly caller: Environment,
    readonly say: (line: string) => void,
  ) {}

  #options(cwd = '/') {
    return { cwd, env: this.caller, timeoutSeconds: INSTALL_SECONDS };
  }

  /** A release of ours, since another may choose other versions. Where Python has no pip, the user's uv fetches it. */
  async uv(): Promise<string> {
    const folder = await installOnce(`uv-${UV}`, this.caller, this.say, async (target) => {
      const pip: Argv = findProgram('uv', this.caller) ? ['uv', 'pip'] : ['python3', '-m', 'pip'];
      await runCommand([...pip, 'install', '--target', target, `uv==${UV}`], this.#options());
    });
    return join(folder, 'bin/uv');
  }

  /** The file that has them as JSON. */
  async definitions(): Promise<string> {
    const uv = await this.uv();
    const folder = await installOnce(`swebench-${SWEBENCH}`, this.caller, this.say, async (target) => {
      const input = `swebench==${SWEBENCH} --hash=sha256:${SWEBENCH_SHA256}`;
      const install: Argv = [
        uv,
        'pip',
        'install',
        '--no-deps',
        '--require-hashes',
        '--link-mode=copy',
        '--target',
        target,
      ];
      await runCommand([...install, '-r', '-'], { ...this.#options(), input });
      const printed = await runCommand(['python3', '-I', '-c', PRINT_DEFINITIONS], this.#options(target));
      writeFileSync(join(target, 'definitions.json'), printed);
    });
    return join(folder, 'definitions.json');
  }

  /** The prefix of a Python such as 3.9: uv's, or conda-forge's where uv has none or cannot fetch it. */
  async python(version: string): Promise<string> {
    const uv = await this.uv();
    const folder = await installOnce(`python-${version}`, this.caller, this.say, async (target) => {
      const [prefix, downloads] = [join(target, 'prefix'), join(target, 'uv')];
      const ran = await tryCommand(
        [uv, 'python', 'install', '--no-bin', '--install-dir', downloads, version],
        this.#options(),
      );
      if (ran.status === 0) {
        const [name = ''] = namesIn(downloads).filter((one) => one.startsWith(`cpython-${version}.`));
        return renameSync(join(downloads, name), prefix);
      }
      if (findProgram('micromamba', this.caller) === null)
        throw commandFailed(ran, `uv cannot install Python ${version}, and micromamba is not on the PATH. Install it`);
      const root = join(target, 'mamba');
      const from = ['--no-rc', '--root-prefix', root, '--override-channels', '--channel', 'conda-forge'];
      await runCommand(
        ['micromamba', 'create', '--yes', '--quiet', '--always-copy', '--prefix', prefix, ...from, `python=${version}`],
        this.#options(),
      );
      rmSync(root, { recursive: true, force: true });
    });
    return join(folder, 'prefix');
  }
}
