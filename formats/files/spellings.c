#include "formats/files/spellings.h"

#include <utf8proc.h>

#include "base/hash.h"

enum { WATCHED_ROWS = 1000, MOST_SPELLINGS = 16384, LONGEST_SPELLING = 64 };

struct spelling {
    uint64_t hash; /* of the field and the folded text */
    const char *text;
};

/* In Unicode's form for matching, and without the spaces around it or a last full stop. */
static uint64_t hash_folded(const char *text)
{
    char *folded = (char *)utf8proc_NFKC_Casefold((const uint8_t *)text);
    const char *start = folded != NULL ? folded + strspn(folded, " ") : text;
    size_t length = strlen(start);
    while (length > 0 && (start[length - 1] == ' ' || start[length - 1] == '.')) {
        length--;
    }
    uint64_t hash = hash_bytes(start, length);
    free(folded);
    return hash;
}

static const char *first_spelling(struct spellings *spellings, const char *key, const char *text)
{
    uint64_t hash = hash_mix(hash_bytes(key, strlen(key))) ^ hash_folded(text);
    struct index_cursor cursor = index_find(&spellings->index, (uint32_t)hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (spellings->met.items[at].hash == hash) {
            return spellings->met.items[at].text;
        }
    }
    if (spellings->met.count < MOST_SPELLINGS) {
        index_add(&spellings->index, (uint32_t)hash, spellings->met.count);
        VEC_PUSH(&spellings->met,
                 (struct spelling){hash, arena_text(&spellings->texts, text, strlen(text))});
    }
    return text;
}

void spellings_observe(struct spellings *spellings, const struct situation *situation,
                       struct warnings *warnings)
{
    if (++spellings->rows > WATCHED_ROWS) {
        return;
    }
    for (size_t i = 0; !spellings->warned && i < situation->data.count; i++) {
        const struct datum *field = &situation->data.items[i];
        if (field->kind != DATUM_VALUE || field->value.kind != BLP_SYMBOL ||
            strlen(field->value.text) >= LONGEST_SPELLING) {
            continue;
        }
        const char *first = first_spelling(spellings, field->key, field->value.text);
        if (strcmp(first, field->value.text) != 0) {
            spellings->warned = true;
            warnings_add(warnings, "\"%s\" and \"%s\" in \"%.80s\" are read as two categories",
                         first, field->value.text, field->key);
        }
    }
}

void spellings_free(struct spellings *spellings)
{
    free(spellings->met.items);
    index_free(&spellings->index);
    arena_free(&spellings->texts);
}
