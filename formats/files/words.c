#include "formats/files/words.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/hash.h"

static bool is_any_of(const char *text, const char *const *spellings)
{
    for (; *spellings != NULL; spellings++) {
        if ((text[0] | 0x20) == (**spellings | 0x20) && strcasecmp(text, *spellings) == 0) {
            return true;
        }
    }
    return false;
}

bool word_is_missing(const char *text)
{
    static const char *const spellings[] = {"na",   "n/a", "#n/a", "nan", "null",
                                            "<na>", "\\N", "?",    NULL};
    char first = text[0];
    bool may_be =
        (first | 0x20) == 'n' || first == '#' || first == '?' || first == '<' || first == '\\';
    return first == '\0' || (may_be && is_any_of(text, spellings));
}

bool word_is_no_number(const char *text)
{
    static const char *const spellings[] = {
        "-",    "--",      "–",       "—",       ".",     "none",  "nil",    "nat",
        "n.a.", "missing", "#div/0!", "#value!", "#ref!", "#num!", "#null!", NULL};
    return is_any_of(text, spellings);
}

enum truth word_truth(const char *text)
{
    static const char *const yes[] = {"true", "yes", "t",    "y",   "1",
                                      "wahr", "ja",  "vrai", "oui", NULL};
    static const char *const no[] = {"false",  "no",   "f",    "n",   "0",
                                     "falsch", "nein", "faux", "non", NULL};
    return is_any_of(text, yes) ? TRUTH_YES : is_any_of(text, no) ? TRUTH_NO : TRUTH_NEITHER;
}

uint64_t word_hash_folded(const char *text)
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
