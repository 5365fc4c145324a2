library_sources = files(run_command('find', 'core', 'model', 'theory', 'solver', 'experiment', '-name', '*.c', check: true).stdout().split())
command_sources = files(run_command('find', 'cli', '-name', '*.c', '!', '-name', 'main.c', '!', '-name', '*mpi*', check: true).stdout().split())

libdtphase = both_libraries(
  'dtphase',
  library_sources,
  include_directories: private_include,
  dependencies: library_deps,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

command_deps = [dependency('popt'), library_deps]
command_parts = static_library(
  'command',
  command_sources,
  include_directories: private_include,
  dependencies: command_deps,
)
