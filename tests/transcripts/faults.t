A fault is applied to a copy of the core. One that no longer fits stops the build and leaves no copy.

  $ apply() {
  >   cmake -DPATCH="$PWD/$1" -DFILES=model/core/error.h -DFROM="$SOURCE" -DTO="$PWD/copy" \
  >     -P "$SOURCE/tools/cmake/ApplyFault.cmake"
  > }
  $ sed 's/RT_OK = 0/RT_OK = 77/' "$SOURCE/model/core/error.h" > changed.h
  $ diff -u --label a/model/core/error.h --label b/model/core/error.h "$SOURCE/model/core/error.h" changed.h > good.patch
  [1]
  $ apply good.patch && cmp changed.h copy/model/core/error.h
  $ sed 's/^ enum rt_error/ enum rt_old_error/' good.patch > stale.patch
  $ apply stale.patch 2>&1 | tr -s ' \n' ' ' | grep -o 'stale.patch no longer applies'
  stale.patch no longer applies
  $ test -e copy
  [1]
