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
 * `id` gets the record's id or NULL, also on failure, and is valid until the next call. */
bool converter_apply(struct converter *converter, struct buffer *payload, struct buffer *request,
                     const char **id, struct error *error);

#endif
