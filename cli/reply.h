/* Prints the parts of replies that several commands share, to standard output. */
#ifndef CLI_REPLY_H
#define CLI_REPLY_H

#include <cjson/cJSON.h>

/* All of it, on one line. */
void show_json(const cJSON *reply);
/* An array of strings, separated by commas. */
void show_list(const cJSON *list);
/* The member `graphviz` if there is one, or else the `reasons`. */
void show_explanation(const cJSON *reply);
/* The answer to a query, with its explanation. */
void show_posterior(const cJSON *reply);
/* For a reply that has a `seq`. */
void show_stored(const cJSON *reply);

#endif
