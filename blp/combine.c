#include "blp/combine.h"

#include <stddef.h>

const char *const BLP_RULE_NAMES[] = {"log_odds", NULL};
