// What makes a toy case one of Django or of SymPy: the least of their test runners.

const RUNTESTS = `import sys, unittest
suite = unittest.defaultTestLoader.loadTestsFromNames(sys.argv[6:])
sys.exit(not unittest.TextTestRunner(verbosity=2).run(suite).wasSuccessful())
`;

export const DJANGO = { repo: 'django/django', base: { 'tests/runtests.py': RUNTESTS } };

const REPORTER = `class PyTestReporter:
    entering_filename = entering_test = import_error = test_pass = test_fail = lambda *_: None
    test_exception = test_skip = test_xfail = test_xpass = test_pass
`;
const BIN_TEST = `import runpy, sys, unittest
from sympy.testing.runtests import PyTestReporter
reporter = PyTestReporter()
reporter.entering_filename(sys.argv[-1], 2)
for name, function in runpy.run_path(sys.argv[-1]).items():
    if not name.startswith("test_"): continue
    reporter.entering_test(function)
    try: function()
    except AssertionError: reporter.test_fail(sys.exc_info())
    except unittest.SkipTest: reporter.test_skip()
    else: reporter.test_pass()
`;

export const SYMPY = { base: { 'bin/test': BIN_TEST, 'sympy/__init__.py': '', 'sympy/testing/runtests.py': REPORTER } };
