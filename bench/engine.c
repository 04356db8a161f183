/* A noisy-or query over observed neighbours, grounding included, at two sizes. */
#include <stdio.h>
#include <time.h>

#include "blp/infer/query.h"
#include "blp/text/parse.h"

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double query_s(int neighbours)
{
    struct buffer text = {0};
    buffer_puts(&text, "combine alarm/1 noisy_or. burglary(Y) { 0.1 }.\n"
                       "alarm(X) | neighbour(X, Y), burglary(Y) { true : 0.02  false : 0.001 }.\n");
    for (int i = 0; i < neighbours; i++) {
        buffer_printf(&text, "neighbour(home, n%d). burglary(n%d) = %s.\n", i, i,
                      i % 3 ? "false" : "true");
    }
    struct error error;
    struct blp_term home = blp_symbol("home");
    struct blp_program *program = blp_parse_program(text.data, &error);
    struct blp_query query = {program, .atom = {blp_symbol("alarm"), &home, 1},
                              .limits = {UINT32_MAX, UINT32_MAX}};
    int repeats = 500000 / neighbours;
    double started = cpu_s();
    for (int i = 0; i < repeats; i++) {
        struct blp_answer answer;
        if (!blp_ask(&query, &answer, &error)) {
            fprintf(stderr, "%s\n", error.message);
            exit(1);
        }
        blp_answer_free(&answer);
    }
    double seconds = (cpu_s() - started) / repeats;
    blp_program_free(program);
    buffer_free(&text);
    return seconds;
}

int main(void)
{
    /* The best of several rounds, taken in turn, so that a busy moment spoils neither. */
    double few = INFINITY;
    double many = INFINITY;
    for (int round = 0; round < 5; round++) {
        few = fmin(few, query_s(50));
        many = fmin(many, query_s(500));
    }
    printf("50 neighbours: %.3f ms\n500 neighbours: %.3f ms, which is %.1f times as long\n",
           few * 1e3, many * 1e3, many / few);
    return 0;
}
