#include <inttypes.h>

#include "tests/unit/support.h"

#include "base/archive.h"
#include "base/encoding.h"
#include "base/number.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/offline/metrics.h"

static double any_finite_double(struct random *random)
{
    double value = NAN;
    while (!isfinite(value)) {
        uint64_t bits = random_next(random);
        memcpy(&value, &bits, sizeof value);
    }
    return value;
}

TEST(numbers_print_and_scan_as_strtod_reads_them)
{
    struct random random = random_seeded(1);
    struct buffer text = {0};
    for (int i = 0; i < 30000; i++) {
        double value = i % 3 == 0 ? any_finite_double(&random)
                                  : number_round((random_unit(&random) - 0.5) * 1e4, i % 17);
        double scanned = 0;
        buffer_truncate(&text, 0);
        number_print(&text, value);
        assert_true(strtod(text.data, NULL) == value);
        assert_true(number_parse(text.data, &scanned) && scanned == value);
    }
    buffer_free(&text);
}

/* About one in 2,000 lands on a tie between two doubles when it is first rounded. */
TEST(long_decimals_read_as_the_library_reads_them)
{
    struct random random = random_seeded(4);
    for (int i = 0; i < 200000; i++) {
        char digits[32];
        char text[40];
        int length = snprintf(digits, sizeof digits, "%" PRIu64,
                              random_below(&random, UINT64_C(1) << (50 + i % 14)));
        int point = (int)random_below(&random, (uint64_t)length);
        snprintf(text, sizeof text, "%s%.*s.%s", i % 3 ? "" : "-", point, digits, digits + point);
        double value = 0;
        assert_true(number_parse(text, &value) && value == strtod(text, NULL));
    }
}

TEST(only_decimals_are_numbers)
{
    double value = 0;
    const char *others[] = {"", "-", ".", "0x10", "inf", "nan", "1e", "1 ", "1,5", "--1"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_false(number_parse(others[i], &value));
    }
}

TEST(a_cut_is_short_and_between)
{
    assert_true(number_between(0, 1) == 0.5);
    assert_true(number_between(1180, 1230) == 1200);
    struct random random = random_seeded(2);
    for (int i = 0; i < 10000; i++) {
        double low = any_finite_double(&random) / 2;
        double high = i % 2 ? nextafter(low, INFINITY) : low + fabs(low) * random_unit(&random) + 1;
        double cut = low < high ? number_between(low, high) : low;
        assert_true(cut >= low && (cut < high || low == high));
    }
}

TEST(the_index_agrees_with_an_array)
{
    enum { ITEMS = 300 };
    bool present[ITEMS] = {0};
    struct index index = {0};
    struct random random = random_seeded(3);
    for (int step = 0; step < 20000; step++) {
        uint32_t item = (uint32_t)random_below(&random, ITEMS);
        uint32_t hash = item % 37 - 5; /* collisions, some around the end of the table */
        struct index_cursor cursor = index_find(&index, hash);
        bool found = false;
        for (uint32_t at; index_next(&cursor, &at);) {
            found = found || at == item;
        }
        assert_int_equal(found, present[item]);
        (found ? index_remove : index_add)(&index, hash, item);
        present[item] = !found;
    }
    index_free(&index);
}

TEST(malformed_utf8_is_found)
{
    const char *good = "a\xc3\xa5\xe2\x82\xac\xf0\x9f\x9a\xa2";
    assert_int_equal(text_valid_bytes(good, strlen(good)), strlen(good));
    const char *bad[] = {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                         "\x80",     "\xe2\x82",     "\xff"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(text_valid_bytes(bad[i], strlen(bad[i])), 0);
    }
}

TEST(text_is_converted_wherever_a_chunk_ends)
{
    static const struct {
        const char *encoding, *bytes, *text;
        bool is_valid;
    } files[] = {{NULL, "K\xc3\xb6ln, 5 \xe2\x82\xac", "Köln, 5 €", true},
                 {NULL, "5 \xe2\x82\xac, K\xf6ln, 5", "5 €, K", false},
                 {NULL, "K\xc3\xb6ln \xe2\x82", "Köln ", false},
                 {"windows-1250", "\xef\xbb\xbfK\xc3\xb6ln", "Köln", true},
                 {"windows-1250", "\xa3\xf3\x64\x9f, Plze\xf2", "Łódź, Plzeň", true},
                 {"windows-1250", "Plze\xf2\x81 and more", "Plzeň", false},
                 {"KOI8-R", "\xef\xc4\xc5\xd3\xd3\xc1", "Одесса", true},
                 {"Shift_JIS", "\x93\x8c\x8b\x9e, \x90\x5f\x8c\xcb", "東京, 神戸", true},
                 {"windows-1258", "Da Nang", "Da Nang", true}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (size_t cut = 1, length = strlen(files[i].bytes); cut < length; cut++) {
            struct decoder decoder = {.encoding = files[i].encoding};
            struct buffer text = {0};
            decoder_feed(&decoder, files[i].bytes, cut, &text);
            decoder_feed(&decoder, files[i].bytes + cut, length - cut, &text);
            decoder_feed(&decoder, "", 0, &text);
            assert_string_equal(text.data, files[i].text);
            assert_int_equal(decoder.fault[0] == '\0', files[i].is_valid);
            decoder_free(&decoder);
            buffer_free(&text);
        }
    }
}

/* On both sides of the change from insertion to radix sorting. */
static const size_t SORTED_COUNTS[] = {0, 1, 2, 39, 40, 41, 257, 5000};

static int compare_wholes(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* The lower halves count down, so a stable sort is qsort with their order reversed. */
TEST(the_radix_sort_is_stable_and_agrees_with_qsort)
{
    const uint32_t masks[] = {UINT32_MAX, 0, 0x3, 0xff00, 0x10100, 0xc0000001};
    struct random random = random_seeded(5);
    for (size_t trial = 0; trial < COUNT_OF(SORTED_COUNTS) * COUNT_OF(masks); trial++) {
        size_t count = SORTED_COUNTS[trial / COUNT_OF(masks)];
        uint64_t *items = mem_alloc(count, sizeof *items);
        uint64_t *expected = mem_alloc(count, sizeof *expected);
        for (size_t i = 0; i < count; i++) {
            expected[i] = (random_next(&random) & masks[trial % COUNT_OF(masks)]) << 32 | i;
            items[i] = expected[i] ^ UINT32_MAX;
        }
        sort_by_upper_half(items, count);
        qsort(expected, count, sizeof *expected, compare_wholes);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(items[i] ^ UINT32_MAX, expected[i]);
        }
        free(items);
        free(expected);
    }
}

static int compare_doubles(const void *left, const void *right)
{
    double first = *(const double *)left;
    double second = *(const double *)right;
    return first != second ? (first > second) - (first < second)
                           : (signbit(second) != 0) - (signbit(first) != 0);
}

TEST(doubles_sort_as_qsort_sorts_them)
{
    const double edges[] = {0.0, -0.0, INFINITY, -INFINITY, 0x1p-1074, -0x1p-1074, 1, -1};
    struct random random = random_seeded(6);
    for (size_t trial = 0; trial < COUNT_OF(SORTED_COUNTS); trial++) {
        size_t count = SORTED_COUNTS[trial];
        double *values = mem_alloc(count, sizeof *values);
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = random_next(&random);
            memcpy(&values[i], &bits, sizeof bits);
            values[i] = i % 5 == 0 ? 1e9 + random_unit(&random) : values[i];
            values[i] = isnan(values[i]) || i % 3 == 0 ? edges[bits % COUNT_OF(edges)] : values[i];
        }
        double *expected = mem_copy(values, count, sizeof *values);
        sort_doubles(values, count);
        qsort(expected, count, sizeof *expected, compare_doubles);
        assert_memory_equal(values, expected, count * sizeof *values);
        free(values);
        free(expected);
    }
}

TEST(a_truncated_situation_never_decodes)
{
    struct situation situation = test_situation(
        "{`time`: 5, `data`: {`a`: [1, {`b`: `c`}], `d`: true}, `facts`: [`p(a, 1)`]}");
    struct buffer bytes = {0};
    struct buffer again = {0};
    struct arena arena = {0};
    situation_encode(&situation, &bytes);
    for (size_t length = 0; length <= bytes.length; length++) {
        assert_int_equal(situation_decode(bytes.data, length, &arena, &situation),
                         length == bytes.length);
    }
    situation_encode(&situation, &again);
    assert_int_equal(again.length, bytes.length);
    assert_memory_equal(again.data, bytes.data, bytes.length);
    buffer_free(&bytes);
    buffer_free(&again);
    arena_free(&arena);
}

TEST(times_are_read_in_utc)
{
    double seconds = 0;
    assert_true(timestamp_parse("2001-09-09T01:46:40Z", &seconds) && seconds == 1e9);
    assert_true(timestamp_parse("2001-09-09 03:16:40.5+01:30", &seconds) && seconds == 1e9 + 0.5);
    assert_true(timestamp_parse("1970-01-02", &seconds) && seconds == 86400);
    assert_true(timestamp_parse("20010909T014640Z", &seconds) && seconds == 1e9);
    assert_true(timestamp_parse("20010908T224640,25-0300", &seconds) && seconds == 1e9 + 0.25);
    assert_true(timestamp_parse("1970-01-01T08:15.5", &seconds) && seconds == 29730);
    assert_true(timestamp_parse("19700101T0815.5+01", &seconds) && seconds == 26130);
    assert_true(timestamp_parse("1972-06-30T23:59:60Z", &seconds) && seconds == 78796800);
    assert_false(timestamp_parse("2026-0301", &seconds));
    assert_false(timestamp_parse("2026-03-01 08.15", &seconds));
    assert_false(timestamp_parse("2026-03-01T08:15+24:00", &seconds));
    assert_false(timestamp_parse("2026-02-30", &seconds));
    assert_false(timestamp_parse("2026-00-10", &seconds));
    assert_false(timestamp_parse("2026-01-01T25:00", &seconds));
}

TEST(metrics_agree_with_counting_every_pair)
{
    enum { COUNT = 200 };
    struct outcome outcomes[COUNT];
    struct random random = random_seeded(4);
    for (size_t i = 0; i < COUNT; i++) {
        double score = (double)(1 + random_below(&random, 9)) / 10;
        outcomes[i] = (struct outcome){score, random_unit(&random) < score};
    }
    double pairs = 0;
    double wins = 0;
    double precision = 0;
    double positives = 0;
    double loss = 0;
    for (const struct outcome *one = outcomes; one < outcomes + COUNT; one++) {
        double above[2] = {0};
        for (const struct outcome *other = outcomes; other < outcomes + COUNT; other++) {
            double is_pair = one->anomaly && !other->anomaly;
            pairs += is_pair;
            wins += is_pair * ((one->score > other->score) + (one->score == other->score) / 2.0);
            above[other->anomaly] += other->score >= one->score;
        }
        positives += one->anomaly;
        precision += one->anomaly * above[1] / (above[0] + above[1]);
        loss -= log(one->anomaly ? one->score : 1 - one->score) / COUNT;
    }
    struct metrics metrics = metrics_measure(outcomes, COUNT);
    assert_near(metrics.auc, wins / pairs, 1e-12);
    assert_near(metrics.average_precision, precision / positives, 1e-12);
    assert_near(metrics.log_loss, loss, 1e-12);
}

RUN_TESTS(CASE(numbers_print_and_scan_as_strtod_reads_them),
          CASE(long_decimals_read_as_the_library_reads_them), CASE(only_decimals_are_numbers),
          CASE(a_cut_is_short_and_between), CASE(the_index_agrees_with_an_array),
          CASE(malformed_utf8_is_found), CASE(text_is_converted_wherever_a_chunk_ends),
          CASE(the_radix_sort_is_stable_and_agrees_with_qsort),
          CASE(doubles_sort_as_qsort_sorts_them), CASE(a_truncated_situation_never_decodes),
          CASE(times_are_read_in_utc), CASE(metrics_agree_with_counting_every_pair))
