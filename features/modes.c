#include "features/modes.h"

#include <ctype.h>

#include "base/text.h"
#include "blp/body.h"

static const char BLANKS[] = " \t\r";

static bool parse_mode(const char *line, struct mode *mode)
{
    line += strncmp(line, "mode:", 5) == 0 ? 5 + strspn(line + 5, BLANKS) : 0;
    size_t length = strcspn(line, "( \t\n");
    mode->name = memcpy(mem_alloc(length + 1, 1), line, length);
    line += length + strspn(line + length, BLANKS);
    for (char opener = '('; *line == opener && mode->arity < BLP_MAX_ARITY; opener = ',') {
        line += 1 + strspn(line + 1, BLANKS);
        if (*line == '\0' || strchr("+-#", *line) == NULL) {
            return false;
        }
        uint64_t position = UINT64_C(1) << mode->arity++;
        mode->inputs |= *line == '+' ? position : 0;
        mode->constants |= *line == '#' ? position : 0;
        mode->numbers |=
            strncmp(line + 1, "num", 3) == 0 && !isalnum((unsigned char)line[4]) ? position : 0;
        line += strcspn(line, ",)\n");
    }
    return length > 0 && *line == ')';
}

bool modes_parse(modes *list, const char *text, struct error *error)
{
    text += text_bom_bytes(text, strlen(text));
    for (size_t line = 1; *text != '\0'; line++) {
        text += strspn(text, BLANKS);
        if (strchr("\n%/", *text) == NULL) {
            struct mode mode = {0};
            bool good = parse_mode(text, &mode);
            VEC_PUSH(list, mode);
            if (!good) {
                return FAIL(error, ERROR_BAD_PROGRAM,
                            "%zu: expected a mode such as link(+a, -b, #c).", line);
            }
        }
        text += strcspn(text, "\n");
        text += *text != '\0';
    }
    return true;
}

void modes_free(modes *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
    }
    free(list->items);
    *list = (modes){0};
}

const struct mode *modes_find(const modes *list, const struct blp_atom *atom, uint64_t bound)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct mode *mode = &list->items[i];
        if (mode->arity == atom->arity && (mode->inputs & ~bound) == 0 &&
            strcmp(mode->name, atom->name.text) == 0) {
            return mode;
        }
    }
    return NULL;
}
