/* Programs, in our language and in BIF. What parses must print and parse back to the same text and
 * the same answers, and each answer must be a distribution or a refusal. */
#include "blp/infer/query.h"
#include "blp/print.h"
#include "blp/text/parse.h"
#include "blp/text/rewrite.h"
#include "tests/fuzz/support.h"

enum { MOST_QUERIES = 4, MOST_STEPS = 2000, MOST_CELLS = 5000 };

static void require_distribution(const struct blp_answer *answer, const char *program)
{
    double sum = 0;
    REQUIRE(answer->posterior.count == answer->values.count, program);
    for (size_t i = 0; i < answer->posterior.count; i++) {
        REQUIRE(answer->posterior.items[i] >= 0 && answer->posterior.items[i] <= 1, program);
        sum += answer->posterior.items[i];
    }
    REQUIRE(fabs(sum - 1) < 1e-9, program);
}

/* Asks about the clause's head, with the constant `a` for each variable. */
static bool ask_head(const struct blp_program *program, size_t clause, struct blp_answer *answer)
{
    const struct blp_atom *head = &program->clauses.items[clause].head;
    struct blp_term args[BLP_MAX_ARITY];
    for (size_t i = 0; i < head->arity; i++) {
        args[i] = head->args[i].kind == BLP_VARIABLE ? blp_symbol("a") : head->args[i];
    }
    struct blp_query query = {.program = program,
                              .atom = {head->name, args, head->arity},
                              .limits = {MOST_STEPS, MOST_CELLS},
                              .hide_atom = clause % 2 == 1,
                              .wants_reasons = true,
                              .wants_graphviz = true};
    struct error error = {0};
    bool answered = blp_ask(&query, answer, &error);
    if (!answered) {
        require_message(&error);
    }
    return answered;
}

static void compare_answers(const struct blp_program *program, const struct blp_program *copy,
                            size_t clause, const char *text)
{
    struct blp_answer first;
    struct blp_answer second;
    bool first_answered = ask_head(program, clause, &first);
    bool second_answered = ask_head(copy, clause, &second);
    if (first_answered) {
        require_distribution(&first, text);
    }
    for (size_t i = 0; first_answered && second_answered && i < first.posterior.count; i++) {
        REQUIRE(fabs(first.posterior.items[i] - second.posterior.items[i]) < 1e-4, text);
    }
    blp_answer_free(&first);
    blp_answer_free(&second);
}

static struct blp_term same_constant(void *context, struct blp_term constant, bool is_argument)
{
    (void)context;
    return is_argument ? constant : (struct blp_term){0};
}

static void check_program(const struct blp_program *program)
{
    struct buffer printed = {0};
    struct buffer again = {0};
    struct error error = {0};
    blp_print_program(&printed, program);
    const char *text = buffer_text(&printed);
    struct blp_program *copy = blp_parse_program(text, &error);
    REQUIRE(copy != NULL, error.message);
    blp_print_program(&again, copy);
    require_same_text(text, buffer_text(&again));
    REQUIRE(copy->threshold == program->threshold, text);

    buffer_truncate(&again, 0);
    blp_rewrite(text, same_constant, NULL, &again);
    require_same_text(text, buffer_text(&again));

    for (size_t i = 0; i < program->clauses.count && i < MOST_QUERIES; i++) {
        compare_answers(program, copy, program->clauses.count - 1 - i, text);
    }
    blp_program_free(copy);
    buffer_free(&printed);
    buffer_free(&again);
}

static void check_parser(struct blp_program *(*parse)(const char *, struct error *),
                         const char *text)
{
    struct error error = {0};
    struct blp_program *program = parse(text, &error);
    if (program != NULL) {
        check_program(program);
    } else {
        require_place(&error, text);
    }
    blp_program_free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = fuzz_text(bytes, length);
    check_parser(blp_parse_program, text);
    check_parser(blp_parse_bif, text);
    free(text);
    return 0;
}
