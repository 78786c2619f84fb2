/* Prints the XSD of scenarios from the reader's own table. */
#include "input/scenario/grammar.h"

#include <stdio.h>

static const char HEAD[] =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
    "<!-- a5des scenarios, format version 1. Written from the reader's table. Values are\n"
    "     checked loosely, since any of them may hold a ${parameter}. -->\n"
    "<xs:schema xmlns:xs=\"http://www.w3.org/2001/XMLSchema\">\n"
    "  <xs:include schemaLocation=\"workload.xsd\"/>\n"
    "  <xs:element name=\"scenario\" type=\"scenario-element\"/>\n"
    "  <xs:simpleType name=\"scenario-number\">\n"
    "    <xs:restriction base=\"xs:token\">\n"
    "      <xs:pattern value=\"\\p{Z}*[+\\-.0-9][^,]*|.*$\\{.*\"/>\n"
    "    </xs:restriction>\n"
    "  </xs:simpleType>\n";

static void print_meaning(const char *indent, const char *meaning)
{
    g_autoptr(GString) text = g_string_new("");
    xml_append_escaped(text, meaning);
    printf("%s<xs:annotation><xs:documentation>%s</xs:documentation></xs:annotation>\n", indent,
           text->str);
}

/* An editor offers the keywords. Other letter cases and parameters pass as tokens. */
static void print_keywords(const char *const *keywords)
{
    puts("      <xs:simpleType><xs:union memberTypes=\"xs:token\"><xs:simpleType>"
         "<xs:restriction base=\"xs:token\">");
    for (; *keywords; keywords++)
        printf("        <xs:enumeration value=\"%s\"/>\n", *keywords);
    puts("      </xs:restriction></xs:simpleType></xs:union></xs:simpleType>");
}

static void print_attribute(const struct grammar_attribute *attribute)
{
    printf("    <xs:attribute name=\"%s\"", attribute->name);
    if (!attribute->keywords)
        printf(" type=\"%s\"", attribute->numeric ? "scenario-number" : "xs:string");
    printf("%s>\n", attribute->required ? " use=\"required\"" : "");
    print_meaning("      ", attribute->meaning);
    if (attribute->keywords)
        print_keywords(attribute->keywords);
    puts("    </xs:attribute>");
}

static void print_element(const struct grammar_element *element)
{
    printf("\n  <xs:complexType name=\"%s-element\"%s>\n", element->name,
           element->has_text ? " mixed=\"true\"" : "");
    print_meaning("    ", element->meaning);
    if (element->holds_workload) {
        puts("    <xs:group ref=\"workload-body\" minOccurs=\"0\"/>");
    } else if (element->children) {
        puts("    <xs:choice minOccurs=\"0\" maxOccurs=\"unbounded\">");
        for (const char *const *child = element->children; *child; child++)
            printf("      <xs:element name=\"%s\" type=\"%s-element\"/>\n", *child, *child);
        puts("    </xs:choice>");
    }
    g_autoptr(GArray) attributes = grammar_attributes(element);
    for (guint i = 0; i < attributes->len; i++)
        print_attribute(&g_array_index(attributes, struct grammar_attribute, i));
    puts("  </xs:complexType>");
}

int main(void)
{
    fputs(HEAD, stdout);
    for (const struct grammar_element *element = scenario_grammar; element->name; element++)
        print_element(element);
    puts("</xs:schema>");
    return 0;
}
