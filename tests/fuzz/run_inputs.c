/* Stands in for libFuzzer's main: gives each named file to the target. */
#include "fuzz.h"
#include "support/files.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct problem problem;
        size_t size;
        g_autofree char *bytes = file_read(argv[i], INT32_MAX, &size, &problem);
        if (!bytes)
            return problem_report(&problem);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
    }
    return argc > 1 ? 0 : EXIT_BAD_INPUT;
}
