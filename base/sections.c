#include "base/sections.h"

#include "base/hash.h"

struct seal {
    uint64_t length, checksum;
};

size_t section_begin(struct buffer *out, const char *tag, unsigned version)
{
    struct archive archive = archive_saver(out);
    archive_text(&archive, tag);
    archive_small(&archive, version, UINT32_MAX);
    buffer_append(out, &(struct seal){0}, sizeof(struct seal));
    return out->length;
}

void section_end(struct buffer *out, size_t start)
{
    struct seal seal = {out->length - start, hash_bytes(out->data + start, out->length - start)};
    memcpy(out->data + start - sizeof seal, &seal, sizeof seal);
}

void sections_save(const struct section *table, size_t count, void *owner, struct buffer *out)
{
    for (size_t i = 0; i < count; i++) {
        const struct section *section = &table[i];
        struct archive archive = {.out = out, .version = section->version};
        size_t start = section_begin(out, section->tag, section->version);
        section->archive(&archive, owner);
        section_end(out, start);
    }
}

/* Its version is 0 if there is none, and it has failed if there is damage in it or on the way. */
static struct archive find(struct archive all, const char *tag)
{
    while (all.remaining > 0 && !all.failed) {
        struct seal seal;
        const char *own = archive_text(&all, NULL);
        unsigned version = archive_small(&all, 0, UINT32_MAX);
        archive_array(&all, &seal, 1, sizeof seal);
        const unsigned char *content = archive_take(&all, seal.length);
        if (archive_require(&all, own != NULL) && own != NULL && strcmp(own, tag) == 0) {
            return (struct archive){.in = content,
                                    .remaining = seal.length,
                                    .version = version,
                                    .failed = hash_bytes(content, seal.length) != seal.checksum};
        }
    }
    return (struct archive){.failed = all.failed};
}

bool sections_load(const struct section *table, size_t count, void *owner, const void *bytes,
                   size_t length, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct section *section = &table[i];
        struct archive archive = find(archive_loader(bytes, length), section->tag);
        if (section->durable && archive.version > section->version) {
            return FAIL(
                error, ERROR_DAMAGED,
                "its section \"%s\" has version %u, from a newer release; this one reads up to %u",
                section->tag, archive.version, section->version);
        }
        if ((section->durable || archive.version == section->version) &&
            archive_require(&archive, archive.version > 0)) {
            section->archive(&archive, owner);
            archive_require(&archive, archive.remaining == 0);
        }
        if (archive.failed) {
            return FAIL(error, ERROR_DAMAGED, "its section \"%s\" is damaged", section->tag);
        }
    }
    return true;
}
