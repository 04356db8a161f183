#include "learner/expert/start.h"

#include "blp/print.h"
#include "blp/text/parse.h"
#include "learner/window/dictionary.h"

enum { MOST_TARGET_ARGUMENTS = 8, MOST_OPEN_COLUMNS = 5, MOST_OPEN_CELLS = 50000 };

static bool is_for_target(const struct blp_program *program, const struct blp_clause *clause)
{
    return clause->head.arity == program->target_arity &&
           blp_term_equal(clause->head.name, program->target);
}

static bool has_general_head(const struct blp_clause *clause)
{
    bool general = true;
    for (size_t i = 0; i < clause->head.arity; i++) {
        general = general && blp_term_equal(clause->head.args[i], blp_variable(i));
    }
    return general;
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
    bool open =
        !clause->pinned && clause->body.count <= MOST_OPEN_COLUMNS && has_general_head(clause);
    for (size_t i = 0; i < clause->body.count; i++) {
        const struct blp_literal *literal = &clause->body.literals[i];
        bool of_situation = literal->subject == BLP_OF_ATOM && clause->head.arity == 1 &&
                            literal->atom.arity == 1 && literal->binds == 1;
        open = open && literal->is_column && !blp_is_random(literal) &&
               (of_situation || literal->subject == BLP_OF_AGGREGATE);
    }
    return open;
}

bool start_is_open(const struct start *start, const struct blp_clause *clause)
{
    return start->adds_up && is_for_target(start->written, clause) && has_open_shape(clause) &&
           fits_a_tree(clause, start->base_is_fixed);
}

struct blp_atom start_head(const struct start *start)
{
    return start->written != NULL
               ? (struct blp_atom){start->written->target, NULL, start->written->target_arity}
               : (struct blp_atom){blp_symbol("anomalous"), NULL, 1};
}

const char *start_variable(size_t arity, size_t position)
{
    static const char *const names[MOST_TARGET_ARGUMENTS] = {"A", "B", "C", "D",
                                                             "E", "F", "G", "H"};
    return arity == 1 ? "S" : names[position];
}

void start_print_head(struct buffer *out, struct blp_atom head)
{
    blp_print_term(out, head.name, NULL);
    for (size_t i = 0; i < head.arity; i++) {
        buffer_printf(out, "%s%s", i == 0 ? "(" : ", ", start_variable(head.arity, i));
    }
    buffer_puts(out, head.arity > 0 ? ")" : "");
}

static void drop_open_clauses(const struct start *start, struct blp_program *program)
{
    size_t kept = 0;
    bool based = false;
    for (size_t i = 0; i < program->clauses.count; i++) {
        struct blp_clause clause = program->clauses.items[i];
        bool written = i < start->written->clauses.count && is_for_target(program, &clause);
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

struct blp_program *start_extend(const struct start *start, const char *more, bool without_open,
                                 struct error *error)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s\n%s", start->text != NULL ? start->text : "", more);
    struct blp_program *program = blp_parse_program(text.data, error);
    buffer_free(&text);
    if (program != NULL && without_open && start->written != NULL) {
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
    struct blp_program *program = start->written;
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
    if (start->adds_up &&
        (fabs(start->reference) > 12 || (kept > 0 && (base == NULL || !has_general_head(base))))) {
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
    start->text = mem_text(text);
    start->written = blp_parse_program(text, error);
    if (start->written == NULL || !check_target(start, error)) {
        start_free(start);
        return false;
    }
    struct buffer more = {0};
    if (start->adds_up) {
        buffer_puts(&more, "combine ");
        blp_print_term(&more, start->written->target, NULL);
        buffer_printf(&more, "/%zu log_odds.\n", start->written->target_arity);
        start_print_head(&more, start_head(start));
        buffer_puts(&more, " { 0.5 }.");
    }
    start->kept = start->kept != NULL ? start_extend(start, buffer_text(&more), true, error) : NULL;
    buffer_free(&more);
    return true;
}

void start_free(struct start *start)
{
    free(start->text);
    blp_program_free(start->written);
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

/* Declaring such a field as an input would turn the expert's condition into a column. */
static bool is_a_condition(const struct blp_program *written, struct blp_term name)
{
    for (size_t i = 0; written != NULL && i < written->clauses.count; i++) {
        const struct blp_clause *clause = &written->clauses.items[i];
        for (size_t j = 0; clause->bayesian && j < clause->body.count; j++) {
            const struct blp_literal *literal = &clause->body.literals[j];
            if (literal->subject == BLP_OF_ATOM && literal->atom.arity == 1 &&
                blp_term_equal(literal->atom.name, name)) {
                return true;
            }
        }
    }
    return false;
}

bool start_allows_field(const struct start *start, const char *name)
{
    const struct blp_program *written = start->written;
    const struct blp_predicate *known =
        written != NULL ? blp_program_find(written, blp_symbol(name), 1) : NULL;
    return start_head(start).arity == 1 &&
           (known != NULL ? known->kind == BLP_INPUT : !is_a_condition(written, blp_symbol(name)));
}
