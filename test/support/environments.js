// A toy that borrows a real repository's definition of an environment. Building that needs PyPI, and a Python 3.9.
import { toyCase } from './cases.js';
import { write } from './stage.js';

/** How this machine reaches the package indexes. */
export const NETWORK = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(SSL_CERT_|UV_)|_CA_BUNDLE$|^https?_proxy$/i.test(name)),
);

export const addend = (number) => `#include <Python.h>
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddIntConstant(module, "ADDEND", ${number});
    return module;
}
`;

const SETUP = `from setuptools import Extension, setup
with open("src/shop/made.py", "w") as file:
    file.write("NAME = 'shop'")
setup(name="shop", version="1", packages=["shop"], package_dir={"": "src"}, install_requires=["six"],
      ext_modules=[Extension("shop.fast", ["src/shop/fast.c"])], entry_points={"console_scripts": ["shop=shop:main"]})
`;

const CODE = `import six
from shop import fast, made
def double(n):
    return getattr(six, "double", lambda n: n * 2 + fast.ADDEND)(n)
def main():
    print(made.NAME, __file__)
`;

const TESTS = `import os, subprocess
from shop import double
def test_two():
    assert "PYTHONPATH" not in os.environ
    assert subprocess.check_output(["shop"], cwd="/", universal_newlines=True) == "shop %s/src/shop/__init__.py\\n" % os.getcwd()
`;

/** It has a generated file, an entry point and a dependency, and its bug is in compiled code. */
export function packagedCase(stage, { base, ...fields } = {}) {
  const toy = toyCase(stage, null, {
    base: {
      '.gitignore': 'build\n__pycache__\n',
      'setup.py': SETUP,
      'src/shop/__init__.py': CODE,
      'src/shop/fast.c': addend(1),
      'tests/test_calc.py': TESTS,
      ...base,
    },
    tests: { 'tests/test_calc.py': `${TESTS}def test_three():\n    assert double(3) == 6\n` },
    fix: { 'src/shop/fast.c': addend(0) },
    ...{ repo: 'psf/requests', version: '2.27', created_at: '2022-01-02T10:00:00Z', problem_statement: 'It is wrong.' },
    ...fields,
  });
  const fileWith = (changes) => write(stage.fresh('instance'), { ...toy.instance, ...changes });
  const fromToy = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${toy.project}.insteadOf`,
    GIT_CONFIG_VALUE_0: `https://github.com/${toy.instance.repo}.git`,
  };
  return {
    ...toy,
    env: { ...NETWORK, ...fromToy },
    args: (...more) => ['grade', toy.project, '--instance', fileWith({}), ...more],
    caseArgs: (problem_statement, name, ...more) => [
      'case',
      'run',
      '--instance',
      fileWith({ problem_statement }),
      '--name',
      name,
      ...more,
    ],
  };
}
