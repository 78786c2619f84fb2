<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config><prop id="network/model" value="CM02"/></config>
  <zone id="world" routing="Full">
    <cluster id="east" prefix="e" suffix=".lan" radical="0-3,7" speed="1Gf" core="2" bw="125MBps" lat="50us"
             bb_bw="2GBps" bb_lat="5E-4s"><prop id="wattage_off" value="10"/></cluster>
    <cluster id="west" prefix="w" suffix=".lan" radical="1-4" speed="90Mf,0f" bw="1Gbps" lat="0"
             topology="TORUS" topo_parameters="2,2"/>
  </zone>
</platform>
