# All that building needs, for a machine without apt or without root:
#
#   micromamba create -f environment.yml
#   micromamba run -n profconv tools/build
name: profconv
channels:
  - conda-forge
dependencies:
  - gxx
  - cmake
  - ninja
  - pkgconf
  - cli11
  - elfutils
  - expat
  - isa-l
  - libabseil
  - libiconv
  - liblzma-devel
  - libprotobuf
  - re2
  - simdjson
  - zlib
  - zstd
