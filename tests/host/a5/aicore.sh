#!/bin/sh
# Usage: aicore.sh CHECKOUT C++-COMPILER
# Checks the core's loop as C++17, alone and inside the a5 port for each kind of core.
set -eu
source=$1
compiler=$2

check() {
    "$compiler" -x c++ -std=c++17 -fsyntax-only -Wall -Wextra -Wconversion -Werror \
        -I"$source/model" "$@"
}

check -pedantic "$source/model/core/aicore.c"
for kind in __DAV_CUBE__ __DAV_VEC__; do
    check -D"$kind" -include "$source/tests/host/a5/cce_declarations.h" \
        "$source/model/port/a5/aicore.cce"
done
