#include "formats/files/words.h"

#include <stddef.h>
#include <strings.h>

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
