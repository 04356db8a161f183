#include "config/time.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

struct timeline_limits limits_for_timelines(const struct config *config)
{
    return (struct timeline_limits){config->time.megabytes * 1000000, config->time.candidates};
}

/* The C library takes a zone that it does not know for UTC, without a word. */
bool zone_check(const struct config *config, struct error *error)
{
    char path[CONFIG_TEXT_BYTES + 32];
    struct stat file;
    snprintf(path, sizeof path, "/usr/share/zoneinfo/%s", config->time.zone);
    return config->time.zone[0] == '\0' || (stat(path, &file) == 0 && S_ISREG(file.st_mode)) ||
           FAIL(error, ERROR_BAD_SETTING,
                "time.zone: there is no zone \"%.80s\" in /usr/share/zoneinfo; write one like "
                "Europe/Oslo",
                config->time.zone);
}

void zone_adopt(const struct config *config)
{
    if (config->time.zone[0] != '\0') {
        setenv("TZ", config->time.zone, 1);
        tzset();
    }
}

double zone_offset_s(const struct config *config, const struct situation *situation, double now_s)
{
    double time_s = situation->has_time ? situation->time_s : now_s;
    struct tm parts;
    return config->time.zone[0] != '\0' && situation->zone.kind != ZONE_LOCAL &&
                   fabs(time_s) < FURTHEST_TIME_S &&
                   localtime_r(&(time_t){(time_t)floor(time_s)}, &parts) != NULL
               ? (double)parts.tm_gmtoff
               : situation->zone.offset_s;
}
