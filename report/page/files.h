/* The templates and the style sheet in files/, which the build embeds. */
#ifndef REPORT_PAGE_FILES_H
#define REPORT_PAGE_FILES_H

struct page_file {
    const char *name, *text;
};

/* The last has no name. */
extern const struct page_file PAGE_FILES[];

#endif
