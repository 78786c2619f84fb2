Correct programs pass, however they wait, with or without optimisation, in the weakest memory model
and on a single CPU.

  $ styles=$(sed -n 's/^ *{"\([a-z-]*\)",.*/\1/p' "$SOURCE/tests/engine/correct.c")
  $ for level in O0 O2; do
  >   a5des cc -$level "$SOURCE/tests/engine/correct.c" -o $level.so
  >   for style in $styles; do
  >     a5des sweep $level.so --seeds 1..200 --strategy portfolio --memory weak --json -- $style
  >     a5des sweep $level.so --seeds 1..20 --cpus 1 --races off --json -- $style
  >   done
  > done | jq -c .verdicts | sort | uniq -c
       22 {"pass":200}
       22 {"pass":20}
