check = dependency('check', required: get_option('tests'))
glpk = cc.find_library('glpk', has_headers: 'glpk.h', required: get_option('tests'))
if not (check.found() and glpk.found())
  subdir_done()
endif

support = static_library(
  'support',
  'support.c',
  c_args: '-DREFERENCE_DIR="@0@"'.format(meson.current_source_dir() / 'reference'),
  include_directories: private_include,
  dependencies: check,
)

# 'area/name' is area/test_name.c here, and area/test_name.py below.
check_suites = [
  'cli/decimal',
  'cli/diagram_verdict',
  'cli/number',
  'experiment/amp',
  'experiment/fit',
  'experiment/journal',
  'experiment/matrix_free',
  'experiment/stopping',
  'experiment/sweep',
  'experiment/train',
  'experiment/verify',
  'model/denoiser',
  'model/network',
  'model/weights',
  'solver/bayes',
  'solver/kernels',
  'solver/operators',
  'solver/probe',
  'solver/random',
  'solver/recover',
  'theory/curve',
  'theory/evolution',
  'theory/finite',
  'theory/response',
  'theory/strong',
  'theory/transitions',
]
foreach suite : check_suites
  name = suite.replace('/', '-')
  program = executable(
    name,
    suite.replace('/', '/test_') + '.c',
    link_with: support,
    dependencies: [check, glpk, command_dep],
  )
  test(name, program, suite: 'library', timeout: 900)
endforeach

foreach name : ['curve', 'own_denoiser']
  source = '../examples' / name + '.c'
  program = executable('example-' + name, source, dependencies: [dtphase_dep, libm])
  test('example-' + name, program, suite: 'library', timeout: 900)
endforeach

executable('bench-kernels', 'bench/kernels.c', dependencies: command_dep)

# The system's Python has the system's packages, even when another comes first on PATH.
modules = ['pytest', 'numpy', 'scipy', 'pandas']
python = import('python').find_installation('/usr/bin/python3', modules: modules, required: false)
if not python.found()
  python = import('python').find_installation('python3', modules: modules, required: get_option('tests'))
endif
if not python.found()
  subdir_done()
endif

pytest_suites = [
  'cli/amp',
  'cli/data',
  'cli/diagram',
  'cli/evolution',
  'cli/finite',
  'cli/fit',
  'cli/journal',
  'cli/learned',
  'cli/matrix_files',
  'cli/mpi',
  'cli/options',
  'cli/plot',
  'cli/plot_files',
  'cli/reader',
  'cli/recover',
  'cli/sweep',
  'cli/tables',
  'cli/train',
  'cli/verify',
  'install/docs',
  'install/install',
]
foreach suite : pytest_suites
  script = files(suite.replace('/', '/test_') + '.py')
  test(
    suite.split('/')[1],
    python,
    args: ['-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider', script],
    env: {'DTPHASE': dtphase.full_path()},
    depends: [dtphase, dtphase_mpi],
    suite: suite.split('/')[0],
    timeout: 1800,
  )
endforeach
