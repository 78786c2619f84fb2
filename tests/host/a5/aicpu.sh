#!/bin/sh
# Usage: aicpu.sh CHECKOUT BUILD-FOLDER
# Builds the unchanged core and the a5 port for AArch64, checks what they need from outside, and
# runs them under qemu against a mapped register window.
set -eu
source=$1
build=$2

cmake -S "$source/model/port/a5" -B "$build" -DCMAKE_C_FLAGS=-Werror \
    --toolchain "$source/model/port/a5/toolchains/debian-aicpu.cmake" >/dev/null
cmake --build "$build" >/dev/null

# check_needs WHAT ALLOWED-PATTERN ARCHIVE...
check_needs() {
    what=$1
    allowed=$2
    shift 2
    aarch64-linux-gnu-ld -r --whole-archive "$@" -o "$build/whole.o"
    aarch64-linux-gnu-nm --undefined-only --format=just-symbols "$build/whole.o" >"$build/needs"
    if grep -Evx "$allowed" "$build/needs"; then
        echo "$what needs the symbols above" >&2
        exit 1
    fi
}

memory='memcpy|memmove|memset|memcmp'
port=$(grep -Eo '\<port_[a-z_]+\(' "$source/model/port/port.h" | tr -d '(' | paste -sd '|')
check_needs 'the core' "$memory|$port" "$build/liba5des-core.a"
check_needs 'the core with the a5 port' "$memory" "$build/liba5des-core.a" "$build/liba5des-port.a"

aarch64-linux-gnu-nm "$build/liba5des-core.a" >"$build/symbols"
if grep -E ' [BbC] ' "$build/symbols"; then
    echo 'the core has the global variables above' >&2
    exit 1
fi

tests=$source/tests/host
compile() {
    aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -O2 -Wall -Wextra -Wconversion -Wshadow -Werror \
        -ffunction-sections -Wl,--gc-sections -I"$source/model" "$tests/upstream_kernel.c" "$@"
}
# Of upstream_kernel.c, the library keeps the tasks and the program the kernels.
echo '{ global: aicpu_orchestration_entry; local: *; };' >"$build/exports"
compile -shared -fPIC -Wl,--version-script="$build/exports" "$tests/a5/orchestration.c" \
    -L"$build" -la5des-aicpu -o "$build/orchestration.so"
compile -pthread "$tests/a5/register_window.c" "$source/model/core/aicore.c" \
    -Wl,--start-group "$build/liba5des-core.a" "$build/liba5des-port.a" -Wl,--end-group \
    -o "$build/register_window"

# CANN gives the device's program another file name.
cd "$build"
cp liba5des-aicpu.so renamed.so
mkdir -p images
timeout 60 qemu-aarch64 -L /usr/aarch64-linux-gnu ./register_window ./renamed.so orchestration.so images
rmdir images # fails if an image was left behind
