#include "storage/format1/layout.h"

enum { DEEPEST = 256, CURVE_TERMS = 3 };

uint64_t take_whole(struct archive *in)
{
    uint64_t value = 0;
    archive_u64(in, &value);
    return value;
}

void put_whole(struct buffer *out, uint64_t value)
{
    archive_u64(&(struct archive){.out = out}, &value);
}

void put_text(struct buffer *out, const char *text)
{
    archive_text(&(struct archive){.out = out}, text);
}

static const char *closing_bracket(const char *open)
{
    for (int depth = 0;; open++) {
        depth += (*open == '[') - (*open == ']');
        if (depth == 0) {
            return open;
        }
    }
}

/* Returns its steps: each has a score, and all but the last an edge. */
static size_t pass_scale(struct archive *in)
{
    size_t steps = archive_count(in, 0);
    archive_take(in, steps > 0 ? 8 * (2 * steps - 1) : 0);
    return steps;
}

static void pass(struct archive *in, const char *layout, unsigned depth)
{
    for (; *layout != '\0' && *layout != ']' && archive_require(in, depth < DEEPEST); layout++) {
        size_t count = 0;
        switch (*layout) {
        case 'u':
            take_whole(in);
            break;
        case 't':
            archive_text(in, NULL);
            break;
        case 'c': /* unknown, a symbol or a number */
            pass(in, (const char *[]){"", "t", "d"}[archive_small(in, 0, 2)], depth + 1);
            break;
        case 's':
            pass(in, take_whole(in) != 0 ? "duuuu" : "", depth + 1);
            break;
        case 'S':
            pass_scale(in);
            break;
        case 'C':
            count = pass_scale(in);
            archive_take(in, 8 * (1 + count * (1 + CURVE_TERMS + count)));
            break;
        case 'F':
            pass(in, "uudddd[C][uddddddu[F]]", depth + 1);
            break;
        case '[':
            for (count = archive_count(in, 0); count > 0; count--) {
                pass(in, layout + 1, depth + 1);
            }
            layout = closing_bracket(layout);
            break;
        default:
            archive_take(in, *layout == 'd' ? 8 : *layout == 'f' ? 4 : 1);
        }
    }
}

struct slice layout_repeat(struct archive *in, const char *layout, size_t times)
{
    struct archive start = *in;
    for (size_t i = 0; i < times; i++) {
        pass(in, layout, 0);
    }
    return slice_since(start, in);
}
