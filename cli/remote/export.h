/* The decision log as CSV, for a spreadsheet. */
#ifndef CLI_REMOTE_EXPORT_H
#define CLI_REMOTE_EXPORT_H

#include "config/arguments.h"

/* Writes every decision from --after, --from and --to to standard output, a page at a time. */
enum exit_status export_decisions(const struct arguments *arguments, struct error *error);

#endif
