/* Data files. The input's first line is a command line, such as "json --id code", whose operand
 * picks the extension, and the rest is the file.
 *
 * Each situation must reach the daemon as it was read. A file must give the same situations when it
 * is saved as UTF-16 with CRLF, and the same text when it comes a few bytes at a time. */
#include "base/hash.h"
#include "base/text.h"
#include "cli/source.h"
#include "formats/situation.h"
#include "tests/fuzz/support.h"

enum { MOST_WORDS = 32, LONGEST_ROW = 16384 };

struct reading {
    uint64_t rows, digest;
    bool refused;
    size_t line;
};

static uint64_t full_digest(const struct situation *situation)
{
    const char *id = situation->id != NULL ? situation->id : "";
    return situation_digest(situation) ^ hash_bytes(id, strlen(id));
}

static void require_same_when_sent(const struct situation *situation)
{
    struct buffer line = {0};
    struct json json = {.out = &line};
    json_begin_object(&json, NULL);
    situation_to_json(&json, situation);
    json_end_object(&json);

    struct arena arena = {0};
    struct error error = {0};
    struct situation received;
    cJSON *object = json_parse(line.data, line.length, &arena, &error);
    REQUIRE(object != NULL && situation_from_json(object, &arena, &received, &error),
            error.message);
    REQUIRE(full_digest(&received) == full_digest(situation), line.data);
    arena_free(&arena);
    buffer_free(&line);
}

static struct reading read_file(const char *name, const struct arguments *arguments,
                                const uint8_t *bytes, size_t length)
{
    const char *path = fuzz_file(name, bytes, length);
    struct reading reading = {0};
    struct source source;
    struct situation situation;
    struct error error = {0};
    enum input_result result = INPUT_ERROR;
    bool opened = source_open(&source, path, arguments, LONGEST_ROW, false, &error);
    while (opened && (result = source_next(&source, &situation, &error)) == INPUT_ITEM) {
        source_identify(&source, &situation);
        require_same_when_sent(&situation);
        reading.rows++;
        reading.digest = hash_mix(reading.digest) ^ full_digest(&situation);
    }
    reading.refused = result == INPUT_ERROR;
    reading.line = source.line;
    if (reading.refused && source.line > 0) {
        require_line(&error, path, bytes, length);
    } else if (reading.refused) {
        require_message(&error);
        REQUIRE(strncmp(error.message, path, strlen(path)) == 0 || error.message[0] == '-',
                error.message);
    } else {
        suspects_report(&source.suspects, &source.columns.warnings);
    }
    source_close(&source);
    return reading;
}

static void put_unit(struct buffer *out, uint32_t unit)
{
    buffer_append(out, (uint8_t[]){(uint8_t)unit, (uint8_t)(unit >> 8)}, 2);
}

/* False unless the text is a clean form: UTF-8 with LF, and no byte-order mark. */
static bool save_as_utf16(const char *text, size_t length, struct buffer *out)
{
    put_unit(out, 0xfeff);
    for (size_t at = 0, size = 0; at < length; at += size) {
        uint32_t point = 0;
        size = text_decode(text + at, &point);
        if (size == 0 || point == '\0' || point == '\r' || point == 0xfeff) {
            return false;
        }
        if (point == '\n' || point > 0xffff) {
            put_unit(out, point == '\n' ? '\r' : 0xd800 + ((point - 0x10000) >> 10));
        }
        put_unit(out, point > 0xffff ? 0xdc00 + (point & 0x3ff) : point);
    }
    return true;
}

/* Returns whether all of it was read. */
static bool decode(const char *bytes, size_t length, size_t chunk, struct buffer *text)
{
    struct decoder decoder = {0};
    for (size_t at = 0; at < length; at += chunk) {
        decoder_feed(&decoder, bytes + at, chunk < length - at ? chunk : length - at, text);
    }
    decoder_feed(&decoder, "", 0, text);
    REQUIRE(text_valid_bytes(text->data, text->length) == text->length, text->data);
    bool whole = decoder.fault[0] == '\0';
    decoder_free(&decoder);
    return whole;
}

static void check_chunks(const char *bytes, size_t length)
{
    struct buffer at_once = {0};
    struct buffer in_chunks = {0};
    bool whole = decode(bytes, length, length, &at_once);
    REQUIRE(decode(bytes, length, 1 + length % 7 + length / 32, &in_chunks) == whole, at_once.data);
    REQUIRE(!whole || (at_once.length == in_chunks.length &&
                       memcmp(at_once.data, in_chunks.data, at_once.length) == 0),
            in_chunks.data);
    buffer_free(&at_once);
    buffer_free(&in_chunks);
}

static void check_file(const struct arguments *arguments, const char *text, size_t length)
{
    static const char *const extensions[] = {"csv", "jsonl", "json", NULL};
    static const char *const names[] = {"rows", "rows.csv", "rows.jsonl", "rows.json"};
    const char *extension = arguments->operands.count > 0 ? arguments->operands.items[0] : "";
    const char *name = names[text_find(extensions, extension) + 1];
    struct reading first = read_file(name, arguments, (const uint8_t *)text, length);
    struct buffer wide = {0};
    if (save_as_utf16(text, length, &wide)) {
        struct reading second = read_file(name, arguments, (uint8_t *)wide.data, wide.length);
        REQUIRE(first.refused == second.refused && first.line == second.line, text);
        REQUIRE(first.rows == second.rows && first.digest == second.digest, text);
    }
    buffer_free(&wide);
    check_chunks(text, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const struct usage usage = {
        .operands = "", .most_operands = 1, .options = {COLUMN_OPTIONS}};
    char *line = memcpy(mem_alloc(length + 1, 1), bytes, length);
    char *file = line + strcspn(line, "\n");
    *file = '\0';
    file += file < line + length;

    char *words[MOST_WORDS + 1] = {0};
    char *rest = NULL;
    for (size_t i = 0; i < MOST_WORDS; i++) {
        words[i] = strtok_r(i == 0 ? line : NULL, " ", &rest);
    }
    struct arguments arguments;
    struct error error = {0};
    if (arguments_parse(&arguments, &usage, words, &error)) {
        check_file(&arguments, file, length - (size_t)(file - line));
    } else {
        require_message(&error);
    }
    arguments_free(&arguments);
    free(line);
    return 0;
}
