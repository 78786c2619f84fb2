The schema that the build writes takes every shipped scenario, the fixtures, and what `a5des new` writes.

  $ schema=$BUILD/share/a5des/schema/scenario.xsd
  $ a5des new new.xml >/dev/null
  $ find "$SOURCE"/scenarios "$SOURCE"/tests/formats/*/scenario.xml new.xml -name '*.xml' \
  >   -exec xmllint --noout --quiet --schema "$schema" {} + 2>&1 | sed '/ validates$/d'

An editor's pointer to it bothers neither side.

  $ sed -i 's|<scenario |&xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="scenario.xsd" |' new.xml
  $ xmllint --noout --schema "$schema" new.xml && a5des list new.xml --names
  new.xml validates
  new.xml

It refuses what the reader refuses.

  $ for slip in 's/<workload/<worklod/' 's/max-parallel/parallel/' 's/120s/1,5s/' 's/ verdict="pass"//'; do
  >   sed "$slip" new.xml >bad.xml
  >   xmllint --noout --schema "$schema" bad.xml 2>/dev/null; by_schema=$?
  >   a5des list bad.xml 2>/dev/null; echo "$by_schema $?"
  > done
  3 2
  3 2
  3 2
  3 2

The manual names every attribute of the runtime, and every property of a host.

  $ for name in $(a5des list properties --names); do grep -q "\`$name\`" "$SOURCE"/docs/platforms.md || echo "$name"; done
  $ for name in $(a5des list settings --names); do grep -q "\`$name\`" "$SOURCE"/docs/porting.md || echo "$name"; done
