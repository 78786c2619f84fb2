The lint step holds the direction of includes, and the size of folders.

  $ cp -r "$SOURCE/model" "$SOURCE/tools" . && tools/check-layers
  $ sed -i '1i #include "engine/steps/stepping.h"' model/engine/memory/shadow.c
  $ sed -i '1i #include "draw/picture.h"' tools/explain/history.c
  $ echo | tee model/engine/base/crowd{1..30}.c > /dev/null
  $ tools/check-layers
  model/engine/base: has more than 22 sources; split it
  model/engine/memory/shadow.c:1: model/engine/memory may not include engine/steps/stepping.h, which is above it
  tools/explain/history.c:1: tools/explain may not include draw/picture.h, which is above it
  [1]
