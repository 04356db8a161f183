#include "learner/window/dictionary.h"

#include <assert.h>

uint32_t dictionary_find(const struct dictionary *dictionary, struct blp_term symbol)
{
    struct index_cursor cursor = index_find(&dictionary->index, symbol.hash);
    for (uint32_t at; index_next(&cursor, &at);) {
        if (strcmp(dictionary->entries.items[at].text, symbol.text) == 0) {
            return at;
        }
    }
    return NO_CODE;
}

uint32_t dictionary_acquire(struct dictionary *dictionary, struct blp_term symbol)
{
    uint32_t code = dictionary_find(dictionary, symbol);
    if (code == NO_CODE && strlen(symbol.text) <= CATEGORY_MAX_BYTES) {
        if (dictionary->vacant.count == 0) {
            VEC_PUSH(&dictionary->vacant, (uint32_t)dictionary->entries.count);
            VEC_PUSH(&dictionary->entries, (struct dictionary_entry){0});
        }
        uint32_t at = dictionary->vacant.items[--dictionary->vacant.count];
        dictionary->entries.items[at] =
            (struct dictionary_entry){.text = mem_text(symbol.text), .hash = symbol.hash};
        index_add(&dictionary->index, symbol.hash, at);
        code = at;
    }
    dictionary_hold(dictionary, code);
    return code;
}

bool dictionary_hold(struct dictionary *dictionary, uint32_t code)
{
    bool exists = code < dictionary->entries.count && dictionary->entries.items[code].text != NULL;
    if (exists) {
        dictionary->entries.items[code].holders++;
    }
    return exists;
}

void dictionary_release(struct dictionary *dictionary, uint32_t code)
{

    uint32_t at = code;
    struct dictionary_entry *entry = &dictionary->entries.items[at];
    assert(entry->holders > 0);
    if (--entry->holders == 0) {
        index_remove(&dictionary->index, entry->hash, at);
        free(entry->text);
        entry->text = NULL;
        VEC_PUSH(&dictionary->vacant, at);
    }
}

struct blp_term dictionary_symbol(const struct dictionary *dictionary, uint32_t code)
{

    const struct dictionary_entry *entry = &dictionary->entries.items[code];
    return (struct blp_term){.kind = BLP_SYMBOL, .hash = entry->hash, .text = entry->text};
}

void dictionary_archive(struct archive *archive, struct dictionary *dictionary)
{
    ARCHIVE_VEC(archive, &dictionary->entries);
    for (size_t at = 0; at < dictionary->entries.count; at++) {
        struct dictionary_entry *entry = &dictionary->entries.items[at];
        archive_owned_text(archive, &entry->text);
        if (archive_loading(archive) && entry->text != NULL) {
            entry->hash = blp_symbol(entry->text).hash;
            index_add(&dictionary->index, entry->hash, at);
        }
    }
    ARCHIVE_VEC(archive, &dictionary->vacant);
    bool *listed = mem_alloc(dictionary->entries.count, sizeof *listed);
    for (size_t i = 0; i < dictionary->vacant.count; i++) {
        archive_u32(archive, &dictionary->vacant.items[i]);
        uint32_t at = dictionary->vacant.items[i];
        if (archive_require(archive, at < dictionary->entries.count && !listed[at] &&
                                         dictionary->entries.items[at].text == NULL)) {
            listed[at] = true;
        }
    }
    free(listed);
}

void dictionary_sweep(struct dictionary *dictionary)
{
    for (uint32_t code = 0; code < dictionary->entries.count; code++) {
        if (dictionary_hold(dictionary, code)) {
            dictionary_release(dictionary, code);
        }
    }
}

void dictionary_free(struct dictionary *dictionary)
{
    for (size_t at = 0; at < dictionary->entries.count; at++) {
        free(dictionary->entries.items[at].text);
    }
    free(dictionary->entries.items);
    free(dictionary->vacant.items);
    index_free(&dictionary->index);
    *dictionary = (struct dictionary){0};
}
