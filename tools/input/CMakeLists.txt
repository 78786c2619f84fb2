# The XML tree stands alone, since the workload compiler reads it and the scenario reader calls that.
add_library(a5des_xml STATIC xml.c xml_parse.c)
target_link_libraries(a5des_xml PUBLIC a5des_support PRIVATE PkgConfig::LIBXML2)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/xml[^/]*$")
add_library(a5des_input STATIC ${sources})
target_link_libraries(a5des_input PUBLIC a5des_xml a5des_engine PRIVATE a5des_cc a5des_search a5des_workload)
