/* It works from the reasons alone, since the live tables that gave them are not kept. */
#include "report/explanation.h"

#include <math.h>

#include "blp/lexer.h"
#include "blp/text/parse.h"
#include "detector/reasons.h"
#include "features/measure.h"
#include "report/statement.h"

enum { MOST_RAISING = 4, MOST_LOWERING = 2, MOST_CAUSES = 512 };
/* What is named moves the log-odds by this much, and by this share of what the largest does. */
static const double LEAST_EFFECT = 0.1, LEAST_SHARE = 0.15;

/* One part of a reason's body, as text. */
struct cause {
    const char *head, *subject;
    const char *value; /* NULL if it is hidden, or the literal has none */
    struct blp_range range;
    bool has_range;
    double effect;
};

struct causes {
    VEC(struct cause) list;
    struct arena arena;
};

static const char *copy_trimmed(struct arena *arena, const char *start, const char *end)
{
    while (end > start && end[-1] == ' ') {
        end--;
    }
    return arena_text(arena, start, (size_t)(end - start));
}

/* Reads up to a comma or a bar that no bracket encloses, and past it. */
static struct cause read_part(struct blp_lexer *lexer, struct arena *arena)
{
    const char *start = lexer->start;
    const char *sign = NULL;
    const char *value = NULL;
    for (int depth = 0; lexer->kind != BLP_TOKEN_END && lexer->kind != BLP_TOKEN_INVALID &&
                        (depth > 0 || !(blp_lexer_at(lexer, ",") || blp_lexer_at(lexer, "|")));) {
        depth += blp_lexer_at(lexer, "(") || blp_lexer_at(lexer, "{");
        depth -= blp_lexer_at(lexer, ")") || blp_lexer_at(lexer, "}");
        bool is_sign = depth == 0 && blp_lexer_at(lexer, "=");
        sign = is_sign ? lexer->start : sign;
        blp_lexer_advance(lexer);
        value = is_sign ? lexer->start : value;
    }
    struct cause part = {.subject = copy_trimmed(arena, start, sign != NULL ? sign : lexer->start),
                         .value = value != NULL ? copy_trimmed(arena, value, lexer->start) : NULL};
    if (lexer->kind == BLP_TOKEN_MARK) {
        blp_lexer_advance(lexer);
    }
    return part;
}

static void add_cause(struct causes *causes, struct cause cause)
{
    for (size_t i = 0; i < causes->list.count; i++) {
        struct cause *known = &causes->list.items[i];
        if (strcmp(known->subject, cause.subject) == 0) {
            known->effect += cause.effect;
            if (cause.has_range) {
                known->range = known->has_range ? known->range : cause.range;
                known->has_range = true;
                range_narrow(&known->range, &cause.range);
            }
            return;
        }
    }
    if (causes->list.count < MOST_CAUSES) {
        VEC_PUSH(&causes->list, cause);
    }
}

/* The columns that the row tests share its effect. A row that tests none is put down to all. */
static void add_reason(void *context, const struct blp_reason *reason)
{
    struct causes *causes = context;
    struct blp_lexer lexer;
    struct error unused;
    blp_lexer_open(&lexer, reason->clause, &unused);
    const char *head = read_part(&lexer, &causes->arena).subject;
    const struct blp_pattern *pattern = reason->patterns;
    struct cause parts[BLP_MAX_LITERALS];
    size_t count = 0;
    uint64_t tested = 0;
    for (;
         count < COUNT_OF(parts) && lexer.kind != BLP_TOKEN_END && lexer.kind != BLP_TOKEN_INVALID;
         count++) {
        parts[count] = read_part(&lexer, &causes->arena);
        parts[count].head = head;
        if (reason->columns >> count & 1) {
            tested |= (uint64_t)(pattern->kind != BLP_MATCH_ANY) << count;
            parts[count].has_range = pattern->kind == BLP_MATCH_RANGE && reason_raises(reason);
            parts[count].range = parts[count].has_range ? pattern->range : (struct blp_range){0};
            pattern++;
        }
    }
    blp_lexer_close(&lexer);
    tested = tested != 0 ? tested : reason->columns != 0 ? reason->columns : UINT64_MAX;
    tested &= count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
    /* Under another combining rule, a clause counts for as much as its row's chance. */
    double effect = isnan(reason->share) ? reason->probability : fmax(-30, fmin(30, reason->share));
    for (size_t i = 0; i < count; i++) {
        if (tested >> i & 1) {
            parts[i].effect = effect / __builtin_popcountll(tested);
            add_cause(causes, parts[i]);
        }
    }
}

static struct blp_term read_value(const char *text, struct arena *arena)
{
    struct blp_lexer lexer;
    struct error unused;
    blp_lexer_open(&lexer, text, &unused);
    struct blp_term value = {0};
    if (lexer.kind == BLP_TOKEN_NUMBER) {
        value = blp_number(lexer.number);
    } else if (lexer.kind == BLP_TOKEN_NAME || lexer.kind == BLP_TOKEN_QUOTED) {
        value = blp_term_copy(arena, blp_symbol(buffer_text(&lexer.text)));
    }
    blp_lexer_close(&lexer);
    return value;
}

/* The words are made from a literal, so the text is read back as a clause of its own. That has no
 * body if it cannot be. The result, which may be NULL, owns it. */
static struct blp_program *read_clause(const struct cause *cause, struct arena *arena,
                                       struct blp_clause *clause)
{
    struct error unused;
    struct blp_literal *literal = arena_alloc(arena, 1, sizeof *literal);
    *clause = (struct blp_clause){.body.literals = literal};
    if (blp_parse_atom(cause->head, arena, &clause->head, &unused) &&
        blp_parse_atom(cause->subject, arena, &literal->atom, &unused)) {
        clause->body.count = 1;
        return NULL;
    }
    literal->subject = BLP_OF_TERM;
    struct buffer text = {0};
    buffer_printf(&text, "%s | %s { _ : 0.5 }.", cause->head, cause->subject);
    struct blp_program *program = blp_parse_program(text.data, &unused);
    buffer_free(&text);
    if (program != NULL && program->clauses.count == 1 && program->clauses.items->body.count == 1) {
        *clause = program->clauses.items[0];
    }
    return program;
}

static void describe(struct buffer *out, const struct cause *cause, struct arena *arena)
{
    struct blp_clause clause;
    struct blp_program *program = read_clause(cause, arena, &clause);
    if (clause.body.count > 0) {
        statement_subject(out, &clause, clause.body.literals);
    } else {
        buffer_puts(out, cause->subject);
    }
    if (cause->value != NULL) {
        buffer_puts(out, " is ");
        statement_value(out, clause.body.literals, read_value(cause->value, arena),
                        cause->has_range ? &cause->range : NULL);
    } else {
        buffer_puts(out, " plays a part");
    }
    blp_program_free(program);
}

/* Names the largest of those whose effect has this sign, and returns whether there were any. */
static bool name_largest(struct buffer *out, struct causes *causes, double sign, double least)
{
    struct cause chosen[MOST_RAISING];
    size_t count = 0;
    for (; count < (sign > 0 ? MOST_RAISING : MOST_LOWERING); count++) {
        struct cause *largest = causes->list.items;
        for (size_t i = 1; i < causes->list.count; i++) {
            struct cause *cause = &causes->list.items[i];
            largest = sign * cause->effect > sign * largest->effect ? cause : largest;
        }
        if (largest == NULL || !(sign * largest->effect >= least)) {
            break;
        }
        chosen[count] = *largest;
        largest->effect = 0;
    }
    for (size_t i = 0; i < count; i++) {
        buffer_puts(out, i > 0      ? (i + 1 < count ? ", " : ", and ")
                         : sign > 0 ? "Raised because "
                                    : " Lowered because ");
        describe(out, &chosen[i], &causes->arena);
        buffer_puts(out, i + 1 == count ? "." : "");
    }
    return count > 0;
}

/* A pair of fields states the values of both, so it takes over what each does alone. */
static void fold_into_pairs(struct causes *causes)
{
    struct error unused;
    for (size_t i = 0; i < causes->list.count; i++) {
        struct cause *pair = &causes->list.items[i];
        struct blp_literal literal = {.subject = BLP_OF_ATOM};
        if (pair->subject[0] != '@' ||
            !blp_parse_atom(pair->subject, &causes->arena, &literal.atom, &unused) ||
            measure_of(&literal).kind != MEASURE_PAIR) {
            continue;
        }
        for (size_t j = 0; j < causes->list.count; j++) {
            struct cause *other = &causes->list.items[j];
            struct blp_atom field;
            if (other->effect * pair->effect > 0 &&
                blp_parse_atom(other->subject, &causes->arena, &field, &unused) &&
                field.arity == 1 &&
                (blp_term_equal(field.name, literal.atom.args[0]) ||
                 blp_term_equal(field.name, literal.atom.args[1]))) {
                pair->effect += other->effect;
                other->effect = 0;
            }
        }
    }
}

static void name_causes(struct buffer *out, struct causes *causes, bool says_nothing_too)
{
    fold_into_pairs(causes);
    double highest = 0;
    double lowest = 0;
    for (size_t i = 0; i < causes->list.count; i++) {
        highest = fmax(highest, causes->list.items[i].effect);
        lowest = fmin(lowest, causes->list.items[i].effect);
    }
    if (!name_largest(out, causes, 1, fmax(LEAST_EFFECT, LEAST_SHARE * highest))) {
        if (!says_nothing_too) {
            return;
        }
        buffer_puts(out, "Nothing raises the chance above the usual.");
    }
    /* Beside a strong cause, what merely fails to raise the chance is not worth a mention. */
    name_largest(out, causes, -1, fmax(fmax(LEAST_EFFECT, highest / 2), LEAST_SHARE * -lowest));
}

/* What it was picked for comes first. */
static void conclude(struct buffer *out, struct causes *causes, const struct novelty *novelty,
                     bool is_novel)
{
    struct buffer reasons = {0};
    is_novel = is_novel && novelty->words != NULL;
    name_causes(&reasons, causes, !is_novel);
    if (is_novel) {
        buffer_printf(out, "Unusual because %s.%s", novelty->words, reasons.length > 0 ? " " : "");
    }
    buffer_puts(out, buffer_text(&reasons));
    if (!is_novel && novelty->words != NULL && novelty->share >= REMARKABLE_NOVELTY) {
        buffer_printf(out, " Unusual because %s.", novelty->words);
    }
    buffer_free(&reasons);
    free(causes->list.items);
    arena_free(&causes->arena);
}

void explanation_of_answer(struct buffer *out, const struct blp_answer *answer,
                           const struct novelty *novelty, bool is_novel)
{
    struct causes causes = {0};
    for (size_t i = 0; i < answer->reasons.count; i++) {
        add_reason(&causes, &answer->reasons.items[i]);
    }
    conclude(out, &causes, novelty, is_novel);
}

void explanation_of_reasons(struct buffer *out, const struct buffer *reasons,
                            const struct buffer *input, const struct novelty *novelty,
                            bool is_novel)
{
    struct causes causes = {0};
    reasons_read_unnamed(reasons, input, add_reason, &causes);
    conclude(out, &causes, novelty, is_novel);
}

void explanation_of_decision(struct buffer *out, const struct decision *decision)
{
    struct novelty novelty = observation_novelty(&decision->features);
    explanation_of_reasons(out, &decision->reasons, &decision->body, &novelty,
                           decision->selection.kind == SELECTION_NOVEL);
}
