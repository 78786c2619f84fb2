Every release must open the files of every earlier format version. tests/formats/N holds those of
version N: never edit them, and add a folder for a new version.

  $ cp -r "$SOURCE"/tests/formats/1 . && cd 1

The scenario and its platform still mean what they meant.

  $ a5des check scenario.xml | tail -n 1
  3 of 3 expectations held

The replay file was made by another build, so its run may depart from the record (status 3). It is
never refused (status 2).

  $ a5des replay run.replay >out.txt 2>&1; echo "status $?"
  status [13] (re)

Its failure can be found again, and kept.

  $ a5des replay run.replay --search --save new.replay --json | jq -c '[.verdict, .output, .search.same_cause]'
  ["exit-status","counted 1\n",true]
  $ a5des replay new.replay >/dev/null
  [1]

The reports of a sweep's two shards still merge.

  $ a5des merge shard-1.json shard-2.json --json | jq -c '{runs, verdicts: (.verdicts | keys)}'
  {"runs":40,"verdicts":["exit-status","pass"]}
