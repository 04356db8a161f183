#include "cli/offline/programs.h"

#include <strings.h>

#include "blp/print.h"
#include "cli/command.h"
#include "config/text_file.h"
#include "features/measure.h"

struct blp_program *load_program(const char *path, struct error *error)
{
    char *text = read_text_file(path, error);
    if (text == NULL) {
        return NULL;
    }
    const char *dot = strrchr(path, '.');
    bool is_bif =
        (dot != NULL && strcasecmp(dot, ".bif") == 0) || strncmp(text, "network ", 8) == 0;
    struct blp_program *program = (is_bif ? blp_parse_bif : blp_parse_program)(text, error);
    if (program != NULL && !measures_check(program, error)) {
        blp_program_free(program);
        program = NULL;
    }
    if (program == NULL) {
        error_in_file(error, path);
    }
    free(text);
    return program;
}

bool load_facts(const char *path, struct arena *arena, blp_fact_list *facts, struct error *error)
{
    char *text = read_text_file(path, error);
    bool good = text != NULL && blp_parse_facts(text, arena, facts, error);
    if (text != NULL && !good) {
        error_in_file(error, path);
    }
    free(text);
    return good;
}

bool load_fact_set(const char *path, struct blp_facts *facts, struct error *error)
{
    struct arena arena = {0};
    blp_fact_list list = {0};
    bool good = load_facts(path, &arena, &list, error);
    for (size_t i = 0; good && i < list.count; i++) {
        blp_facts_assert(facts, &list.items[i]);
    }
    free(list.items);
    arena_free(&arena);
    return good;
}

bool save_program(const struct blp_program *program, const char *path, struct error *error)
{
    struct buffer text = {0};
    blp_print_program(&text, program);
    bool saved = command_save(path, &text, error);
    buffer_free(&text);
    return saved;
}
