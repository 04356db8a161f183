#include "novelty/novelty.h"

enum { SHARE_PARTS = 10000 };

void novelty_archive(struct archive *archive, struct novelty *novelty)
{
    archive_bool(archive, &novelty->is_known);
    if (novelty->is_known) {
        novelty->share =
            archive_small(archive, (unsigned)lrint(novelty->share * SHARE_PARTS), SHARE_PARTS) /
            (double)SHARE_PARTS;
        archive_u32(archive, &novelty->kind);
        archive_u64(archive, &novelty->subjects);
        novelty->words = archive_text(archive, novelty->words);
    }
}
