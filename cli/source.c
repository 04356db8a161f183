#include "cli/source.h"

#include <inttypes.h>
#include <strings.h>

#include "base/hash.h"
#include "base/text.h"
#include "formats/json/read.h"

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot + 1, extension) == 0;
}

void source_blame(const struct source *source, struct error *error)
{
    if (source->line > 0) {
        error_locate(error, "%s:%zu", source->input.name, source->line);
    } else {
        error_locate(error, "%s", source->input.name);
    }
}

bool source_open(struct source *source, const char *path, const struct arguments *arguments,
                 size_t longest_row, bool needs_labels, struct error *error)
{
    *source = (struct source){.input.descriptor = -1};
    bool understood = columns_init(&source->columns, arguments, error);
    source->columns.needs_labels = needs_labels;
    if (!understood || !input_open(&source->input, path, longest_row, error)) {
        return false;
    }
    const char *text = source->input.bytes.data + source->input.start;
    char first = text[strspn(text, " \t\r\n")];
    bool lines = has_extension(path, "jsonl") || has_extension(path, "ndjson");
    bool json = has_extension(path, "json");
    if (lines || json || (!has_extension(path, "csv") && (first == '{' || first == '['))) {
        source->json = (struct json_reader){.input = &source->input,
                                            .columns = &source->columns,
                                            .one_a_line = first == '{' && !json};
        return true;
    }
    source->csv = csv_reader_new(&source->input, &source->columns, &source->line, error);
    if (source->csv == NULL) {
        source_blame(source, error);
    }
    return source->csv != NULL;
}

void source_close(struct source *source)
{
    for (size_t i = 0; i < source->unknown_ids.count; i++) {
        free(source->unknown_ids.items[i]);
    }
    free(source->unknown_ids.items);
    csv_reader_free(source->csv);
    json_reader_free(&source->json);
    suspects_free(&source->suspects);
    columns_free(&source->columns);
    input_close(&source->input);
    arena_free(&source->arena);
}

enum input_result source_next(struct source *source, struct situation *situation,
                              struct error *error)
{
    arena_reset(&source->arena);
    enum input_result result =
        source->csv != NULL
            ? csv_reader_next(source->csv, &source->arena, situation, &source->line, error)
            : json_reader_next(&source->json, &source->arena, situation, &source->line, error);
    if (result == INPUT_ITEM && source->csv != NULL &&
        !situation_compose(situation, &source->arena, error)) {
        result = INPUT_ERROR;
    }
    source->rows += result == INPUT_ITEM;
    if (result == INPUT_ITEM) {
        suspects_observe(&source->suspects, situation, &source->columns.warnings);
        columns_link_entities(&source->columns, &source->arena, situation);
    } else if (result == INPUT_END && !columns_check_positive(&source->columns, error)) {
        source->line = 0;
        result = INPUT_ERROR;
    }
    if (result == INPUT_ERROR) {
        source_blame(source, error);
    }
    return result;
}

void source_warn(struct source *source, const char *command)
{
    suspects_report(&source->suspects, &source->columns.warnings);
    warnings_print(&source->columns.warnings, command, source->input.name);
}

/* A situation may be blank, if its values are missing or lasting facts say all there is. Its row
 * then still has a place for them. */
bool source_is_bare(const struct source *source, const struct situation *situation)
{
    if (situation->id == NULL || situation->data.count + situation->fact_count > 0 ||
        (situation->has_time && situation->label == LABEL_NONE)) {
        return false;
    }
    if (source->csv != NULL) {
        return !csv_reader_has_fields(source->csv);
    }
    const cJSON *row = source->json.json;
    return json_member(row, "id") == NULL || /* --id took it from the data */
           (cJSON_HasObjectItem(row, "label") && json_member(row, "data") == NULL &&
            json_member(row, "facts") == NULL);
}

void source_list_unknown_id(struct source *source, const char *command, size_t line, const char *id)
{
    char shown[1024];
    snprintf(shown, sizeof shown, "%s", id);
    text_make_printable(shown);
    fprintf(stderr, "blpctl %s: %s:%zu: unknown id \"%s\"\n", command, source->input.name, line,
            shown);
    VEC_PUSH(&source->unknown_ids, mem_text(id));
}

void source_unknown_ids_to_json(const struct source *source, struct json *json)
{
    json_texts(json, "unknown_ids", source->unknown_ids.items, source->unknown_ids.count);
}

uint64_t situation_digest(const struct situation *situation)
{
    struct buffer bytes = {0};
    situation_encode(situation, &bytes);
    buffer_put(&bytes, (char)situation->label);
    uint64_t digest = hash_bytes(bytes.data, bytes.length);
    buffer_free(&bytes);
    return digest;
}

void source_identify(struct source *source, struct situation *situation)
{
    if (situation->id != NULL) {
        return;
    }
    const char *slash = strrchr(source->input.name, '/');
    /* A pipe has no name to tell one batch from the next, so its whole past does. */
    bool piped = strcmp(source->input.name, "stdin") == 0;
    source->digest = situation_digest(situation) ^ (piped ? hash_mix(source->digest) : 0);
    char id[320];
    /* Padding keeps a file's ids in order, and so their index compact. */
    snprintf(id, sizeof id, "%.255s:%09" PRIu64 ":%016" PRIx64,
             slash != NULL ? slash + 1 : source->input.name, source->rows, source->digest);
    text_make_printable(id);
    situation->id = arena_text(&source->arena, id, strlen(id));
}
