Profiles and shared links act as they do in SimGrid itself. Its times are on the left and ours, which
also hold the costs of threads, on the right; all are milliseconds.

  $ cp "$BUILD/tests/engine/platform.so" .
  $ ours() { a5des run platform.so --platform p.xml --json -- "$@" | jq -j .output; }
  $ ms() { awk '{ for (i = 1; i <= NF; i++) $i = int($i / 1000 + 0.5); print }'; }
  $ both() { paste <("$BUILD/tests/engine/bare_simgrid" "$PWD/p.xml" "$@") <(ours "$@") | ms; }
  $ platform() {
  >   echo "<?xml version='1.0'?><!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">
  >   <platform version='4.1'><zone id='z' routing='Full'><host id='main' speed='1Gf' core='8'/>
  >   <host id='a' speed='1Gf' core='8' $1>$2</host><host id='b' speed='1Gf'/>
  >   <link id='up' bandwidth='1GBps' latency='1ms'/><link id='slow' bandwidth='100MBps' latency='4ms'/>
  >   <route src='main' dst='a'><link_ctn id='up'/></route>
  >   <route src='main' dst='b'><link_ctn id='up'/><link_ctn id='slow'/></route></zone></platform>" > p.xml
  > }
  $ platform
  $ both main,a,10000,100000000
  111 111
  $ both main,a,10000,100000000 main,a,10000,100000000 a,main,60000,20000000 main,b,30000,30000000
  249 249
  249 249
  125 125
  373 373
  $ platform "speed_file='speed.txt'"
  $ printf '# a comment\n0.1 0.5\n0.2 0.125\n\n0.3 1.0\n' > speed.txt
  $ both a,a,10000,50000 a,a,10000,145000 a,a,10000,400000
  60 60
  240 240
  548 548
  $ printf '0.1 0.5\n0.2 0.25\nLOOPAFTER 0.1\n' > speed.txt
  $ both a,a,10000,400000 a,a,5000000,2000000
  1020 1020
  11000 11000
  $ printf 'PERIODICITY 0.25\n0 0.75\n0.2 0.1\n' > speed.txt
  $ both a,a,10000,400000 a,a,5000000,2000000
  630 630
  8187 8187

Steps are slowed as computations are: 500,000 take 4 ms at full speed. A quota is kept as well.

  $ echo '0 0.1' > speed.txt && ours a,a,1000,-500000 | ms
  41
  $ echo '0 0.5' > speed.txt && platform "speed_file='speed.txt'" "<prop id='quota' value='1ms'/><prop id='quota-period' value='2ms'/>"
  $ ours a,a,0,1000000 | awk '{ print int($1 / 1e5 + 0.5) / 10, "s" }'
  4 s

A host that is off is paused. The two profiles may have different periods.

  $ platform "speed_file='speed.txt' state_file='state.txt'"
  $ printf '0.1 0\r\n0.4 1\r\n' > state.txt
  $ ours a,a,10000,100000 a,a,200000,0 | ms
  510
  400
  $ printf '0 1\n20ms 0\nPERIODICITY 30ms\n' > state.txt
  $ printf '0 1\n10ms 50%%\nPERIODICITY 20ms\n' > speed.txt
  $ ours a,a,60000,305000 | ms
  665

A run is the same alone and in a sweep. A replay file holds the profiles.

  $ jobs='a,a,0,25000 main,a,0,9000000 main,b,0,2000000 a,main,0,1000000 a,b,90000,0'
  $ run() { a5des "$1" platform.so --platform p.xml --json "${@:2}" -- ${jobs% *}; }
  $ run sweep --seeds 1..20 --timeout 30ms | jq -r '.groups[0] | .seed, .digest' > swept
  $ run run --seed "$(head -1 swept)" --timeout 30ms --save saved.json | jq -r '.seed, .digest' | diff swept -
  $ cmp <(run sweep --seeds 1..40 -j 1) <(run sweep --seeds 1..40 -j 3)
  $ mkdir away && mv speed.txt state.txt p.xml away
  $ a5des replay saved.json --json | jq -r '.seed, .digest' | diff swept -
  $ mv away/* .

A transfer needs a route.

  $ a5des run platform.so --platform p.xml -- $jobs
  p.xml: error: a transfer finds no route from "a" to "b"
    add a <route> with the links between the two
  [2]
  $ a5des sweep platform.so --platform p.xml -- $jobs
  p.xml: error: a transfer finds no route from "a" to "b"
    add a <route> with the links between the two
  [2]

Bad profiles.

  $ for text in '0 1\n1 1.5' '1 1\n0.5 1' '0,5 1' '1' '2 1\nPERIODICITY 1' 'STOCHASTIC' '# none' '-1 1' 'nan nan'; do
  >   printf -- "$text\n" > speed.txt; ours 2>&1 | head -1
  > done
  speed.txt:2: error: "1.5" is not a fraction of the host's speed
  speed.txt:2: error: the time 0.5 is earlier than the one before it
  speed.txt:1: error: the comma in "0,5" could mark decimals or thousands
  speed.txt:1: error: this is not a time and a value
  speed.txt:2: error: the period is 0, or ends before the last change
  speed.txt:1: error: stochastic profiles are not modelled
  speed.txt: error: the profile has no changes
  speed.txt:1: error: the time -1 is not between 0 and a year
  speed.txt:1: error: the time nan is not between 0 and a year
  $ rm speed.txt; a5des run platform.so --platform p.xml
  p.xml:3: error: cannot read "speed.txt": No such file or directory
    check the path, which is relative to this file's folder
  [2]

Each thread has an actor of its own name, which costs nothing once the thread has long ended.

  $ cat > brief.c <<'END'
  > #include <pthread.h>
  > #include <stdlib.h>
  > static _Thread_local int own;
  > static void *run(void *unused) { own = 1; return unused; }
  > int main(int argc, char **argv)
  > {
  >     pthread_t thread;
  >     for (int left = atoi(argv[1]); left > 0; left--) {
  >         pthread_create(&thread, NULL, run, NULL);
  >         pthread_join(thread, NULL);
  >     }
  > }
  > END
  $ a5des cc brief.c -o brief.so
  $ peak_kib() { /usr/bin/time -f %M a5des run brief.so -- "$1" 2>&1 > /dev/null; }
  $ (( $(peak_kib 14000) - $(peak_kib 4000) < 10000 * 3 ))
