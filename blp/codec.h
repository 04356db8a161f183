/* Constants and facts in binary archives. What is loaded points into the archive's bytes and into
 * `arena`. */
#ifndef BLP_CODEC_H
#define BLP_CODEC_H

#include "base/archive.h"
#include "blp/table.h"
#include "blp/term.h"

void blp_archive_constant(struct archive *archive, struct blp_term *term);
void blp_archive_fact(struct archive *archive, struct blp_fact *fact, struct arena *arena);

void blp_archive_facts(struct archive *archive, struct blp_fact **facts, size_t *count,
                       struct arena *arena);

/* A set is loaded into `arena`. */
void blp_archive_pattern(struct archive *archive, struct blp_pattern *pattern, struct arena *arena);

#endif
