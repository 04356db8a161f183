#include "detector/reasons.h"

#include <float.h>
#include <math.h>

#include "base/text.h"
#include "base/unicode.h"
#include "blp/lexer.h"
#include "blp/print.h"
#include "blp/text/rewrite.h"
#include "situation/view.h"

/* The brief form starts with this byte, which would be an absent text, and the target's name. */
static const char BRIEF = '\0';
enum { USUAL_BYTES = 400 };

/* The share is NaN under some combining rules, so the figures are saved as plain bytes. */
static void archive_figures(struct archive *archive, struct blp_reason *reason)
{
    archive_array(archive, &reason->probability, 1, sizeof reason->probability);
    archive_array(archive, &reason->share, 1, sizeof reason->share);
}

/* A byte for each column. Its finite bounds follow. */
enum { TESTED = 1, HAS_LOW = 2, HAS_HIGH = 4, INCLUDES_LOW = 8, INCLUDES_HIGH = 16 };

static void save_tests(struct archive *archive, const struct blp_reason *reason)
{
    archive_u64(archive, &(uint64_t){reason->columns});
    const struct blp_pattern *pattern = reason->patterns;
    for (uint64_t rest = reason->columns; rest != 0; rest &= rest - 1, pattern++) {
        if (pattern->kind != BLP_MATCH_RANGE || !reason_raises(reason)) {
            buffer_put(archive->out, pattern->kind != BLP_MATCH_ANY ? TESTED : 0);
            continue;
        }
        struct blp_range range = pattern->range;
        buffer_put(archive->out, (char)(TESTED | (isfinite(range.low) ? HAS_LOW : 0) |
                                        (isfinite(range.high) ? HAS_HIGH : 0) |
                                        (range.includes_low ? INCLUDES_LOW : 0) |
                                        (range.includes_high ? INCLUDES_HIGH : 0)));
        archive_array(archive, &range.low, isfinite(range.low) ? 1 : 0, sizeof range.low);
        archive_array(archive, &range.high, isfinite(range.high) ? 1 : 0, sizeof range.high);
    }
}

/* A test that is not a range comes back as one for the unknown value. */
static void load_tests(struct archive *archive, struct blp_reason *reason,
                       struct blp_pattern *patterns)
{
    archive_u64(archive, &reason->columns);
    reason->patterns = patterns;
    for (uint64_t rest = reason->columns; rest != 0; rest &= rest - 1) {
        const unsigned char *byte = archive_take(archive, 1);
        unsigned flags = byte != NULL ? *byte : 0;
        struct blp_range range = {-INFINITY, INFINITY, flags & INCLUDES_LOW, flags & INCLUDES_HIGH};
        if (flags & HAS_LOW) {
            archive_within(archive, &range.low, -DBL_MAX, DBL_MAX);
        }
        if (flags & HAS_HIGH) {
            archive_within(archive, &range.high, -DBL_MAX, DBL_MAX);
        }
        *patterns++ = flags & (HAS_LOW | HAS_HIGH)
                          ? (struct blp_pattern){BLP_MATCH_RANGE, .range = range}
                          : (struct blp_pattern){flags & TESTED ? BLP_MATCH_VALUE : BLP_MATCH_ANY,
                                                 .value = {0}};
    }
}

static void save_rest(struct archive *archive, struct blp_reason reason)
{
    archive_figures(archive, &reason);
    save_tests(archive, &reason);
}

/* Where stored reasons are read from, and who gets them. */
struct reading {
    struct archive archive;
    bool has_tests;
    reason_reader *read;
    void *context;
};

static void read_rest(struct reading *reading, const char *clause)
{
    struct blp_reason reason = {.clause = (char *)clause};
    struct blp_pattern patterns[BLP_MAX_COLUMNS];
    archive_figures(&reading->archive, &reason);
    if (reading->has_tests) {
        load_tests(&reading->archive, &reason, patterns);
    }
    if (archive_require(&reading->archive, clause != NULL)) {
        reading->read(reading->context, &reason);
    }
}

void reasons_add(struct buffer *reasons, const struct blp_reason *reason)
{
    struct archive archive = archive_saver(reasons);
    if (reasons->length == 0) {
        archive_text(&archive, "");
    }
    archive_text(&archive, reason->clause);
    save_rest(&archive, *reason);
}

static struct blp_reason reason_of(const struct blp_clause *clause, size_t row, double share)
{
    const struct blp_table *table = &clause->table;
    struct blp_reason reason = {.probability = blp_table_row(table, row)[1], .share = share};
    for (size_t i = 0; i < clause->body.count; i++) {
        reason.columns |= UINT64_C(1) << i;
        reason.patterns = &table->patterns[row * table->columns];
    }
    return reason;
}

static void note_match(struct buffer *reasons, const struct blp_clause *clause, size_t row,
                       double share)
{
    struct archive archive = archive_saver(reasons);
    archive_count(&archive, clause->body.count);
    for (size_t i = 0; i < clause->body.count; i++) {
        archive_text(&archive, clause->body.literals[i].atom.name.text);
    }
    save_rest(&archive, reason_of(clause, row, share));
}

void reasons_note(struct buffer *reasons, const struct evaluator *evaluator, const size_t *rows)
{
    struct archive archive = archive_saver(reasons);
    buffer_reserve(reasons, USUAL_BYTES);
    buffer_put(reasons, BRIEF);
    archive_text(&archive, "");
    archive_text(&archive, evaluator->base->head.name.text);
    note_match(reasons, evaluator->base, 0, evaluator->base_log_odds);
    for (size_t i = 0; i < evaluator->clauses.count; i++) {
        const struct evaluated_clause *matched = &evaluator->clauses.items[i];
        if (rows[i] != BLP_NO_ROW) {
            note_match(reasons, matched->clause, rows[i], matched->shifts[rows[i]]);
        }
    }
}

void reasons_spell(struct buffer *reasons, const struct evaluator *evaluator,
                   const struct blp_term *values, const size_t *rows)
{
    struct buffer clause = {0};
    buffer_reserve(&clause, USUAL_BYTES);
    buffer_reserve(reasons, USUAL_BYTES);
    blp_print_term(&clause, evaluator->base->head.name, NULL);
    buffer_puts(&clause, "(this)");
    struct blp_reason reason = reason_of(evaluator->base, 0, evaluator->base_log_odds);
    reason.clause = clause.data;
    reasons_add(reasons, &reason);
    for (size_t i = 0, head = clause.length; i < evaluator->clauses.count; i++) {
        const struct evaluated_clause *matched = &evaluator->clauses.items[i];
        if (rows[i] == BLP_NO_ROW) {
            continue;
        }
        buffer_truncate(&clause, head);
        for (size_t j = 0; j < matched->clause->body.count; j++) {
            buffer_puts(&clause, j == 0 ? " | " : ", ");
            buffer_puts(&clause, matched->spellings[j]);
            buffer_puts(&clause, " = ");
            blp_print_term(&clause, values[matched->features[j]], NULL);
        }
        reason = reason_of(matched->clause, rows[i], matched->shifts[rows[i]]);
        reason.clause = clause.data;
        reasons_add(reasons, &reason);
    }
    buffer_free(&clause);
}

/* Prints the next name as an atom about the situation, and returns it. */
static const char *spell_atom(struct archive *archive, struct buffer *clause)
{
    const char *name = archive_text(archive, NULL);
    name = archive_require(archive, name != NULL) ? name : "";
    blp_print_term(clause, blp_symbol(name), NULL);
    buffer_puts(clause, "(this)");
    return name;
}

static void read_brief(struct reading *reading, const struct situation *situation,
                       struct arena *arena)
{
    struct archive *archive = &reading->archive;
    struct buffer clause = {0};
    spell_atom(archive, &clause);
    for (size_t head = clause.length; archive->remaining > 0 && !archive->failed;) {
        buffer_truncate(&clause, head);
        for (size_t i = 0, count = archive_count(archive, 0); i < count; i++) {
            buffer_puts(&clause, i == 0 ? " | " : ", ");
            struct blp_term value =
                situation_field(situation, unicode_compose(spell_atom(archive, &clause), arena));
            buffer_puts(&clause, " = ");
            blp_print_term(&clause, value, NULL);
        }
        read_rest(reading, clause.data);
    }
    buffer_free(&clause);
}

static bool is_brief(const struct buffer *reasons)
{
    return reasons->length > 0 && reasons->data[0] == BRIEF;
}

void reasons_read_unnamed(const struct buffer *reasons, const struct buffer *input,
                          reason_reader *read, void *context)
{
    struct reading reading = {archive_loader(reasons->data, reasons->length), false, read, context};
    if (is_brief(reasons)) {
        archive_take(&reading.archive, 1);
    }
    struct archive ahead = reading.archive;
    const char *first = archive_text(&ahead, NULL);
    if (first != NULL && first[0] == '\0') {
        reading.archive = ahead;
        reading.has_tests = true;
    }
    if (is_brief(reasons)) {
        struct arena arena = {0};
        struct situation situation;
        if (situation_decode(input->data, input->length, &arena, &situation)) {
            read_brief(&reading, &situation, &arena);
        }
        arena_free(&arena);
        return;
    }
    while (reading.archive.remaining > 0 && !reading.archive.failed) {
        read_rest(&reading, archive_text(&reading.archive, NULL));
    }
}

struct naming {
    struct blp_term self;
    reason_reader *read;
    void *context;
};

static struct blp_term name_the_situation(void *self, struct blp_term constant, bool is_argument)
{
    return is_argument && blp_term_equal(constant, blp_symbol("this")) ? *(struct blp_term *)self
                                                                       : (struct blp_term){0};
}

static void name_reason(void *context, const struct blp_reason *reason)
{
    struct naming *naming = context;
    struct buffer clause = {0};
    blp_rewrite(reason->clause, name_the_situation, &naming->self, &clause);
    struct blp_reason named = *reason;
    named.clause = clause.data;
    naming->read(naming->context, &named);
    buffer_free(&clause);
}

void reasons_read(const struct decision *decision, reason_reader *read, void *context)
{
    reasons_read_unnamed(&decision->reasons, &decision->body, name_reason,
                         &(struct naming){view_entity(blp_symbol(decision->id)), read, context});
}

bool reasons_may_name(const struct buffer *reasons, const char *name)
{
    bool may_have_accents = text_characters(name, strlen(name)) < strlen(name);
    return !is_brief(reasons) || may_have_accents ||
           memmem(reasons->data, reasons->length, name, strlen(name)) != NULL;
}

struct scrubbing {
    const struct erasure *erasure;
    struct buffer clause, reasons;
    bool changed;
};

static bool is_legible(const char *clause)
{
    struct blp_lexer lexer;
    struct error unused;
    blp_lexer_open(&lexer, clause, &unused);
    while (lexer.kind != BLP_TOKEN_END && lexer.kind != BLP_TOKEN_INVALID) {
        blp_lexer_advance(&lexer);
    }
    bool legible = lexer.kind == BLP_TOKEN_END;
    blp_lexer_close(&lexer);
    return legible;
}

/* Renaming stops at a damaged token, and the name may come after that. */
static void scrub_reason(void *context, const struct blp_reason *reason)
{
    struct scrubbing *work = context;
    buffer_truncate(&work->clause, 0);
    work->changed |= erasure_rename_in_reason(work->erasure, reason->clause, &work->clause);
    if (strstr(work->clause.data, work->erasure->name) != NULL && !is_legible(work->clause.data)) {
        char *renamed = buffer_take(&work->clause);
        work->changed |= erasure_scrub_prose(work->erasure, renamed, &work->clause);
        free(renamed);
    }
    struct blp_reason scrubbed = *reason;
    scrubbed.clause = work->clause.data;
    reasons_add(&work->reasons, &scrubbed);
}

bool reasons_scrub(struct buffer *reasons, const struct buffer *input,
                   const struct erasure *erasure)
{
    struct scrubbing work = {.erasure = erasure};
    reasons_read_unnamed(reasons, input, scrub_reason, &work);
    buffer_free(&work.clause);
    buffer_free(reasons);
    *reasons = work.reasons;
    return work.changed;
}
