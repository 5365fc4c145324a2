mpi = dependency('mpi', language: 'c', include_type: 'system', required: get_option('mpi'))
if not mpi.found()
  subdir_done()
endif

# A program of its own, because starting MPI takes longer than most commands do.
dtphase_mpi = executable(
  'dtphase-mpi',
  '../main.c',
  'mpi_dispatch.c',
  'mpi_serve.c',
  'mpi_share.c',
  'mpi_start.c',
  include_directories: private_include,
  link_whole: [command_parts, libdtphase.get_static_lib()],
  dependencies: [command_deps, mpi],
  install: true,
)
