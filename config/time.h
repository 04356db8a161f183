/* From the settings under `time` to what the timelines need. */
#ifndef CONFIG_TIME_H
#define CONFIG_TIME_H

#include "config/config.h"
#include "timeline/timelines.h"

struct timeline_limits limits_for_timelines(const struct config *config);

/* Fails unless `time.zone` is empty or the system knows it. */
bool zone_check(const struct config *config, struct error *error);

/* Makes it the process's zone. Call it once, before there are threads. */
void zone_adopt(const struct config *config);

/* What to add to the situation's time, or else to `now_s`, for its hour and weekday. */
double zone_offset_s(const struct config *config, const struct situation *situation, double now_s);

#endif
