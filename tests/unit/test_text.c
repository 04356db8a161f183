/* The right readings of texts that the fuzzers hold only to general properties. */
#include "tests/unit/support.h"

#include "blp/print.h"
#include "blp/text/parse.h"

/* Frees the program. */
static void assert_prints(struct blp_program *program, const char *expected)
{
    struct buffer text = {0};
    assert_non_null(program);
    blp_print_program(&text, program);
    assert_string_equal(text.data, expected);
    buffer_free(&text);
    blp_program_free(program);
}

TEST(programs_print_as_they_were_written)
{
    const char *texts[] = {"threshold 0.25.\n", "\np :- 5 = 0, 3 = a.\n", "\np(X) :- X = a.\n",
                           "\n'\ufeffa'.\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_prints(blp_parse_program(texts[i], &(struct error){0}), texts[i]);
    }
}

TEST(a_network_with_a_variable_of_one_value_loads_back)
{
    const char *network = "variable a { type discrete [1] { only }; } probability (a) { table 1; }";
    const char *program = "domain a/0 = {only}.\n\na { 1 }.\n";
    struct error error;
    assert_prints(blp_parse_bif(network, &error), program);
    assert_prints(blp_parse_program(program, &error), program);
    assert_null(blp_parse_program("domain a/0 = {only}. a { 0.5 }.", &error));
    assert_contains(error.message, "sums to 0.5");
}

TEST(a_network_cannot_list_a_value_twice)
{
    struct error error;
    assert_null(blp_parse_bif("variable a { // x\rtype discrete [2] { x, x }; }", &error));
    assert_string_equal(error.message, "2:24: this value is in the domain twice");
}

TEST(signs_in_a_formula_leave_quotes_and_columns_alone)
{
    struct arena arena = {0};
    struct error error;
    const struct blp_formula *formula = blp_parse_formula("¬p('a→b')", &arena, &error);
    assert_non_null(formula);
    assert_int_equal(formula->kind, BLP_NOT);
    assert_string_equal(formula->left->atom.args[0].text, "a→b");
    assert_null(blp_parse_formula("∀X p(X)∧q(Y)", &arena, &error));
    assert_contains(error.message, "1:9: the formula is not closed");
    arena_free(&arena);
}

RUN_TESTS(CASE(programs_print_as_they_were_written),
          CASE(a_network_with_a_variable_of_one_value_loads_back),
          CASE(a_network_cannot_list_a_value_twice),
          CASE(signs_in_a_formula_leave_quotes_and_columns_alone))
