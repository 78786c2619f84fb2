/* Uses the core's headers and library as a port would. */
#include "core/launch.h"

int main(void)
{
    struct rt_config config = rt_config_default();
    return rt_config_problem(&config) != NULL || rt_memory_size(&config) == 0;
}
