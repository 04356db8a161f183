#include "daemon/json/structure.h"

void structure_to_json(struct json *json, const struct structure_record *record, uint64_t lifetime)
{
    json_begin_object(json, NULL);
    json_whole(json, "structure", record->number);
    json_whole(json, "born", record->born);
    json_whole(json, "lifetime", lifetime);
    json_whole(json, "size", record->size);
    json_whole(json, "hop", record->hop);
    json_texts(json, "fields", record->fields.items, record->fields.count);
    json_end_object(json);
}
