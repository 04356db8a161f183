/* blpctl query --program: asks a program in a file, with no daemon. */
#ifndef CLI_OFFLINE_QUERY_H
#define CLI_OFFLINE_QUERY_H

#include "blp/infer/query.h"
#include "config/arguments.h"

/* Prints the posterior of --atom given --evidence and --facts. */
bool query_file(const struct arguments *arguments, struct blp_limits limits, struct error *error);

#endif
