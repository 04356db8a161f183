/* Each shortcut against the slow code that it stands in for, on seeded input. */
#include "base/number.h"
#include "base/text.h"
#include "blp/text/parse.h"
#include "detector/reasons.h"
#include "tests/unit/support.h"

static void assert_printed_as_by_printf(double value)
{
    char expected[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(expected, sizeof expected, "%.*g", digits, value);
        if (strtod(expected, NULL) == value) {
            break;
        }
    }
    struct buffer text = {0};
    number_print(&text, value);
    assert_true(strtod(text.data, NULL) == value);
    /* A small number of up to 15 places is written out, where printf would use an exponent. */
    if (number_round(value, 15) != value || fabs(value) >= 1e-4) {
        assert_string_equal(text.data, expected);
    }
    buffer_free(&text);
}

TEST(fractions_print_as_printf_prints_them)
{
    struct random random = random_seeded(2);
    for (int trial = 0; trial < 100000; trial++) {
        double value = ldexp(random_unit(&random) - 0.5, 4 - (int)random_below(&random, 45));
        assert_printed_as_by_printf(value);
        assert_printed_as_by_printf(number_round(value, 14 + trial % 9));
        assert_printed_as_by_printf((float)value);
    }
    for (int power = 0; power < 40; power++) {
        const double edges[] = {ldexp(1, -power), ldexp(3, -power), pow(10, -power)};
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            assert_printed_as_by_printf(edges[i]);
            assert_printed_as_by_printf(nextafter(edges[i], 0));
            assert_printed_as_by_printf(nextafter(edges[i], 4));
        }
    }
}

TEST(keys_sort_as_strcmp_sorts_them)
{
    enum { MOST_KEYS = 80, KEY_BYTES = 12 };
    struct random random = random_seeded(3);
    for (size_t trial = 0; trial < 2000; trial++) {
        char keys[MOST_KEYS][KEY_BYTES] = {{0}};
        const char *sorted[MOST_KEYS] = {0};
        struct datum items[MOST_KEYS] = {0};
        struct datum object = {.kind = DATUM_OBJECT, .items = items, .count = trial % MOST_KEYS};
        for (size_t i = 0; i < object.count; i++) {
            for (size_t at = random_below(&random, KEY_BYTES); at-- > 0;) {
                keys[i][at] = "aaaaab\xc3"[random_below(&random, 7)];
            }
            items[i] = (struct datum){.key = sorted[i] = keys[i]};
        }
        mem_sort(sorted, object.count, sizeof *sorted, text_compare);
        struct error error;
        bool distinct = datum_sort(&object, &error);
        bool repeated = false;
        for (size_t i = 0; i < object.count; i++) {
            assert_string_equal(items[i].key, sorted[i]);
            assert_non_null(datum_find(&object, keys[i]));
            repeated = repeated || (i > 0 && strcmp(sorted[i - 1], sorted[i]) == 0);
        }
        assert_int_equal(distinct, !repeated);
    }
}

/* Only the outermost object's fields take the shortcut. */
TEST(plain_fields_are_encoded_as_nested_ones_are)
{
    for (int length = 124; length < 131; length++) {
        struct situation flat =
            test_situation("{\"data\": {\"%0*d\": -1.5, \"a\": \"%0*d\", \"\": \"\", \"b\": [1]}}",
                           length, 0, length, 0);
        struct situation nested = situation_empty();
        struct datum inner = flat.data;
        inner.key = "inner";
        nested.data.items = &inner;
        nested.data.count = 1;
        struct buffer quick = {0};
        struct buffer careful = {0};
        situation_encode(&flat, &quick);
        situation_encode(&nested, &careful);
        assert_memory_equal(quick.data + 1, careful.data + careful.length - quick.length + 1,
                            quick.length - 1);
        buffer_free(&quick);
        buffer_free(&careful);
    }
}

static void append_clause(void *text, const struct blp_reason *reason)
{
    buffer_printf(text, "%s; ", reason->clause);
}

TEST(brief_reasons_are_scrubbed_as_text_would_be)
{
    static const struct {
        const char *name, *left;
    } cases[] = {
        {"nobody", "a(c1); a(c1) | smith(c1) = ?, port(c1) = oslo; "},
        {"smith", "a(c1); a(c1) | forgotten_7(c1) = ?, port(c1) = oslo; "},
        {"oslo", "a(c1); a(c1) | smith(c1) = ?, port(c1) = forgotten_7; "},
    };
    struct error error;
    struct blp_program *program =
        blp_parse_program("target a/1. combine a/1 log_odds. input smith/1, port/1. a(S) { 0.1 }."
                          "a(S) | smith(S), port(S) { ?, oslo : 0.3 }.",
                          &error);
    struct evaluator evaluator = evaluator_new(program);
    struct situation situation = test_situation("{\"data\": {\"port\": \"oslo\"}}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct decision decision = {.id = mem_text("c1")};
        struct erasure erasure = erasure_of(cases[i].name, 7);
        struct buffer text = {0};
        situation_encode(&situation, &decision.body);
        reasons_note(&decision.reasons, &evaluator, (size_t[]){0});
        assert_int_equal(decision_scrub(&decision, &erasure), i > 0);
        reasons_read(&decision, append_clause, &text);
        assert_string_equal(text.data, cases[i].left);
        buffer_free(&text);
        decision_free(&decision);
    }
    evaluator_free(&evaluator);
    blp_program_free(program);
}

RUN_TESTS(CASE(brief_reasons_are_scrubbed_as_text_would_be),
          CASE(plain_fields_are_encoded_as_nested_ones_are),
          CASE(fractions_print_as_printf_prints_them), CASE(keys_sort_as_strcmp_sorts_them))
