// The packages that an environment's definition lists, as requirements for PyPI.

export const nameOf = (requirement: string): string =>
  (/^[\w.-]*/.exec(requirement)?.[0] ?? '').toLowerCase().replace(/[._]/g, '-');

export const isPinned = (requirement: string): boolean => /^[\w.-]+(\[.*\])?\s*==\s*[\w.+!]+\s*(;|$)/.test(requirement);

/** The lines of a requirements file, without comments. */
export const linesOf = (text: string): string[] =>
  text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*|\s--hash\S+/gs, '').trim())
    .filter(Boolean);

/** The file that a line of a requirements file includes. */
export const includedBy = (line: string): string | undefined => /^(?:-r|--requirement)[\s=]*(\S+)/.exec(line)?.[1];

/** It is no option, and not the project itself. */
export const isRequirement = (line: string): boolean => /^[a-z\d]/i.test(line);

/** Null for one that is no Python package, or whose name on PyPI is not its makers'. */
const ON_PYPI: Record<string, string | null> = {
  ...{ 'matplotlib-base': 'matplotlib', 'dask-core': 'dask', iris: 'scitools-iris', 'python-graphviz': 'graphviz' },
  ...{ pyqt: 'pyqt5', 'msgpack-python': 'msgpack', pytables: 'tables' },
  ...{ python: null, hdf5: null, libnetcdf: null, graphviz: null, pandoc: null, cdms2: null, pynio: null },
};

/** A conda package such as `numpy=1.18`, or none if PyPI does not have it. */
export function fromConda(specification: string): string[] {
  const [, name = '', versions = ''] = /^(?:.*::)?([\w.-]+)\s*(.*)$/.exec(specification) ?? [];
  const known = Object.hasOwn(ON_PYPI, name) ? ON_PYPI[name] : name;
  return known ? [known + versions.replace(/^=?([\d.]*\d)(\.?\*)?(=.*)?$/, '==$1.*')] : [];
}

/** We call pytest ourselves, and tox's own needs would move other packages far past the instance's date. */
export const isWanted = (requirement: string): boolean => !/^tox(-|$)/.test(nameOf(requirement));
