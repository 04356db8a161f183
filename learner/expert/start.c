#include "learner/expert/start.h"

#include "blp/print.h"
#include "blp/text/parse.h"
#include "features/feature.h"
#include "features/measure.h"
#include "learner/settings/log_odds.h"
#include "learner/window/dictionary.h"

enum { MOST_OPEN_COLUMNS = 5, MOST_OPEN_CELLS = 50000 };

static bool is_for_target(const struct blp_program *program, const struct blp_clause *clause)
{
    return clause->head.arity == program->target_arity &&
           blp_term_equal(clause->head.name, program->target);
}

/* What one column of a table tells apart. */
struct column_use {
    size_t symbols, numbers;
    bool skipped; /* some row has _ here and a pattern further on */
    bool unwieldy;
};

static struct column_use survey_column(const struct blp_table *table, size_t column)
{
    struct column_use use = {0};
    for (size_t row = 0; row < table->rows; row++) {
        const struct blp_pattern *patterns = &table->patterns[row * table->columns];
        const struct blp_pattern *own = &patterns[column];
        bool symbol = own->kind == BLP_MATCH_VALUE && own->value.kind == BLP_SYMBOL;
        use.symbols += symbol;
        use.numbers += own->kind == BLP_MATCH_RANGE ||
                       (own->kind == BLP_MATCH_VALUE && own->value.kind == BLP_NUMBER);
        use.unwieldy = use.unwieldy || (symbol && strlen(own->value.text) > CATEGORY_MAX_BYTES);
        for (size_t later = column + 1; own->kind == BLP_MATCH_ANY && later < table->columns;
             later++) {
            use.skipped = use.skipped || patterns[later].kind != BLP_MATCH_ANY;
        }
    }
    return use;
}

/* The learner's trees test a column as numbers or as categories, and a category that they do not
 * list goes no further down. One that nothing lists gets the base rate, which must be free to move.
 */
static bool fits_a_tree(const struct blp_clause *clause, bool base_is_fixed)
{
    const struct blp_table *table = &clause->table;
    struct blp_term unlisted[BLP_MAX_COLUMNS];
    double cells = 1;
    bool fits = true;
    for (size_t i = 0; i < table->columns; i++) {
        const struct blp_literal *literal = &clause->body.literals[i];
        struct column_use use = survey_column(table, i);
        bool compared = literal->comparison != BLP_BARE;
        fits = fits && !use.unwieldy &&
               (compared ? literal->right.kind == BLP_NUMBER
                         : use.symbols == 0 || (use.numbers == 0 && !use.skipped));
        cells *= use.skipped || cells > 1 ? (double)(use.symbols + use.numbers + 2) : 1;
        unlisted[i] = blp_column_value(literal, blp_symbol("\xff"));
    }
    return fits && cells <= MOST_OPEN_CELLS &&
           (!base_is_fixed || table->columns == 0 ||
            blp_table_match(table, unlisted) == BLP_NO_ROW);
}

static bool has_open_shape(const struct blp_clause *clause)
{
    return !clause->pinned && clause->body.count <= MOST_OPEN_COLUMNS &&
           clause_has_only_features(clause);
}

bool start_is_open(const struct start *start, const struct blp_clause *clause)
{
    return start->adds_up && is_for_target(start->background.program, clause) &&
           has_open_shape(clause) && fits_a_tree(clause, start->base_is_fixed);
}

static void drop_open_clauses(const struct start *start, struct blp_program *program)
{
    size_t kept = 0;
    bool based = false;
    for (size_t i = 0; i < program->clauses.count; i++) {
        struct blp_clause clause = program->clauses.items[i];
        bool written =
            i < start->background.program->clauses.count && is_for_target(program, &clause);
        /* Kept rows are relative to the base rate, so it stays with them. */
        bool anchor = written && !based && clause.body.count == 0 && start->kept != NULL;
        based = based || anchor;
        if (!written || anchor || !start_is_open(start, &clause)) {
            clause.pinned = clause.pinned || written;
            program->clauses.items[kept++] = clause;
        }
    }
    program->clauses.count = kept;
}

struct blp_program *start_extend(const struct start *start, const char *more, struct error *error)
{
    struct blp_program *program = background_extend(&start->background, more, error);
    if (program != NULL && start->background.program != NULL) {
        drop_open_clauses(start, program);
        blp_program_finish(program, error);
    }
    return program;
}

/* The first clause without a body, or NULL. Sets `reference` and `base_is_fixed`. */
static const struct blp_clause *find_base(struct start *start, const struct blp_predicate *target)
{
    const struct blp_clause *base = NULL;
    bool any_open = false;
    for (size_t i = 0; i < target->clauses.count; i++) {
        const struct blp_clause *clause = target->clauses.items[i];
        if (clause->body.count == 0 && clause->table.rows > 0) {
            base = base != NULL ? base : clause;
            any_open = any_open || start_is_open(start, clause);
        }
    }
    start->reference = base != NULL ? blp_logit(blp_table_row(&base->table, 0)[1]) : 0;
    start->base_is_fixed = base != NULL && !any_open;
    return base;
}

/* An observed child of the target bears on its score, so the engine must be asked. */
static bool has_children(const struct blp_program *program, const struct blp_predicate *target)
{
    for (size_t i = 0; i < program->clauses.count; i++) {
        const struct blp_body *body = &program->clauses.items[i].body;
        for (size_t j = 0; j < body->count; j++) {
            if (body->literals[j].predicate == target) {
                return true;
            }
        }
    }
    return false;
}

static bool check_target(struct start *start, struct error *error)
{
    struct blp_program *program = start->background.program;
    const struct blp_predicate *target =
        blp_program_find(program, program->target, program->target_arity);
    if (target == NULL || target->arity > MOST_TARGET_ARGUMENTS) {
        return FAIL(error, ERROR_BAD_PROGRAM,
                    "a starting program needs a line such as \"target anomalous/1.\"");
    }
    if (target->domain != NULL) {
        return BLP_FAIL_AT(error, target->place,
                           "the target is true or false, and takes no domain");
    }
    start->adds_up = target->rule <= BLP_LOG_ODDS && target->arity > 0;
    const struct blp_clause *base = find_base(start, target);
    size_t kept = has_children(program, target);
    for (size_t i = 0; i < target->clauses.count; i++) {
        kept += !start_is_open(start, target->clauses.items[i]);
    }
    if (start->adds_up && (fabs(start->reference) > FURTHEST_BASE ||
                           (kept > 0 && (base == NULL || !head_is_general(base))))) {
        return BLP_FAIL_AT(error, target->place,
                           "the target needs a base rate from 0.00001 to 0.99999, such as %s(S) { "
                           "0.05 }., before any other clause without a body",
                           target->name.text);
    }
    start->kept = kept > 0 || !start->adds_up ? program : NULL; /* a stand-in, until it is built */
    return true;
}

bool start_load(struct start *start, const char *text, struct error *error)
{
    *start = (struct start){.adds_up = true};
    if (text == NULL || text[0] == '\0') {
        return true;
    }
    start->background.text = mem_text(text);
    start->background.program = blp_parse_program(text, error);
    if (start->background.program == NULL || !measures_check(start->background.program, error) ||
        !check_target(start, error)) {
        start_free(start);
        return false;
    }
    struct buffer more = {0};
    if (start->adds_up) {
        buffer_puts(&more, "combine ");
        blp_print_term(&more, start->background.program->target, NULL);
        buffer_printf(&more, "/%zu log_odds.\n", start->background.program->target_arity);
        head_print(&more, head_of(start->background.program));
        buffer_puts(&more, " { 0.5 }.");
    }
    start->kept = start->kept != NULL ? start_extend(start, buffer_text(&more), error) : NULL;
    buffer_free(&more);
    return true;
}

void start_free(struct start *start)
{
    free(start->background.text);
    blp_program_free(start->background.program);
    blp_program_free(start->kept);
    *start = (struct start){.adds_up = true};
}

bool start_score(struct start *start, struct blp_query query, double shift, double *p,
                 struct error *error)
{
    if (start->adds_up) {
        double *row =
            start->kept->clauses.items[start->kept->clauses.count - 1].table.probabilities;
        row[0] = blp_sigmoid(-start->reference - shift);
        row[1] = blp_sigmoid(start->reference + shift);
    }
    struct blp_answer answer;
    query.program = start->kept;
    query.hide_atom = true;
    bool answered = blp_ask(&query, &answer, error);
    *p = answered ? answer.posterior.items[answer.highest] : NAN;
    blp_answer_free(&answer);
    return answered;
}
