#include "session/budget.h"

#include "support/clock.h"

static int64_t began_ns, allowed_ns;

static bool is_spent(void)
{
    return coarse_now_ns() - began_ns >= allowed_ns;
}

void budget_start(int64_t budget_ns)
{
    began_ns = coarse_now_ns();
    allowed_ns = budget_ns;
    engine_stop_when(budget_ns ? is_spent : NULL);
}
