/* a5des-cc and a5des-c++, for builds that want their compiler as one word. */
#include "cc/cc.h"

int main(int argc, char **argv)
{
    (void)argc;
    return cc_command(LANGUAGE, (const char *const *)argv + 1);
}
