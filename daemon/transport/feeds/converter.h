/* Turns a feed's message into a request of the protocol, as `blpctl send` does a row. */
#ifndef DAEMON_TRANSPORT_FEEDS_CONVERTER_H
#define DAEMON_TRANSPORT_FEEDS_CONVERTER_H

#include "config/feeds.h"
#include "formats/files/record.h"

/* It must not move. */
struct converter {
    const struct feed_config *config;
    struct columns columns;
    struct record_reader records;
    enum date_order given_order;
    struct arena arena;
};

/* Borrows `config`. Free it even on failure. */
bool converter_init(struct converter *converter, const struct feed_config *config,
                    struct error *error);
void converter_free(struct converter *converter);

/* Appends the request, which has the feed's op whatever the payload says. May change `payload`.
 * `situation` is valid until the next call, and on failure still has the id if that could be read.
 * A score's request leaves it out, since reading it twice would cost more than the score. */
bool converter_apply(struct converter *converter, struct buffer *payload, struct buffer *request,
                     struct situation *situation, struct error *error);

#endif
