/* `a5des cc` alone, as a compiler launcher for the guests of our own build (tools/cmake).
 * It depends on little, so that work on the rest of the command rebuilds no guest. */
#include "cc/driver.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc < 3) {
        (void)fputs("usage: guest-launcher PREFIX REPLACED-COMPILER ARGUMENT...\n", stderr);
        return 2;
    }
    return cc_run(argv[1], CC_C, (const char *const *)argv + 3);
}
