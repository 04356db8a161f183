/* Messages on standard error, with syslog priorities when the journal is reading. Any thread. */
#ifndef DAEMON_SYSTEM_JOURNAL_H
#define DAEMON_SYSTEM_JOURNAL_H

/* In the order of the words of `log_level`. */
enum journal_level { JOURNAL_ERROR, JOURNAL_WARNING, JOURNAL_NOTICE, JOURNAL_INFO };

void journal_set_level(enum journal_level level);
__attribute__((format(printf, 2, 3))) void journal(enum journal_level level, const char *format,
                                                   ...);

#endif
