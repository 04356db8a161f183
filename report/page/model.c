/* The page's account of the clauses of the approved model and the candidate, and how they differ.
 */
#include "report/page/sections.h"

static void write_names(struct buffer *out, const cJSON *names)
{
    const cJSON *name = NULL;
    cJSON_ArrayForEach(name, names) {
        html(out, "{t}<b>{t}</b>",
             name == names->child ? ""
             : name->next == NULL ? " and "
                                  : ", ",
             name->valuestring);
    }
}

static const char *pattern_words(const cJSON *pattern)
{
    return !cJSON_IsString(pattern)                 ? "any"
           : strcmp(pattern->valuestring, "?") == 0 ? "unknown"
                                                    : pattern->valuestring;
}

static void write_circumstances(struct buffer *out, const cJSON *clause, const cJSON *row)
{
    const cJSON *columns = json_member(clause, "columns");
    const cJSON *column = columns != NULL ? columns->child : NULL;
    const cJSON *pattern = NULL;
    bool any = false;
    cJSON_ArrayForEach(pattern, json_member(row, "when")) {
        if (column != NULL && cJSON_IsString(pattern)) {
            html(out, "{t} {t} is <b>{t}</b>", any ? " and" : "when",
                 columns->child->next != NULL ? column->valuestring : "it", pattern_words(pattern));
            any = true;
        }
        column = column != NULL ? column->next : NULL;
    }
    html(out, !any                                               ? "when no other row applies"
              : cJSON_IsTrue(json_member(row, "unless_earlier")) ? " and no earlier row applies"
                                                                 : "");
}

static void write_gist(struct buffer *out, const cJSON *clause)
{
    const cJSON *highest = json_member(clause, "highest");
    const cJSON *lowest = json_member(clause, "lowest");
    html(out, "<p>");
    if (has_items(json_member(clause, "conditions"))) {
        html(out, "It holds where ");
        write_names(out, json_member(clause, "conditions"));
        html(out, ". ");
    }
    if (highest != NULL && lowest != NULL) {
        html(out, "The chance is highest ");
        write_circumstances(out, clause, highest);
        html(out, ", and lowest ");
        write_circumstances(out, clause, lowest);
        html(out, ".");
    }
    html(out, "</p>\n");
}

static void write_table(struct buffer *out, const cJSON *clause)
{
    bool measured = json_member(clause, "evidence") != NULL;
    const cJSON *item = NULL;
    html(out, "<div class=wide><table><thead><tr>");
    cJSON_ArrayForEach(item, json_member(clause, "columns")) {
        html(out, "<th>{t}", item->valuestring);
    }
    html(out, "<th class=n>Chance<th class=n>Odds");
    html(out, measured ? "<th class=n>Anomalies since<th class=n>Share<tbody>\n" : "<tbody>\n");
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, json_member(clause, "rows")) {
        html(out, "<tr>");
        cJSON_ArrayForEach(item, json_member(row, "when")) {
            html(out, pattern_words(item) == item->valuestring ? "<td>{t}" : "<td><i>{t}</i>",
                 pattern_words(item));
        }
        double factor = figure(row, "odds_factor");
        html(out, "<td class=n>{p}<td class=n>{t}{g}", figure(row, "p"),
             isnan(factor) ? ""
             : factor >= 1 ? "▲ × "
                           : "▽ ÷ ",
             factor >= 1 ? factor : 1 / factor);
        if (measured) {
            html(out, "<td class=n>{n} of {n}<td class=n>{p}", figure(row, "anomalies"),
                 figure(row, "examples"), figure(row, "anomalies") / figure(row, "examples"));
        }
        html(out, "\n");
    }
    html(out, "</table></div>\n");
}

static void write_evidence(struct buffer *out, const cJSON *report, const cJSON *clause,
                           double model)
{
    html(out, "<p class=fine>");
    if (figure(clause, "rows_omitted") > 0) {
        html(out, "{n} rows are left out; <code>blpctl model{t} {i}</code> prints them all. ",
             figure(clause, "rows_omitted"), reply_text(report, "detector_option"), model);
    }
    const cJSON *evidence = json_member(clause, "evidence");
    evidence = evidence != NULL ? evidence->child : NULL;
    const cJSON *column = NULL;
    cJSON_ArrayForEach(column, json_member(clause, "columns")) {
        const char *warrant = reply_text(evidence, "warrant");
        if (strcmp(warrant, "bet") == 0) {
            html(out, "✓ {t} beat chance by example {n}. ", column->valuestring,
                 figure(evidence, "won_at"));
        } else if (evidence != NULL) {
            html(out,
                 strcmp(warrant, "expert") == 0 ? "{t} is from the starting program. "
                                                : "<b>✕ {t} has not beaten chance.</b> ",
                 column->valuestring);
        }
        evidence = evidence != NULL ? evidence->next : NULL;
    }
    html(out, "<br><code>{t}</code></p>\n", reply_text(clause, "text"));
}

static void write_clauses(struct buffer *out, const cJSON *report, const cJSON *program,
                          double model)
{
    double number = 0;
    const cJSON *clause = NULL;
    cJSON_ArrayForEach(clause, json_member(program, "clauses")) {
        html(out, "<section class=clause><h3>{n}. ", ++number);
        html(out, has_items(json_member(clause, "columns")) ? "By "
                  : has_items(json_member(clause, "rows"))  ? "A fixed adjustment"
                                                            : "A rule");
        write_names(out, json_member(clause, "columns"));
        html(out, "{t}</h3>\n",
             cJSON_IsFalse(json_member(clause, "learned")) ? " (written by an expert)" : "");
        write_gist(out, clause);
        if (has_items(json_member(clause, "rows"))) {
            write_table(out, clause);
        }
        write_evidence(out, report, clause, model);
        html(out, "</section>\n");
    }
}

static void write_start(struct buffer *out, const cJSON *program)
{
    if (!isnan(figure(program, "base_rate"))) {
        html(out,
             "A score starts from a chance of {p}, and in each clause the first row that matches "
             "multiplies or divides the odds. ",
             figure(program, "base_rate"));
    }
}

/* While it is still the candidate, it is shown once, with its counts. */
void section_approved_clauses(struct buffer *out, const cJSON *report)
{
    const cJSON *program = json_member(report, "approved_program");
    double model = figure(json_member(report, "approved"), "model");
    if (program != NULL && model != figure(report, "candidate")) {
        html(out,
             "<h2>What the approved model says</h2>\n<p>Model {i} raises an alarm at a score of "
             "{p} or more. ",
             model, figure(program, "threshold"));
        write_start(out, program);
        html(out, "</p>\n");
        write_clauses(out, report, program, model);
    }
}

void section_clauses(struct buffer *out, const cJSON *report)
{
    const cJSON *program = json_member(report, "program");
    const cJSON *approved = json_member(report, "approved");
    html(out, "<h2>What the {t} says</h2>\n",
         approved != NULL && figure(approved, "model") != figure(report, "candidate") ? "candidate"
                                                                                      : "model");
    if (program == NULL) {
        html(out,
             json_member(report, "candidate") == NULL
                 ? "<p>There is no clause yet, so every situation gets the same score.</p>\n"
                 : "<p>A stored report has no clauses. <code>blpctl model{t} {i}</code> prints "
                   "them.</p>\n",
             reply_text(report, "detector_option"), figure(report, "candidate"));
        return;
    }
    html(out,
         "<p>Model {i} was frozen at example {n}, and raises an alarm at a score of {p} or more. ",
         figure(report, "candidate"), figure(program, "frozen_at"), figure(program, "threshold"));
    write_start(out, program);
    html(out,
         "“Since” counts the labelled examples that met the row after the model was frozen.</p>\n");
    write_clauses(out, report, program, figure(report, "candidate"));
}

static void write_rate_row(struct buffer *out, const char *name, const char *key,
                           const cJSON *report)
{
    html(out, "<tr><th>{t}", name);
    const cJSON *owners[] = {json_member(report, "approved"), report};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        const cJSON *rate = json_member(owners[i], key);
        html(out, isnan(figure(rate, "estimate")) ? "<td>unknown" : "<td>{p} ({p} to {p})",
             figure(rate, "estimate"), figure(rate, "lower"), figure(rate, "upper"));
    }
}

static void write_clause_change(struct buffer *out, const cJSON *change)
{
    const char *kind = reply_text(change, "change");
    const cJSON *largest = json_member(change, "largest");
    html(out, "<li>{t} ",
         strcmp(kind, "added") == 0     ? "+ New:"
         : strcmp(kind, "removed") == 0 ? "− Gone:"
                                        : "= Kept:");
    html(out, has_items(json_member(change, "columns")) ? "the clause on " : "<code>{t}</code>",
         reply_text(change, "text"));
    write_names(out, json_member(change, "columns"));
    html(out, ".");
    if (figure(change, "rows_added") + figure(change, "rows_removed") > 0) {
        html(out, " Rows: {n} new, {n} gone.", figure(change, "rows_added"),
             figure(change, "rows_removed"));
    }
    if (largest != NULL) {
        html(out, " The largest move is from {p} to {p}, ", figure(largest, "before"),
             figure(largest, "after"));
        write_circumstances(out, change, largest);
        html(out, ".");
    }
    html(out, "\n");
}

void section_changes(struct buffer *out, const cJSON *report)
{
    const cJSON *approved = json_member(report, "approved");
    const cJSON *changes = json_member(report, "changes");
    const cJSON *program = json_member(report, "program");
    html(out, "<h2>Since the last approval</h2>\n");
    if (approved == NULL) {
        html(out, "<p>No model is approved, so scores come from the live tables, which change with "
                  "every label.</p>\n");
        return;
    }
    html(out, "<p>Model {i} was approved {n} examples ago{t}.", figure(approved, "model"),
         figure(approved, "age"),
         cJSON_IsTrue(json_member(approved, "stale"))
             ? ". ⚠ That approval is older than one maintenance interval"
             : "");
    bool same = figure(approved, "model") == figure(report, "candidate");
    if (same) {
        html(out, " It is still the candidate.");
    } else if (!isnan(figure(changes, "only_candidate_alarms"))) {
        html(out, " The candidate would add alarms on {p} of situations, and drop them on {p}.",
             figure(changes, "only_candidate_alarms"), figure(changes, "only_approved_alarms"));
    }
    html(out,
         "</p>\n<table><thead><tr><td><th>Approved: model {i}<th>Candidate: model {i}<tbody>\n",
         figure(approved, "model"), figure(report, "candidate"));
    write_rate_row(out, "False alarms", "false_rate", report);
    write_rate_row(out, "Missed anomalies", "missed_rate", report);
    html(out,
         "<tr><th>Threshold<td>{p}<td>{p}<tr><th>Starting chance<td>{p}<td>{p}</table>\n<ul "
         "class=bare>",
         figure(approved, "threshold"), figure(program, "threshold"),
         figure(changes, "base_rate_before"), figure(program, "base_rate"));
    const cJSON *listed = same ? NULL : json_member(changes, "clauses");
    const cJSON *change = NULL;
    cJSON_ArrayForEach(change, listed) {
        write_clause_change(out, change);
    }
    html(out, "</ul>\n");
}
