#include "detector/reasons.h"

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

void reasons_add(struct buffer *reasons, const struct blp_reason *reason)
{
    struct archive archive = archive_saver(reasons);
    archive_text(&archive, reason->clause);
    archive_figures(&archive, &(struct blp_reason){NULL, reason->probability, reason->share});
}

static void note_match(struct buffer *reasons, const struct blp_clause *clause, size_t row,
                       double share)
{
    struct archive archive = archive_saver(reasons);
    archive_count(&archive, clause->body.count);
    for (size_t i = 0; i < clause->body.count; i++) {
        archive_text(&archive, clause->body.literals[i].atom.name.text);
    }
    archive_figures(&archive,
                    &(struct blp_reason){NULL, blp_table_row(&clause->table, row)[1], share});
}

void reasons_note(struct buffer *reasons, const struct evaluator *evaluator, const size_t *rows)
{
    struct archive archive = archive_saver(reasons);
    buffer_reserve(reasons, USUAL_BYTES);
    buffer_put(reasons, BRIEF);
    archive_text(&archive, evaluator->base->head.name.text);
    note_match(reasons, evaluator->base, 0, evaluator->base_log_odds);
    for (size_t i = 0; i < evaluator->clauses.count; i++) {
        const struct evaluated_clause *matched = &evaluator->clauses.items[i];
        if (rows[i] != BLP_NO_ROW) {
            note_match(reasons, matched->clause, rows[i], matched->shifts[rows[i]]);
        }
    }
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

static void read_brief(struct archive *archive, const struct situation *situation,
                       struct arena *arena, reason_reader *read, void *context)
{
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
        struct blp_reason reason = {.clause = clause.data};
        archive_figures(archive, &reason);
        if (!archive->failed) {
            read(context, &reason);
        }
    }
    buffer_free(&clause);
}

static bool is_brief(const struct buffer *reasons)
{
    return reasons->length > 0 && reasons->data[0] == BRIEF;
}

/* Either form, as text about `this`. */
static void read_stored(const struct buffer *reasons, const struct buffer *input,
                        reason_reader *read, void *context)
{
    struct archive archive = archive_loader(reasons->data, reasons->length);
    if (is_brief(reasons)) {
        struct arena arena = {0};
        struct situation situation;
        archive_take(&archive, 1);
        if (situation_decode(input->data, input->length, &arena, &situation)) {
            read_brief(&archive, &situation, &arena, read, context);
        }
        arena_free(&arena);
        return;
    }
    while (archive.remaining > 0 && !archive.failed) {
        struct blp_reason reason = {.clause = (char *)archive_text(&archive, NULL)};
        archive_figures(&archive, &reason);
        if (archive_require(&archive, reason.clause != NULL)) {
            read(context, &reason);
        }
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
    naming->read(naming->context,
                 &(struct blp_reason){clause.data, reason->probability, reason->share});
    buffer_free(&clause);
}

void reasons_read(const struct decision *decision, reason_reader *read, void *context)
{
    read_stored(&decision->reasons, &decision->body, name_reason,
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
    reasons_add(&work->reasons,
                &(struct blp_reason){work->clause.data, reason->probability, reason->share});
}

bool reasons_scrub(struct buffer *reasons, const struct buffer *input,
                   const struct erasure *erasure)
{
    struct scrubbing work = {.erasure = erasure};
    read_stored(reasons, input, scrub_reason, &work);
    buffer_free(&work.clause);
    buffer_free(reasons);
    *reasons = work.reasons;
    return work.changed;
}
