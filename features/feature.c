#include "features/feature.h"

#include "blp/print.h"
#include "features/history.h"

/* Not valid in UTF-8, so no plain field's name has it. */
#define SEPARATOR "\xff"

void feature_name_make(struct buffer *name, const char *field, const char *definition,
                       const char *probe)
{
    buffer_truncate(name, 0);
    buffer_printf(name, "%s" SEPARATOR "%s" SEPARATOR "%s", field, definition, probe);
}

struct feature_name feature_name_parse(const char *column_name)
{
    struct feature_name name = {column_name, strcspn(column_name, SEPARATOR), .probe = ""};
    if (column_name[name.field_length] != '\0') {
        name.definition = column_name + name.field_length + 1;
        name.definition_length = strcspn(name.definition, SEPARATOR);
        name.probe = name.definition + name.definition_length +
                     (name.definition[name.definition_length] != '\0');
    }
    return name;
}

void feature_print(struct buffer *out, const char *column_name)
{
    struct feature_name name = feature_name_parse(column_name);
    if (name.definition != NULL) {
        buffer_append(out, name.definition, name.definition_length);
    } else {
        start_print_head(out, (struct blp_atom){blp_symbol(column_name), NULL, 1});
    }
}

bool feature_is_count(const char *column_name)
{
    const char *definition = feature_name_parse(column_name).definition;
    return definition != NULL && strncmp(definition, "count", strlen("count")) == 0;
}

bool feature_is_history(const char *column_name)
{
    const char *definition = feature_name_parse(column_name).definition;
    for (const char *const *name = PAST_PREDICATES; definition != NULL && *name != NULL; name++) {
        if (strstr(definition, *name) != NULL) {
            return true;
        }
    }
    return false;
}

static const struct feature *find(const struct features *features, const char *name)
{
    struct index_cursor cursor = index_find(&features->names, blp_symbol(name).hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (strcmp(features->list.items[at].name, name) == 0) {
            return &features->list.items[at];
        }
    }
    return NULL;
}

bool features_has(const struct features *features, const char *name)
{
    return find(features, name) != NULL;
}

bool features_has_abandoned(const struct features *features, const char *name)
{
    const struct feature *feature = find(features, name);
    return feature != NULL && feature->abandoned;
}

struct blp_program *feature_compile(const struct start *start, const char *body, size_t length)
{
    struct buffer text = {0};
    struct error unused;
    buffer_printf(&text, "combine 'a feature'/%zu log_odds.\n", start_head(start).arity);
    start_print_head(&text,
                     (struct blp_atom){blp_symbol("a feature"), NULL, start_head(start).arity});
    buffer_printf(&text, " | %.*s { }.", (int)length, body);
    struct blp_program *program = start_extend(start, text.data, false, &unused);
    buffer_free(&text);
    return program;
}

void features_add(struct features *features, const char *name, const struct start *start)
{
    struct feature_name parts = feature_name_parse(name);
    if (parts.definition == NULL || features_has(features, name)) {
        return;
    }
    struct blp_program *program = feature_compile(start, parts.definition, parts.definition_length);
    if (program != NULL) {
        index_add(&features->names, blp_symbol(name).hash, features->list.count);
        VEC_PUSH(&features->list, (struct feature){.name = mem_text(name), .program = program});
    }
}

void features_remove(struct features *features, size_t at)
{
    free(features->list.items[at].name);
    blp_program_free(features->list.items[at].program);
    VEC_REMOVE(&features->list, at);
    index_free(&features->names);
    for (size_t i = 0; i < features->list.count; i++) {
        index_add(&features->names, blp_symbol(features->list.items[i].name).hash, i);
    }
}

void features_free(struct features *features)
{
    for (size_t i = 0; i < features->list.count; i++) {
        free(features->list.items[i].name);
        blp_program_free(features->list.items[i].program);
    }
    free(features->list.items);
    index_free(&features->names);
    *features = (struct features){0};
}

struct blp_term feature_value(const struct feature *feature, struct blp_prover *prover,
                              const struct blp_atom *head)
{
    const struct blp_clause *clause =
        &feature->program->clauses.items[feature->program->clauses.count - 1];
    struct blp_term bindings[BLP_MAX_VARIABLES];
    for (size_t i = 0; i < clause->variable_count; i++) {
        bindings[i] = i < head->arity ? head->args[i] : (struct blp_term){0};
    }
    return blp_subject_value(prover, &clause->body.literals[0], bindings);
}

void features_archive(struct archive *archive, struct features *features, const struct start *start)
{
    archive_u64(archive, &features->abandoned);
    size_t count = archive_count(archive, features->list.count);
    for (size_t i = 0; i < count; i++) {
        const char *name =
            archive_text(archive, archive_loading(archive) ? NULL : features->list.items[i].name);
        if (archive_loading(archive) && name != NULL) {
            features_add(features, name, start);
        }
        if (!archive_require(archive, i < features->list.count)) {
            return;
        }
        archive_u64(archive, &features->list.items[i].steps);
        archive_bool(archive, &features->list.items[i].abandoned);
    }
}
