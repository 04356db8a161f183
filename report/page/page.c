/* Fills in the templates of files/ from JSON. A value is always written as text.
 *
 *   {{VALUE}}, {{VALUE|FORM}}    forms.h lists the forms
 *   {{#if TEST}} {{elif TEST}} {{else}} {{/if}}
 *   {{#with VALUE}} {{/with}}    if it is there, with it as the current value
 *   {{#each VALUE}} {{else}} {{/each}}   also #known, without nulls, and #latest, the last few
 * first
 *   {{> FILE}}, {{> page}}       another file; the page that the frame is for
 *   {{>> structures}}, {{>> errors}}     plots
 *   {{! a comment}}
 *
 * A VALUE is 'text', a number, false, `A / B`, or a path such as load.budget or rows.0.p. A path
 * starts at the current value, which is `.`, or after `../` at the one around it, after `/` at the
 * reply, and after
 * `$` at the site. In a loop, the key `@` is the item at the same position, and there are @key,
 * @number, @first, @last and @nested. A TEST is a VALUE that is there and not false or empty, `A is
 * B` or `A over B`, each perhaps after `not`, and joined by `and` or by `or`. */
#include "report/page/page.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "formats/json/read.h"
#include "report/page/files.h"
#include "report/page/forms.h"
#include "report/page/plots.h"

enum { TAG_BYTES = 160, LATEST_SHOWN = 30 };

struct drawing {
    struct buffer *out;
    const char *page;
    const cJSON *reply, *site;
};

struct scope {
    const cJSON *value;
    const struct scope *outer;
    int position, drawn; /* in the innermost loop */
    bool is_last;
};

/* A path's value is borrowed, and any other is made here. */
struct operand {
    cJSON made;
    const cJSON *value; /* NULL for none */
};

static const char *find_file(const char *name)
{
    const struct page_file *file = PAGE_FILES;
    while (file->name != NULL && strcmp(file->name, name) != 0) {
        file++;
    }
    assert(file->name != NULL);
    return file->text;
}

static const cJSON *follow(const struct drawing *drawing, const struct scope *scope, char *path)
{
    int position = scope->position;
    for (; strncmp(path, "../", 3) == 0 && scope->outer != NULL; path += 3) {
        scope = scope->outer;
    }
    const cJSON *value = *path == '/'   ? drawing->reply
                         : *path == '$' ? drawing->site
                                        : scope->value;
    path += *path == '/' || *path == '$';
    for (const char *key; value != NULL && (key = strsep(&path, ".")) != NULL;) {
        if (strcmp(key, "@") == 0 || isdigit((unsigned char)*key)) {
            value = cJSON_GetArrayItem(value, *key == '@' ? position : *key - '0');
        } else if (*key != '\0') {
            value = cJSON_IsObject(value) ? json_member(value, key) : NULL;
        }
    }
    return cJSON_IsNull(value) ? NULL : value;
}

static void read_operand(const struct drawing *drawing, const struct scope *scope, char **words,
                         struct operand *operand)
{
    char *word = strsep(words, " ");
    cJSON *made = &operand->made;
    *operand = (struct operand){.made.type = cJSON_Number, .value = made};
    assert(word != NULL);
    if (*word == '\'') {
        word[strlen(word) - 1] = '\0';
        *made = (cJSON){.type = cJSON_String, .valuestring = word + 1};
    } else if (strcmp(word, "@key") == 0) {
        *made = (cJSON){.type = cJSON_String,
                        .valuestring = scope->value != NULL ? scope->value->string : NULL};
    } else if (strcmp(word, "@number") == 0) {
        made->valuedouble = scope->drawn + 1;
    } else if (strcmp(word, "@first") == 0 || strcmp(word, "@last") == 0) {
        made->type =
            (word[1] == 'f' ? scope->drawn == 0 : scope->is_last) ? cJSON_True : cJSON_False;
    } else if (strcmp(word, "@nested") == 0) {
        made->type = scope->value != NULL && scope->value->child != NULL ? cJSON_True : cJSON_False;
    } else if (strcmp(word, "false") == 0) {
        made->type = cJSON_False;
    } else if (*word == '.' || !number_parse(word, &made->valuedouble)) {
        operand->value = follow(drawing, scope, word);
    }
    if (*words != NULL && strncmp(*words, "/ ", 2) == 0) {
        struct operand divisor;
        *words += 2;
        read_operand(drawing, scope, words, &divisor);
        double quotient =
            cJSON_GetNumberValue(operand->value) / cJSON_GetNumberValue(divisor.value);
        *made = (cJSON){.type = cJSON_Number, .valuedouble = quotient};
        operand->value = made;
    }
}

static bool take_word(char **words, const char *word)
{
    size_t length = strlen(word);
    bool is_there = *words != NULL && strncmp(*words, word, length) == 0 && (*words)[length] == ' ';
    *words = is_there ? *words + length + 1 : *words;
    return is_there;
}

static bool is_something(const cJSON *value)
{
    return value != NULL && !cJSON_IsFalse(value) &&
           !((cJSON_IsArray(value) || cJSON_IsObject(value)) && value->child == NULL) &&
           !(cJSON_IsString(value) &&
             (value->valuestring == NULL || value->valuestring[0] == '\0'));
}

static bool holds(const struct drawing *drawing, const struct scope *scope, char *words)
{
    struct operand left;
    struct operand right;
    bool negated = take_word(&words, "not");
    read_operand(drawing, scope, &words, &left);
    bool truth = is_something(left.value);
    if (take_word(&words, "is")) {
        read_operand(drawing, scope, &words, &right);
        truth = left.value != NULL &&
                (left.value == right.value ||
                 (left.value->child == NULL && cJSON_Compare(left.value, right.value, true)));
    } else if (take_word(&words, "over")) {
        read_operand(drawing, scope, &words, &right);
        truth = cJSON_GetNumberValue(left.value) > cJSON_GetNumberValue(right.value);
    }
    truth = truth != negated;
    return take_word(&words, "and")  ? truth && holds(drawing, scope, words)
           : take_word(&words, "or") ? truth || holds(drawing, scope, words)
                                     : truth;
}

/* A template's line breaks and indents leave one space, or one break before a tag. */
static void put_markup(struct buffer *out, const char *markup, const char *end)
{
    while (markup < end) {
        size_t length = strcspn(markup, "\n");
        length = length < (size_t)(end - markup) ? length : (size_t)(end - markup);
        buffer_append(out, markup, length);
        markup += length;
        if (markup < end) {
            markup += strspn(markup, "\n ");
            while (out->length > 0 && strchr("\n ", out->data[out->length - 1]) != NULL) {
                buffer_truncate(out, out->length - 1);
            }
            buffer_puts(out, out->length == 0 ? "" : *markup == '<' ? "\n" : " ");
        }
    }
}

/* Moves past the next tag, and copies it. At the end there is an empty one. */
static void next_tag(struct buffer *out, const char **at, char *tag)
{
    const char *start = strstr(*at, "{{");
    const char *end = start != NULL ? strstr(start, "}}") : NULL;
    if (out != NULL) {
        put_markup(out, *at, end != NULL ? start : *at + strlen(*at));
    }
    assert(end == NULL || start[2] == '!' || end - start < TAG_BYTES);
    snprintf(tag, TAG_BYTES, "%.*s", end != NULL ? (int)(end - start - 2) : 0,
             end != NULL ? start + 2 : "");
    *at = end != NULL ? end + 2 : "";
}

static bool ends_part(const char *tag)
{
    return tag[0] == '\0' || strcmp(tag, "else") == 0 || strncmp(tag, "elif ", 5) == 0 ||
           strcmp(tag, "/if") == 0 || strcmp(tag, "/with") == 0 || strcmp(tag, "/each") == 0;
}

static void draw_part(const struct drawing *drawing, const struct scope *scope, const char **at,
                      char *tag);

/* Returns whether it drew any item. */
static bool draw_loop(const struct drawing *drawing, const struct scope *scope, const char *body,
                      const char *kind, const cJSON *list)
{
    bool backwards = strcmp(kind, "#latest") == 0;
    const cJSON *first = list != NULL ? list->child : NULL;
    struct scope inner = {first != NULL && backwards ? first->prev : first, .outer = scope};
    for (; inner.value != NULL; inner.position++) {
        inner.is_last = backwards ? inner.value == first || inner.position + 1 == LATEST_SHOWN
                                  : inner.value->next == NULL;
        if (strcmp(kind, "#known") != 0 || !cJSON_IsNull(inner.value)) {
            char tag[TAG_BYTES];
            draw_part(drawing, &inner, &(const char *){body}, tag);
            inner.drawn++;
        }
        inner.value = inner.is_last ? NULL : backwards ? inner.value->prev : inner.value->next;
    }
    return inner.drawn > 0;
}

/* With no scope, this and the next only move past. */
static void draw_block(const struct drawing *drawing, const struct scope *scope, const char **at,
                       char *tag)
{
    for (bool is_done = scope == NULL; tag[0] != '/' && tag[0] != '\0';) {
        char *words = tag;
        const char *kind = strsep(&words, " ");
        const struct scope *chosen = NULL;
        struct scope inner;
        if (is_done) {
            draw_part(drawing, NULL, at, tag);
            continue;
        }
        if (words == NULL || strcmp(kind, "#if") == 0 || strcmp(kind, "elif") == 0) {
            chosen = words == NULL || holds(drawing, scope, words) ? scope : NULL;
        } else if (strcmp(kind, "#with") == 0) {
            inner = (struct scope){follow(drawing, scope, words), scope, scope->position,
                                   scope->drawn, scope->is_last};
            chosen = is_something(inner.value) ? &inner : NULL;
        } else {
            is_done = draw_loop(drawing, scope, *at, kind, follow(drawing, scope, words));
        }
        is_done = is_done || chosen != NULL;
        draw_part(drawing, chosen, at, tag);
    }
}

static void draw_file(const struct drawing *drawing, const struct scope *scope, const char *name)
{
    char tag[TAG_BYTES];
    bool is_page = strcmp(name, "page") == 0;
    snprintf(tag, sizeof tag, "%s%s", is_page ? drawing->page : name,
             strchr(name, '.') != NULL ? "" : ".html");
    const char *text = find_file(tag);
    draw_part(drawing, scope, &text, tag);
    /* A file may be put in the middle of a sentence. */
    if (drawing->out->length > 0 && drawing->out->data[drawing->out->length - 1] == ' ') {
        buffer_truncate(drawing->out, drawing->out->length - 1);
    }
}

static void draw_tag(const struct drawing *drawing, const struct scope *scope, char *tag)
{
    if (take_word(&tag, ">>")) {
        (strcmp(tag, "errors") == 0 ? plots_of_errors : plots_of_structures)(drawing->out,
                                                                             drawing->reply);
    } else if (take_word(&tag, ">")) {
        draw_file(drawing, scope, tag);
    } else if (tag[0] != '!') {
        struct operand operand;
        char *words = strsep(&tag, "|");
        read_operand(drawing, scope, &words, &operand);
        form_write(drawing->out, tag != NULL ? tag : "", operand.value);
    }
}

/* Up to the tag that ends this part of a block, which is left in `tag`. */
static void draw_part(const struct drawing *drawing, const struct scope *scope, const char **at,
                      char *tag)
{
    struct buffer *out = scope != NULL ? drawing->out : NULL;
    for (next_tag(out, at, tag); !ends_part(tag); next_tag(out, at, tag)) {
        if (tag[0] == '#') {
            draw_block(drawing, scope, at, tag);
        } else if (scope != NULL) {
            draw_tag(drawing, scope, tag);
        }
    }
}

void page_draw(struct buffer *out, const char *name, const cJSON *reply, const cJSON *site)
{
    draw_file(&(struct drawing){out, name, reply, site}, &(struct scope){.value = reply}, "frame");
    buffer_put(out, '\n');
}
