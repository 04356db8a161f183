/* The standard streams of both programs. */
#ifndef CONFIG_STREAMS_H
#define CONFIG_STREAMS_H

/* Call it first. It fills the places of those that are closed, which a socket or a database would
 * otherwise take. Reading or writing them still fails. */
void streams_reserve(void);

#endif
