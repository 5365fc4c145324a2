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

foreach source : run_command('find', '.', '-name', 'test_*.c', '-printf', '%P\n', check: true).stdout().split()
  name = source.replace('/test_', '-').replace('.c', '')
  test(
    name,
    executable(
      name,
      source,
      include_directories: private_include,
      link_with: [support, command_parts],
      link_whole: libdtphase.get_static_lib(),
      dependencies: [check, glpk, command_deps],
    ),
    suite: 'library',
    timeout: 900,
  )
endforeach

foreach name : ['curve', 'own_denoiser']
  if import('fs').exists('../examples' / name + '.c')
  test(
    'example-' + name,
    executable('example-' + name, '../examples' / name + '.c', dependencies: [dtphase_dep, libm]),
    suite: 'library',
    timeout: 900,
  )
  endif
endforeach

# The system's Python has the system's packages, even when another comes first on PATH.
modules = ['pytest', 'numpy', 'scipy', 'pandas']
python = import('python').find_installation('/usr/bin/python3', modules: modules, required: false)
if not python.found()
  python = import('python').find_installation('python3', modules: modules, required: get_option('tests'))
endif
if not python.found()
  subdir_done()
endif

foreach script : run_command('find', '.', '-name', 'test_*.py', '-printf', '%P\n', check: true).stdout().split()
  test(
    script.replace('/test_', '-').replace('.py', '') + '.py',
    python,
    args: ['-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider', files(script)],
    env: {'DTPHASE': dtphase.full_path()},
    depends: dtphase,
    suite: script.split('/')[0],
    timeout: 1800,
  )
endforeach
