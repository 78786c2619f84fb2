/* The model has root, and one user without privileges, who runs every guest. */
#include "guest/libc/system/system.h"

#include <grp.h>
#include <pwd.h>

#define ANY_ID ((uid_t)-1)

struct account {
    uid_t id; /* of its group too, which has the same name */
    const char *name, *home;
};

static const struct account accounts[] = {{USER_ID, "user", "/tmp"}, {0, "root", "/root"}};

/* By name, or without one by number. NULL if there is none. */
static const struct account *find_account(const char *name, uid_t id)
{
    if (name)
        observe_string(name);
    for (size_t i = 0; i < G_N_ELEMENTS(accounts); i++)
        if (name ? strcmp(name, accounts[i].name) == 0 : id == accounts[i].id)
            return &accounts[i];
    return NULL;
}

static char *constant(const char *text)
{
    return (char *)libc_constant(text);
}

/* The texts of an entry are constants, so the caller's buffer goes unused. */
static int fill_user(const struct account *account, struct passwd *entry, struct passwd **result)
{
    if (account) {
        struct passwd user = {
            constant(account->name), constant("x"),      account->id, account->id, constant(""),
            constant(account->home), constant("/bin/sh")};
        OBSERVED_STORE(entry, user);
    }
    OBSERVED_STORE(result, account ? entry : NULL);
    return 0;
}

static int fill_group(const struct account *account, struct group *entry, struct group **result)
{
    if (account) {
        struct group group = {constant(account->name), constant("x"), account->id,
                              (char **)&libc_constants()->no_strings};
        OBSERVED_STORE(entry, group);
    }
    OBSERVED_STORE(result, account ? entry : NULL);
    return 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `entry_type` is a type.
#define LOOK_UP(function, key_type, name, id, entry_type, fill)                                    \
    static int sim_##function##_r(key_type key, entry_type *entry, const char *buffer,             \
                                  size_t size, entry_type **result)                                \
    {                                                                                              \
        (void)buffer, (void)size;                                                                  \
        return fill(find_account(name, id), entry, result);                                        \
    }                                                                                              \
    static entry_type *sim_##function(key_type key)                                                \
    {                                                                                              \
        entry_type *entry = heap_allocate(sizeof *entry, HEAP_ALIGNMENT, BLOCK_INTERNAL, true);    \
        fill(find_account(name, id), entry, &entry);                                               \
        return entry;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

LOOK_UP(getpwuid, uid_t, NULL, key, struct passwd, fill_user)
LOOK_UP(getpwnam, const char *, key, 0, struct passwd, fill_user)
LOOK_UP(getgrgid, gid_t, NULL, key, struct group, fill_group)
LOOK_UP(getgrnam, const char *, key, 0, struct group, fill_group)

static uid_t user_id(void)
{
    return USER_ID;
}

static int three_ids(uid_t *real, uid_t *effective, uid_t *saved)
{
    OBSERVED_STORE(real, USER_ID);
    OBSERVED_STORE(effective, USER_ID);
    OBSERVED_STORE(saved, USER_ID);
    return 0;
}

static int set_id(uid_t id)
{
    return id == USER_ID ? 0 : fail_with(id == ANY_ID ? EINVAL : EPERM);
}

static int set_two_ids(uid_t real, uid_t effective)
{
    return (real != ANY_ID && set_id(real)) || (effective != ANY_ID && set_id(effective)) ? -1 : 0;
}

static int set_three_ids(uid_t real, uid_t effective, uid_t saved)
{
    return set_two_ids(real, effective) || set_two_ids(saved, ANY_ID) ? -1 : 0;
}

static int sim_getgroups(int size, gid_t *groups)
{
    if (size < 0)
        return fail_with(EINVAL);
    if (size > 0)
        OBSERVED_STORE(groups, USER_ID);
    return 1;
}

static int needs_privilege(void)
{
    return fail_with(EPERM);
}

/* As for any process that was not started from a terminal. */
static char *sim_getlogin(void)
{
    fail_with(ENXIO);
    return NULL;
}

static int sim_getlogin_r(void)
{
    return ENXIO;
}

const struct import user_imports[] = {
    IMPORT_AS("getuid geteuid getgid getegid", user_id, GATE_VALUE),
    IMPORT_AS("getresuid getresgid", three_ids, GATE_VALUE),
    IMPORT_AS("setuid seteuid setgid setegid", set_id, GATE_VALUE),
    IMPORT_AS("setreuid setregid", set_two_ids, GATE_VALUE),
    IMPORT_AS("setresuid setresgid", set_three_ids, GATE_VALUE),
    IMPORT(getgroups),
    IMPORT_AS("setgroups sethostname", needs_privilege, GATE_VALUE),
    IMPORT(getpwuid),
    IMPORT(getpwuid_r),
    IMPORT(getpwnam),
    IMPORT(getpwnam_r),
    IMPORT(getgrgid),
    IMPORT(getgrgid_r),
    IMPORT(getgrnam),
    IMPORT(getgrnam_r),
    IMPORT(getlogin),
    IMPORT(getlogin_r),
    {0},
};
