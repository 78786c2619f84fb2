#include "support/own_crash.h"

#include "support/options/command.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return; /* there is nowhere else to say it */
}

void own_crash_report(const char *what)
{
    say("a5des: internal error: ");
    say(what);
    say("\n  this is a bug in a5des, not in the guest; please report it with the command and the "
        "output of `a5des --version`\n");
    _exit(STATUS_BUG);
}

static void on_fatal_signal(int number)
{
    own_crash_report(sigdescr_np(number));
}

/* GLib ends the process through here when memory runs out, for a block or for the stack of a
 * thread that loads fonts. That is no bug of ours. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    (void)domain, (void)level, (void)data;
    if (!strstr(message, "failed to allocate") && !strstr(message, "Error creating thread"))
        own_crash_report(message);
    say("a5des: error: out of memory\n  raise the limit on memory, or make the run smaller\n");
    _exit(STATUS_BAD_INPUT);
}

void own_crash_install(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);

    const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaction(fatal[i], &action, NULL);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_glib_error, NULL);
}
