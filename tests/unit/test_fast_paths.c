/* Each shortcut against the slow code that it stands in for, on seeded input. */
#include "base/number.h"
#include "base/text.h"
#include "blp/text/parse.h"
#include "detector/reasons.h"
#include "formats/json/quick.h"
#include "formats/json/read.h"
#include "situation/view.h"
#include "tests/unit/support.h"

static void assert_same_text(const char *left, const char *right)
{
    assert_int_equal(left == NULL, right == NULL);
    assert_string_equal(left != NULL ? left : "", right != NULL ? right : "");
}

static void assert_same_tree(const cJSON *quick, const cJSON *careful)
{
    for (; quick != NULL && careful != NULL; quick = quick->next, careful = careful->next) {
        assert_int_equal(quick->type, careful->type);
        assert_same_text(quick->string, careful->string);
        assert_same_text(quick->valuestring, careful->valuestring);
        assert_memory_equal(&quick->valuedouble, &careful->valuedouble, sizeof(double));
        assert_same_tree(quick->child, careful->child);
    }
    assert_true(quick == NULL && careful == NULL);
}

/* Returns whether the quick reader took it. */
static bool compare_readers(const struct buffer *text)
{
    struct arena arena = {0};
    struct error error;
    const cJSON *quick = json_parse_quickly(text->data, text->length, &arena);
    if (quick != NULL) {
        const cJSON *careful = json_parse(text->data, text->length, &arena, &error);
        assert_same_tree(quick, careful);
        assert_true(!cJSON_IsObject(quick) || json_is_ascii(quick) == json_is_ascii(careful));
    }
    arena_free(&arena);
    return quick != NULL;
}

static void mutate(struct buffer *text, struct random *random)
{
    static const char bytes[] = "{}[]\",:\\-+.eE0159 \t\r\ntfnu\x01\x7f\xc3\xa9\xed\xff";
    size_t at = random_below(random, text->length);
    size_t kind = random_below(random, 3);
    if (kind == 0) {
        memmove(text->data + at, text->data + at + 1, text->length-- - at);
        return;
    }
    if (kind == 1) {
        buffer_put(text, ' ');
        memmove(text->data + at + 1, text->data + at, text->length - at - 1);
    }
    text->data[at] = bytes[random_below(random, sizeof bytes)]; /* the NUL too */
}

TEST(the_quick_reader_agrees_with_cjson)
{
    static const char *const texts[] = {
        "{\"op\":\"score\",\"tag\":7,\"data\":{\"a\":-0,\"b\":12.50,\"c\":\"Zoë €😀\",\"d\":null}}",
        " { \"a\" : [ 1e3 , -2.5E-3 , true , false , [ ] , { } ] , \"a\" : \"\" } \r",
        "[0.30000000000000004,9007199254740993,123456789012345678901234567890,1e999,4.9e-324]",
        "[1000000000000000000000000000000000000000000000000000000000000.5]",
        "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[ 1 , 2 ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]",
    };
    struct random random = random_seeded(1);
    struct buffer text = {0};
    size_t taken = 0;
    for (size_t trial = 0; trial < 200000; trial++) {
        buffer_truncate(&text, 0);
        buffer_puts(&text, texts[trial % COUNT_OF(texts)]);
        assert_true(trial >= COUNT_OF(texts) || compare_readers(&text));
        for (size_t changes = 1 + random_below(&random, 3); changes > 0; changes--) {
            mutate(&text, &random);
        }
        taken += compare_readers(&text);
    }
    assert_true(taken > 10000);
    buffer_truncate(&text, 0);
    buffer_printf(&text, "[%s]", texts[4]);
    assert_false(compare_readers(&text));
    buffer_free(&text);
}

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

/* From so few words that ids and names often meet. */
static void put_object(struct buffer *out, struct random *random, int depth)
{
    static const char *const KEYS[] = {"id", "a", "a.b", "b", "times_seen", "own times_seen"};
    static const char *const VALUES[] = {"1", "`1`", "`x`", "`this`", "true"};
    const char *comma = "";
    buffer_put(out, '{');
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        size_t kind = random_below(random, depth < 2 && i > 0 ? 6 : 3);
        if (kind == 0) {
            continue;
        }
        buffer_printf(out, "%s`%s`: %s", comma, KEYS[i], kind == 5 ? "[" : "");
        comma = ", ";
        if (kind < 4) {
            buffer_puts(out, VALUES[random_below(random, COUNT_OF(VALUES))]);
            continue;
        }
        put_object(out, random, depth + 1 + (int)random_below(random, 2));
        if (kind == 5) {
            buffer_puts(out, ", ");
            put_object(out, random, 2);
            buffer_put(out, ']');
        }
    }
    buffer_put(out, '}');
}

TEST(the_view_of_a_simple_situation_never_fails)
{
    static const char *const FACTS[] = {"`a(this, x)`", "`a(x, 1)`, `b(this, 1)`",
                                        "`a(this, x) = false`", "`b(x) = 2`", ""};
    struct random random = random_seeded(1);
    int nested = 0;
    int failed = 0;
    for (int i = 0; i < 3000; i++) {
        struct buffer data = {0};
        put_object(&data, &random, 0);
        struct situation situation =
            test_situation("{`id`: `x`, `data`: %s, `facts`: [%s]}", data.data,
                           FACTS[random_below(&random, COUNT_OF(FACTS))]);
        struct view view;
        bool built = view_build(&view, &situation, &(struct error){0});
        assert_true(built || !situation_is_simple(&situation));
        nested += situation_is_simple(&situation) && view.entities.count > 1;
        failed += !built;
        view_free(&view);
        buffer_free(&data);
    }
    assert_in_range(nested, 20, 3000);
    assert_in_range(failed, 20, 3000);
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

RUN_TESTS(CASE(the_view_of_a_simple_situation_never_fails),
          CASE(brief_reasons_are_scrubbed_as_text_would_be),
          CASE(plain_fields_are_encoded_as_nested_ones_are),
          CASE(the_quick_reader_agrees_with_cjson), CASE(fractions_print_as_printf_prints_them),
          CASE(keys_sort_as_strcmp_sorts_them))
