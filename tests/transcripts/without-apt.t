On a system without apt, the build says what is missing. This one lacks cmake and SimGrid too.

  $ mkdir bin pc
  $ for tool in bash dirname ld g++ gcc dot make patch pkg-config; do ln -s "$(command -v $tool)" bin/; done
  $ for folder in $(pkg-config --variable pc_path pkg-config | tr : ' '); do
  >     cp "$folder"/*.pc pc/ 2>/dev/null
  > done; rm pc/simgrid.pc
  $ PATH=$PWD/bin PKG_CONFIG_LIBDIR=$PWD/pc "$SOURCE/tools/build"
  This system has no apt. Install these by its own means, and try again:
    cmake, which Debian has in cmake
    simgrid.pc, which Debian has in libsimgrid-dev
  [1]

With those it goes on.

  $ ln -s "$(command -v cmake)" bin/
  $ PATH=$PWD/bin "$SOURCE/tools/install-packages" build
