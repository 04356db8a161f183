#include "situation/erasure.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/unicode.h"
#include "blp/print.h"
#include "blp/text/parse.h"
#include "blp/text/rewrite.h"
#include "situation/view.h"

enum { SHORTEST_DISTINCTIVE = 6 };

struct erasure erasure_of(const char *name, uint64_t number)
{
    struct erasure erasure = {.name = name, .entity = view_entity(blp_symbol(name))};
    erasure.distinctive = strlen(name) >= SHORTEST_DISTINCTIVE;
    snprintf(erasure.alias, sizeof erasure.alias, "forgotten_%" PRIu64, number);
    return erasure;
}

/* The letters of alphabets that put spaces between words take two bytes, starting from 0xc3. Other
 * characters are signs, or from scripts where a word may end anywhere. */
static bool starts_a_wide_letter(char byte)
{
    return (unsigned char)byte >= 0xc3 && (unsigned char)byte < 0xe0;
}

static const char *find_word(const char *text, const char *from, const char *word)
{
    for (const char *at = from; (at = strstr(at, word)) != NULL; at++) {
        char after = at[strlen(word)];
        bool joined = isalnum((unsigned char)after) || starts_a_wide_letter(after) ||
                      (at > text && isalnum((unsigned char)at[-1])) ||
                      (at > text + 1 && starts_a_wide_letter(at[-2]));
        if (!joined) {
            return at;
        }
    }
    return NULL;
}

static bool replace_words(const char *text, const char *word, const char *alias, struct buffer *out)
{
    struct arena arena = {0};
    text = unicode_compose(text, &arena);
    const char *rest = text;
    for (const char *at; (at = find_word(text, rest, word)) != NULL; rest = at + strlen(word)) {
        buffer_append(out, rest, (size_t)(at - rest));
        buffer_puts(out, alias);
    }
    buffer_puts(out, rest);
    bool changed = rest != text;
    arena_free(&arena);
    return changed;
}

bool erasure_is_in(const struct erasure *erasure, const char *text)
{
    struct arena arena = {0};
    text = unicode_compose(text, &arena);
    bool found = erasure->distinctive ? find_word(text, text, erasure->name) != NULL
                                      : strcmp(text, erasure->name) == 0;
    arena_free(&arena);
    return found;
}

/* The text itself if the name is not in it, and otherwise a copy in `arena`. */
static const char *redact(const struct erasure *erasure, const char *text, struct arena *arena)
{
    if (!erasure_is_in(erasure, text)) {
        return text;
    }
    struct buffer redacted = {0};
    replace_words(text, erasure->name, erasure->alias, &redacted);
    text = arena_text(arena, redacted.data, redacted.length);
    buffer_free(&redacted);
    return text;
}

/* With `as_entity`, the term stands where an entity can. Only there is a number taken for one. */
static bool is_it(const struct erasure *erasure, struct blp_term term, bool as_entity)
{
    return term.kind == BLP_SYMBOL ? unicode_equal(term.text, erasure->name)
                                   : as_entity && blp_term_equal(term, erasure->entity);
}

static bool is_in_term(const struct erasure *erasure, struct blp_term term, bool as_entity)
{
    return is_it(erasure, term, as_entity) ||
           (term.kind == BLP_SYMBOL && erasure_is_in(erasure, term.text));
}

bool erasure_is_in_fact(const struct erasure *erasure, const struct blp_fact *fact)
{
    bool found = is_in_term(erasure, fact->atom.name, false) ||
                 is_in_term(erasure, fact->value, erasure->distinctive);
    for (size_t i = 0; !found && i < fact->atom.arity; i++) {
        found = is_in_term(erasure, fact->atom.args[i], true);
    }
    return found;
}

static bool belongs_to_it(const struct erasure *erasure, const struct datum *datum)
{
    return (datum->key != NULL && erasure_is_in(erasure, datum->key)) ||
           (datum->kind == DATUM_VALUE &&
            is_it(erasure, datum->value, datum->key == NULL || erasure->distinctive)) ||
           is_it(erasure, entity_id(datum), true);
}

static bool scrub_members(const struct erasure *erasure, struct datum *datum, struct arena *arena)
{
    bool changed = false;
    size_t kept = 0;
    for (size_t i = 0; i < datum->count; i++) {
        struct datum item = datum->items[i];
        if (belongs_to_it(erasure, &item)) {
            changed = true;
            continue;
        }
        if (item.kind != DATUM_VALUE) {
            changed |= scrub_members(erasure, &item, arena);
        } else if (is_in_term(erasure, item.value, false)) {
            item.value = blp_symbol(redact(erasure, item.value.text, arena));
            changed = true;
        }
        datum->items[kept++] = item;
    }
    datum->count = kept;
    return changed;
}

bool erasure_scrub_situation(const struct erasure *erasure, struct situation *situation,
                             struct arena *arena)
{
    const char *id = situation->id;
    if (id != NULL && unicode_equal(id, erasure->name)) {
        *situation = situation_empty();
        return true;
    }
    situation->id = id != NULL ? redact(erasure, id, arena) : NULL;
    bool changed = scrub_members(erasure, &situation->data, arena) || situation->id != id;
    size_t count = situation->fact_count;
    situation->fact_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!erasure_is_in_fact(erasure, &situation->facts[i])) {
            situation->facts[situation->fact_count++] = situation->facts[i];
        }
    }
    return changed || situation->fact_count < count;
}

bool erasure_scrub_encoded(const struct erasure *erasure, char **id, struct buffer *body)
{
    struct arena arena = {0};
    struct situation situation;
    bool sound = situation_decode(body->data, body->length, &arena, &situation);
    situation = sound ? situation : situation_empty();
    situation.id = *id;
    bool changed = erasure_scrub_situation(erasure, &situation, &arena) || !sound;
    if (changed) {
        struct buffer scrubbed = {0};
        char *new_id = situation.id != NULL ? mem_text(situation.id) : NULL;
        situation_encode(&situation, &scrubbed);
        buffer_free(body);
        free(*id);
        *body = scrubbed;
        *id = new_id;
    }
    arena_free(&arena);
    return changed;
}

bool erasure_scrub_prose(const struct erasure *erasure, const char *text, struct buffer *out)
{
    if (erasure->entity.kind == BLP_NUMBER && !erasure_is_in(erasure, text)) {
        buffer_puts(out, text);
        return false;
    }
    return replace_words(text, erasure->name, erasure->alias, out);
}

struct renaming {
    const struct erasure *erasure;
    bool any_number; /* and not only an argument */
    struct arena arena;
};

static struct blp_term rename_constant(void *context, struct blp_term constant, bool is_argument)
{
    struct renaming *renaming = context;
    if (!is_in_term(renaming->erasure, constant, is_argument || renaming->any_number)) {
        return (struct blp_term){0};
    }
    return blp_symbol(constant.kind == BLP_SYMBOL
                          ? redact(renaming->erasure, constant.text, &renaming->arena)
                          : renaming->erasure->alias);
}

static bool rename_all(struct renaming renaming, const char *text, struct buffer *out)
{
    struct buffer renamed = {0};
    bool changed = blp_rewrite(text, rename_constant, &renaming, &renamed);
    /* Where the name was a key, a learned clause has a variable that is called after it. */
    char variable[BLP_VARIABLE_BYTES];
    char alias[sizeof renaming.erasure->alias];
    memcpy(alias, renaming.erasure->alias, sizeof alias);
    alias[0] = (char)toupper(alias[0]);
    if (changed && blp_variable_stem(renaming.erasure->name, variable) >= SHORTEST_DISTINCTIVE) {
        replace_words(renamed.data, variable, alias, out);
    } else {
        buffer_puts(out, renamed.data);
    }
    buffer_free(&renamed);
    arena_free(&renaming.arena);
    return changed;
}

bool erasure_rename(const struct erasure *erasure, const char *text, struct buffer *out)
{
    return rename_all((struct renaming){.erasure = erasure}, text, out);
}

bool erasure_rename_in_reason(const struct erasure *erasure, const char *text, struct buffer *out)
{
    return rename_all((struct renaming){.erasure = erasure, .any_number = erasure->distinctive},
                      text, out);
}

bool erasure_is_in_source(const struct erasure *erasure, const char *text)
{
    struct buffer unused = {0};
    bool found = erasure_is_in(erasure, text) || erasure_rename(erasure, text, &unused);
    buffer_free(&unused);
    return found;
}

enum pattern_fate erasure_scrub_patterns(const struct erasure *erasure,
                                         struct blp_pattern *patterns, size_t count,
                                         struct arena *arena)
{
    enum pattern_fate fate = PATTERNS_UNCHANGED;
    for (size_t i = 0; i < count && fate != PATTERNS_EMPTIED; i++) {
        const struct blp_term *values = NULL;
        size_t named = blp_pattern_values(&patterns[i], &values);
        struct blp_term *others = arena_alloc(arena, named, sizeof *others);
        size_t kept = 0;
        for (size_t j = 0; j < named; j++) {
            others[kept] = values[j];
            kept += values[j].kind != BLP_SYMBOL || !erasure_is_in(erasure, values[j].text);
        }
        if (kept < named) {
            fate = kept > 0 ? PATTERNS_NARROWED : PATTERNS_EMPTIED;
            patterns[i] = kept > 0 ? blp_pattern_among(others, kept, arena) : patterns[i];
        }
    }
    return fate;
}

static void drop_rows(const struct erasure *erasure, struct blp_table *table, struct arena *arena)
{
    size_t kept = 0;
    for (size_t row = 0; row < table->rows; row++) {
        struct blp_pattern *patterns = &table->patterns[row * table->columns];
        if (erasure_scrub_patterns(erasure, patterns, table->columns, arena) != PATTERNS_EMPTIED) {
            memmove(&table->patterns[kept * table->columns], patterns,
                    table->columns * sizeof *patterns);
            memmove(blp_table_row(table, kept++), blp_table_row(table, row),
                    table->outcomes * sizeof(double));
        }
    }
    table->rows = kept;
}

bool erasure_scrub_program(const struct erasure *erasure, const char *text, struct buffer *out)
{
    size_t start = out->length;
    struct error unused;
    bool changed = erasure_rename(erasure, text, out);
    struct blp_program *program = changed ? blp_parse_program(text, &unused) : NULL;
    if (program == NULL) {
        return changed;
    }
    for (size_t i = 0; i < program->clauses.count; i++) {
        struct blp_clause *clause = &program->clauses.items[i];
        if (!clause->pinned && clause->body.count > 0 &&
            blp_term_equal(clause->head.name, program->target)) {
            drop_rows(erasure, &clause->table, &program->arena);
        }
    }
    struct buffer shorter = {0};
    blp_print_program(&shorter, program);
    buffer_truncate(out, start);
    erasure_rename(erasure, shorter.data, out);
    buffer_free(&shorter);
    blp_program_free(program);
    return true;
}
