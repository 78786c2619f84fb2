# The XML tree stands alone, since the workload compiler reads it and the scenario reader calls that.
add_library(a5des_xml STATIC xml.c xml_parse.c)
target_link_libraries(a5des_xml PUBLIC a5des_support PRIVATE PkgConfig::LIBXML2)
