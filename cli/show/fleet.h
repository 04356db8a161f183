/* The member `fleet` of a status or a report, for the terminal. */
#ifndef CLI_SHOW_FLEET_H
#define CLI_SHOW_FLEET_H

#include <cjson/cJSON.h>

/* Prints nothing for NULL. Each line starts with `prefix`. */
void fleet_show(const cJSON *fleet, const char *prefix);

#endif
