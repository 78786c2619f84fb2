# shellcheck shell=bash
# What the benchmark's scripts share. $BUILD names another build tree.
export LC_ALL=C
SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$SOURCE/build}
export BENCH=$SOURCE/tools/bench
PATH=$BUILD/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# calc FORMAT EXPRESSION
calc() {
    awk "BEGIN { printf \"$1\", ($2) }"
}

holds() {
    awk "BEGIN { exit !($1) }"
}

# Of the numbers on standard input.
median() {
    sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

duration() {
    awk "BEGIN { s = $1; split(\"s ms µs ns\", units)
        for (i = 1; s < 1 && s > 0 && i < 4; i++) s *= 1000
        printf s < 999.5 ? \"%.3g %s\" : \"%.0f %s\", s, units[i] }"
}

cells() {
    printf '| %s ' "$@"
    echo '|'
}

heading() {
    cells "$@"
    printf '| --- %.0s' "$@"
    echo '|'
}

# comparison PREDICTED MEASURED FACTOR: their ratio, in bold if it is not within the factor.
comparison() {
    local ratio
    ratio=$(calc %.2f "$1 / $2")
    holds "$1 <= $3 * $2 && $2 <= $3 * $1" && echo "$ratio" || echo "**$ratio**"
}

# guest SOURCE: prints the path of the guest that it builds.
guest() {
    local built compiler=cc
    built=$scratch/$(basename "${1%.*}").so
    [[ $1 != *.cpp ]] || compiler=c++
    [[ -e $built ]] || a5des "$compiler" -O2 "$1" -o "$built" >&2
    echo "$built"
}

# Reads lines that handshake.c printed, and prints the medians of their three times.
handshake_medians() {
    local lines field
    lines=$(grep '^greet')
    for field in 2 4 6; do
        cut -d ' ' -f "$field" <<<"$lines" | median
    done | paste -s
}

# simulated_handshake PLATFORM SPIN CPUS COPIES WORKERS
simulated_handshake() {
    local program seed
    program=$(guest "$SOURCE/scenarios/programs/handshake.c")
    for ((seed = 1; seed <= ($4 == 1 ? 3 : 1); seed++)); do
        a5des run "$program" --platform "$1" --cpus "$3" --copies "$4" --seed "$seed" --json \
            -- "$5" "$2" | jq -r .output
    done | handshake_medians
}
