Files as people save them give the same run.

  $ mkdir données && cd données
  $ cat >plain.xml <<'END'
  > <?xml version="1.0" encoding="UTF-8"?>
  > <scenario version="1">
  >   <platform file="máquina.xml"/>
  >   <runner timeout="250µs" case-timeout="1s">
  >     <case name="café"><runtime clusters="1" heap="1MiB"/><workload name="vector"/></case>
  >   </runner>
  > </scenario>
  > END
  $ cat >machine <<'END'
  > <?xml version="1.0" encoding="UTF-8"?>
  > <platform version="4.1"><zone id="z" routing="Full">
  >   <host id="hôte" speed="1Gf" core="3"><prop id="wake-latency" value="7µs"/></host>
  > </zone></platform>
  > END
  $ cd ..
  $ try() { "$@" <données/plain.xml >données/s.xml; "$@" <données/machine >données/máquina.xml; a5des run données/s.xml --json | jq -r .digest; }
  $ utf16() { sed 's/UTF-8/UTF-16/' | iconv -t UTF-16; }
  $ latin1() { sed 's/UTF-8/ISO-8859-1/; s/file="má/file="m\&#225;/' | iconv -t ISO-8859-1; }
  $ { try cat; try sed '1s/^/\xef\xbb\xbf/; s/$/\r/'; try utf16; try latin1
  >   try sed '2,$s/="\([^"]*\)"/ = " \1 "/g; s/<runner/<!-- why -->&/'
  >   try sed 's/250µs/0.25 MS/; s/1MiB/0x100000/; s/"vector/"Vector/; s/1Gf/1000 MHz/; s/Full/full/'
  > } | uniq -c
   +6 [0-9a-f]{16} (re)

Bad input gets the file, the line, the cause and the remedy, and status 2.

  $ cd données && cp machine máquina.xml
  $ slip() { sed "$1" plain.xml >s.xml; a5des run s.xml; }
  $ slip 's|</case>||'
  s.xml:6: error: malformed XML: Opening and ending tag mismatch: case line 5 and runner
    close each element, and check that the file was not cut off
  [2]
  $ slip 's/<runtime/<runtme/'
  s.xml:5: error: unknown element <runtme> in <case>
    did you mean "runtime"?
  [2]
  $ slip 's/máquina/maquina/'
  s.xml:3: error: the platform file "maquina.xml" does not exist
    did you mean "máquina.xml"?
  [2]
  $ slip 's/"1s"/"1,5s"/'
  s.xml:4: error: <runner case-timeout>: the comma in "1,5s" could mark decimals or thousands
    write decimals with a point, and thousands with no mark
  [2]
  $ slip 's/<runtime/& fault="serial-handshak"/'
  s.xml:5: error: unknown fault "serial-handshak"
    did you mean "serial-handshake"?
  [2]
  $ slip 's|<runtime.*</case>|<program file="nothing.c"/></case>|'
  s.xml:5: error: cannot read "nothing.c": No such file or directory
    check the path, which is relative to this file's folder
  [2]

SimGrid's own aborts stay behind the scenes.

  $ sed -i 's/<host/& coordinates="1"/' máquina.xml && a5des run plain.xml
  máquina.xml: error: SimGrid refuses the platform: Coordinates of hôte must have 3 dimensions
    ...
  [2]

A platform in SimGrid's own style loads, and what we do not model is named.

  $ cat >grid.xml <<'END'
  > <?xml version='1.0'?>
  > <!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
  > <platform version="4.1">
  >   <config><prop id="network/model" value="CM02"/></config>
  >   <zone id="world" routing="Full">
  >     <cluster id="east" prefix="e" suffix=".lan" radical="0-3,7" speed="1Gf" core="2" bw="125MBps" lat="50us"
  >              bb_bw="2GBps" bb_lat="5E-4s"><prop id="wattage_off" value="10"/></cluster>
  >     <cluster id="west" prefix="w" suffix=".lan" radical="1-4" speed="90Mf,0f" bw="1Gbps" lat="0"
  >              topology="TORUS" topo_parameters="2,2"/>
  >   </zone>
  > </platform>
  > END
  $ a5des run plain.xml --platform grid.xml --timeout 10s --json | jq -r .verdict
  grid.xml:4: note: <config> is ignored: a5des configures SimGrid itself
  grid.xml:8: note: changes of speed are not modelled; a host keeps its pstate
  grid.xml:7: note: the host property "wattage_off" is ignored: it is not modelled
  pass

A DTD is never opened: opening this pipe would block.

  $ cp machine máquina.xml && mkfifo dtd
  $ sed '2s/^/<!DOCTYPE scenario SYSTEM "dtd">/' plain.xml >s.xml && timeout 20 a5des list s.xml --names
  s.xml
  $ sed '2s/^/<!DOCTYPE scenario [<!ENTITY % e SYSTEM "dtd"> %e;]>/' plain.xml >s.xml && timeout 20 a5des run s.xml
  s.xml:2: error: the file declares the XML entity "e"
    entities are never expanded; write the text in place
  [2]

Past a limit the refusal is clear, also when memory is short.

  $ truncate -s 1G huge.xml && (ulimit -v 400000; a5des run huge.xml)
  huge.xml: error: the file is larger than the limit of 256 MiB
    check that this is the file you meant
  [2]
  $ { echo '<scenario>'; yes '<a/>' | head -n 4100000; } >many.xml
  $ a5des run many.xml
  many.xml:4000001: error: more than 4,000,000 elements
    that is the limit; check that this is the file you meant
  [2]
  $ (ulimit -v 250000; a5des run many.xml)
  many.xml:...: error: out of memory
    raise the limit on memory, or use a smaller file
  [2]
