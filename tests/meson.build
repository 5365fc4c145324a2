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
