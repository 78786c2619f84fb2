/* A damaged guest file is refused or accepted, and never crashes the reader. */
#include "guest/guest.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

/* The headers, symbols and relocations lie at the file's start, and the section table at its end.
 */
enum { TRIALS = 600, HEAD_BYTES = 16384, TAIL_BYTES = 2560, DAMAGED_BYTES = 40 };

static const struct guest *open_copy(const char *bytes, size_t size)
{
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("guest-XXXXXX.so", &path, NULL);
    assert_int_equal(write(file, bytes, size), size);
    close(file);
    char *cause = NULL;
    const char *remedy = NULL;
    const struct guest *guest = guest_open(path, &cause, &remedy);
    g_unlink(path);
    assert_true(guest || (cause && *cause && remedy));
    free(cause);
    return guest;
}

static void damage_is_borne(void **state)
{
    (void)state;
    g_autofree char *whole = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(GUEST_FILE, &whole, &size, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int refused = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autofree char *bytes = g_memdup2(whole, size);
        for (int i = 0; i <= trial % DAMAGED_BYTES; i++) {
            size_t head = (size_t)g_rand_int_range(random, 0, i % 3 ? HEAD_BYTES : 768);
            size_t tail = size - 1 - (size_t)g_rand_int_range(random, 0, TAIL_BYTES);
            bytes[g_rand_boolean(random) ? head : tail] = (char)g_rand_int(random);
        }
        refused += open_copy(bytes, size) == NULL;
    }
    assert_in_range(refused, TRIALS / 4, TRIALS - 1);
    for (size_t kept = 0; kept < size; kept += size / 50)
        assert_null(open_copy(whole, kept));
}

static void the_hash_covers_what_is_loaded(void **state)
{
    (void)state;
    g_autofree char *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(GUEST_FILE, &bytes, &size, NULL));
    const char *original = guest_hash(open_copy(bytes, size));

    char *debug_text = memmem(bytes, size, "GNU C11", 7);
    assert_non_null(debug_text);
    *debug_text = 'g';
    assert_string_equal(guest_hash(open_copy(bytes, size)), original);

    char *constant = memmem(bytes, size, "some text", 9);
    assert_non_null(constant);
    *constant = 'S';
    assert_string_not_equal(guest_hash(open_copy(bytes, size)), original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_is_borne),
                                       cmocka_unit_test(the_hash_covers_what_is_loaded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
