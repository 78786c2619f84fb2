/* Holds the regions' arithmetic to a count of their bytes, on seeded views. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "host/mix.h"
#include "host/oracle/region.h"

enum { SPACE = 512, AXES = 3, TRIALS = 20000 };

static uint64_t seed;

static uint64_t below(uint64_t bound)
{
    return mix(seed++) % bound;
}

static void make_view(struct region *region, bool bytes[SPACE])
{
    static const uint64_t strides[] = {0, 1, 2, 3, 4, 8, 12, 16, 32};
    uint64_t first = below(48);
    uint64_t length = UINT64_C(1) << below(3);
    region_init(region, first, length);
    for (uint64_t i = 0; i < SPACE; i++)
        bytes[i] = i >= first && i < first + length;
    for (uint64_t axis = below(AXES + 1); axis > 0; axis--) {
        uint64_t stride = strides[below(sizeof strides / sizeof strides[0])];
        uint64_t count = 1 + below(4);
        region_repeat(region, stride, count);
        for (uint64_t i = SPACE; i-- > 0;) {
            for (uint64_t copy = 1; bytes[i] && copy < count; copy++)
                bytes[i + copy * stride] = true;
        }
    }
}

static void answers_agree_with_the_bytes(void **state)
{
    (void)state;
    unsigned overlapping = 0;
    unsigned covered = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct region one;
        struct region other;
        bool ones[SPACE];
        bool others[SPACE];
        make_view(&one, ones);
        make_view(&other, others);
        bool overlaps = false;
        bool covers = true;
        for (size_t i = 0; i < SPACE; i++) {
            overlaps |= ones[i] && others[i];
            covers &= ones[i] || !others[i];
        }
        assert_int_equal(region_overlaps(&one, &other), overlaps);
        assert_true(covers || !region_covers(&one, &other));
        assert_true(region_covers(&one, &one));
        overlapping += overlaps;
        covered += region_covers(&one, &other);
    }
    assert_in_range(overlapping, TRIALS / 10, TRIALS * 9 / 10);
    assert_true(covered > TRIALS / 100);
}

static struct region tile(uint64_t row, uint64_t column, uint64_t side)
{
    enum { ELEMENT = 4, WIDTH = 1 << 20 };
    struct region region;
    region_init(&region, (row * WIDTH + column) * ELEMENT, ELEMENT);
    region_repeat(&region, ELEMENT, side);
    region_repeat(&region, (uint64_t)WIDTH * ELEMENT, side);
    return region;
}

static void tiles_of_a_huge_matrix_are_exact(void **state)
{
    (void)state;
    struct region big = tile(0, 0, 100000);
    struct region beside = tile(0, 100000, 100000);
    struct region corner = tile(99999, 99999, 100000);
    struct region inside = tile(5000, 7000, 64);
    assert_false(region_overlaps(&big, &beside));
    assert_true(region_overlaps(&big, &corner));
    assert_false(region_covers(&big, &corner));
    assert_true(region_covers(&big, &inside));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_agree_with_the_bytes),
        cmocka_unit_test(tiles_of_a_huge_matrix_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
