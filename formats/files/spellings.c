#include "formats/files/spellings.h"

#include <strings.h>

#include "base/hash.h"

enum { WATCHED_ROWS = 1000, MOST_SPELLINGS = 16384, LONGEST_SPELLING = 64 };

struct spelling {
    uint64_t hash; /* of the field and the folded text */
    const char *text;
};

/* Moves past a character. A full-width one stands for its ASCII, and every Latin letter with an
 * accent for one mark, whether the accent is part of it or follows it. */
static char fold_character(const char **text)
{
    const unsigned char *bytes = (const unsigned char *)*text;
    int folded = bytes[0];
    size_t length = 1;
    if ((bytes[0] >= 0xc3 && bytes[0] <= 0xc5) || (bytes[0] < 0x80 && bytes[1] == 0xcc)) {
        folded = '\1';
        length = bytes[0] < 0x80 ? 3 : 2;
    } else if (bytes[0] == 0xef && (bytes[1] == 0xbc || bytes[1] == 0xbd)) {
        folded = (bytes[1] - 0xbc) * 0x40 + bytes[2] - 0x60;
        length = 3;
    }
    *text += length > 1 ? strnlen(*text, length) : 1;
    return (char)(folded >= 'A' && folded <= 'Z' ? folded | 0x20 : folded);
}

/* Without letter case, the spaces around it, or a last full stop. */
static uint64_t hash_folded(const char *text)
{
    char folded[LONGEST_SPELLING];
    size_t length = 0;
    for (text += strspn(text, " "); *text != '\0';) {
        folded[length++] = fold_character(&text);
    }
    while (length > 0 && (folded[length - 1] == ' ' || folded[length - 1] == '.')) {
        length--;
    }
    return length > 0 ? hash_bytes(folded, length) : 0;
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
        /* Texts of one length that differ beyond case have different accents. */
        if (strcmp(first, field->value.text) != 0 && (strlen(first) != strlen(field->value.text) ||
                                                      strcasecmp(first, field->value.text) == 0)) {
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
