/* Situations to and from JSON. */
#ifndef FORMATS_SITUATION_H
#define FORMATS_SITUATION_H

#include "formats/json/read.h"
#include "formats/json/write.h"
#include "situation/situation.h"

enum { SITUATION_MAX_ID_BYTES = 512, SITUATION_MAX_KEY_BYTES = 255 };

#define SITUATION_KEY_NAMES "id", "time", "label", "data", "facts"
/* The same, ending in NULL. */
extern const char *const SITUATION_KEYS[];

/* Reads those keys and ignores others. The result borrows from `object` and `arena`. */
bool situation_from_json(const cJSON *object, struct arena *arena, struct situation *situation,
                         struct error *error);
/* Reads an object as the situation's `data`. Text that `is_ascii` has no accents to compose. */
bool situation_data_from_json(const cJSON *object, bool is_ascii, struct arena *arena,
                              struct situation *situation, struct error *error);
/* An id is text or a whole number, which stands for its digits. */
bool id_from_term(struct blp_term term, struct arena *arena, const char **id, struct error *error);
/* A time is ISO 8601 text or seconds since 1970. */
bool time_from_term(struct blp_term term, struct situation *situation, struct error *error);

/* Writes the situation's members into an open object. */
void situation_to_json(struct json *json, const struct situation *situation);
void label_to_json(struct json *json, const char *key, enum label label);

#endif
