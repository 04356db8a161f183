#include "report/page/page.h"

#include <stdio.h>

#include "base/text.h"
#include "report/page/sections.h"
#include "report/service.h"

enum { APPROVALS_SHOWN = 30 };

/* Backticks mark commands and settings. */
static void write_sentence(struct buffer *out, const char *sentence)
{
    char *copy = mem_text(sentence);
    bool code = false;
    for (char *rest = copy, *part; (part = strsep(&rest, "`")) != NULL; code = !code) {
        html(out, code ? "<code>{t}</code>" : "{t}", part);
    }
    free(copy);
}

static void write_advice(struct buffer *out, const cJSON *report)
{
    html(out, has_items(json_member(report, "advice")) ? "<h2>What to do</h2><ol>\n" : "<ol>");
    const cJSON *sentence = NULL;
    cJSON_ArrayForEach(sentence, json_member(report, "advice")) {
        html(out, "<li>");
        write_sentence(out, cJSON_IsString(sentence) ? sentence->valuestring : "");
    }
    html(out, "</ol>");
}

static bool needs_attention(const cJSON *report)
{
    return strcmp(reply_text(report, "service"), "attention") == 0;
}

static bool leads_with_service(const cJSON *report)
{
    return needs_attention(report) || strcmp(reply_text(report, "service"), "ok") == 0;
}

static void section_service(struct buffer *out, const cJSON *report)
{
    const cJSON *approved = json_member(report, "approved");
    html(out, "<div id=service class=\"banner {t}\"><h1>{t}</h1><p>", reply_text(report, "service"),
         needs_attention(report) ? "⚠ The model in service needs attention"
                                 : "✓ The model in service shows no fault");
    html(out,
         cJSON_IsTrue(json_member(approved, "serves"))
             ? "Scores come from model {i}, which is approved."
             : "Scores come from the live tables.",
         figure(approved, "model"));
    html(out, "</p><ul>\n");
    const cJSON *reason = NULL;
    cJSON_ArrayForEach(reason, json_member(report, "service_reasons")) {
        html(out, "<li>{t}\n", cJSON_IsString(reason) ? reason->valuestring : "");
    }
    html(out, "</ul>");
    write_advice(out, report);
    html(out, "</div>\n");
}

/* Below the model in service it is drawn plainly, so that it cannot be taken for an all-clear. */
static void section_verdict(struct buffer *out, const cJSON *report)
{
    bool aside = leads_with_service(report);
    bool ready = strcmp(reply_text(report, "verdict"), "ready") == 0;
    html(out, "<div id=verdict class=\"banner {t}\"><h1>{t}{t}</h1><p>",
         aside   ? "aside"
         : ready ? "ready"
                 : "not_ready",
         aside ? "The candidate: " : "", ready ? "✓ Ready" : "✕ Not ready");
    if (ready) {
        html(out,
             needs_attention(report) ? "Model {i} passes every check on the labelled examples."
                                     : "Model {i} can run unattended for the next {n} examples.",
             figure(report, "candidate"), figure(report, "interval"));
    } else {
        html(out, "Do not leave {t} unattended until every check passes.",
             json_member(report, "approved") != NULL ? "a newer model" : "the model");
    }
    html(out, "</p>\n");
    if (!aside) {
        write_advice(out, report);
    }
    html(out, "</div>\n");
}

static void section_checks(struct buffer *out, const cJSON *report)
{
    static const char *const questions[] = {
        "The clauses have settled",    "The last changes were small", "Changes have grown rarer",
        "No field is there by chance", "Few enough false alarms",     "Few enough missed anomalies",
        "It agrees with the experts"};
    html(out, "<h2>The seven checks</h2><div class=wide><table id=checks>\n");
    const cJSON *checks = json_member(report, "checks");
    const cJSON *check = checks != NULL ? checks->child : NULL;
    for (size_t i = 0; check != NULL && i < COUNT_OF(questions); i++, check = check->next) {
        const char *result = reply_text(check, "result");
        html(out, "<tr><td class=\"{t}\">{t} {t}<th title=\"{t}\">{t}<td>{t}\n", result,
             strcmp(result, "pass") == 0   ? "✓"
             : strcmp(result, "fail") == 0 ? "✕"
                                           : "?",
             result, reply_text(check, "name"), questions[i], reply_text(check, "detail"));
    }
    html(out, "</table></div>\n");
}

static void write_days(struct buffer *out, const cJSON *load)
{
    html(out, "<table><thead><tr><th>Day (UTC)<th class=n>Scored<th class=n>Alarms<th "
              "class=n>Share<th class=n>Audits<td><tbody>\n");
    const cJSON *day = NULL;
    cJSON_ArrayForEach(day, json_member(load, "days")) {
        double share = figure(day, "alarms") / figure(day, "scored");
        html(out,
             "<tr><td>{t}<td class=n>{n}<td class=n>{n}<td class=n>{p}<td class=n>{n}<td "
             "class=fail>{t}\n",
             reply_text(day, "day"), figure(day, "scored"), figure(day, "alarms"), share,
             figure(day, "audits"), share > figure(load, "budget") ? "⚠ over budget" : "");
    }
    html(out, "</table>\n");
}

static void section_load(struct buffer *out, const cJSON *report)
{
    const cJSON *load = json_member(report, "load");
    html(out, "<section><h2>Alarm load</h2><p>");
    if (!isnan(figure(load, "candidate_share"))) {
        html(out, "The candidate raises an alarm on {p} of situations. ",
             figure(load, "candidate_share"));
    }
    if (!isnan(figure(load, "candidate_precision"))) {
        html(out, "Of its alarms, {p} were anomalies. ", figure(load, "candidate_precision"));
    }
    html(out, figure(load, "budget") < 1 ? "The budget is {p}. " : "There is no alarm budget. ",
         figure(load, "budget"));
    html(out,
         figure(load, "audit_share") > 0 ? "Of the quiet situations, {p} are marked for audit. "
                                         : "",
         figure(load, "audit_share"));
    const cJSON *days = json_member(load, "days");
    html(out, days != NULL && !has_items(days) ? "Nothing has been scored yet.</p>\n" : "</p>\n");
    if (has_items(days)) {
        write_days(out, load);
    }
    html(out, "</section>\n");
}

static void section_fields(struct buffer *out, const cJSON *report)
{
    const cJSON *faults = json_member(report, "faults");
    html(out, "<section><h2>Fields</h2>");
    html(out, has_items(faults)
                  ? "<ul class=bare>\n"
                  : "<p>None has frozen, vanished, changed type or left its range.</p><ul>");
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, faults) {
        int kind = text_find(FIELD_FAULT_NAMES, reply_text(item, "fault"));
        html(out, "<li>⚠ <b>{t}</b> {t} for {n} {t}. {t}\n", reply_text(item, "field"),
             fault_words(kind > 0 ? (enum field_fault)kind : FIELD_FROZEN),
             figure(item, "examples"),
             cJSON_IsTrue(json_member(item, "scored")) ? "scored situations" : "examples",
             cJSON_IsTrue(json_member(item, "used")) ? "The model uses it." : "No model uses it.");
    }
    html(out, "</ul>\n");
    if (has_items(json_member(report, "unproven"))) {
        html(out, "<p>These look useful, but may be chance, so no clause uses them yet.</p>"
                  "<table id=unproven><thead><tr><th>Field<th class=n>Proof so far<th>It waits "
                  "for<tbody>\n");
        cJSON_ArrayForEach(item, json_member(report, "unproven")) {
            html(out, "<tr><td>{t}<td class=n>{p}<td>{t}\n", reply_text(item, "field"),
                 figure(item, "progress"), reply_text(item, "waits_for"));
        }
        html(out, "</table>");
    }
    html(out, "</section>\n");
}

static void write_time(struct buffer *out, const char *iso)
{
    char day[16];
    char minute[8];
    if (sscanf(iso, "%10sT%5s", day, minute) == 2) {
        html(out, "{t} {t} UTC", day, minute);
    }
}

static void section_approvals(struct buffer *out, const cJSON *report)
{
    const cJSON *approvals = json_member(report, "approvals");
    if (!has_items(approvals)) {
        html(out, approvals != NULL ? "<h2>Approvals</h2><p>There has been none.</p>\n" : "");
        return;
    }
    html(out, "<h2>Approvals</h2><div class=wide><table "
              "id=approvals><thead><tr><th>Entry<th>When<th>Who<th>What<th>Its verdict "
              "then<th>Why<tbody>\n");
    const cJSON *row = approvals->child;
    for (int left = cJSON_GetArraySize(approvals), shown = 0; left > 0 && shown < APPROVALS_SHOWN;
         left--, shown++) {
        row = row->prev; /* the first item's is the last */
        bool rollback = strcmp(reply_text(row, "action"), "rollback") == 0;
        html(out, "<tr><td>{i}<td>", figure(row, "seq"));
        write_time(out, reply_text(row, "at"));
        html(out, "<td>{t} <span class=fine>({t})</span><td>{t} ", reply_text(row, "by"),
             reply_text(row, "account"),
             rollback                                   ? "rolled back to"
             : cJSON_IsTrue(json_member(row, "forced")) ? "forced"
                                                        : "approved");
        html(out, isnan(figure(row, "model")) ? "the live tables" : "model {i}",
             figure(row, "model"));
        html(out, "<td>{t}<td>{t}\n",
             strcmp(reply_text(row, "verdict"), "ready") == 0 ? "ready" : "not ready",
             reply_text(row, "note"));
    }
    html(out,
         "</table></div><p class=fine><code>blpctl report{t} --approval ENTRY</code> shows the "
         "report as it stood then, and <code>blpctl history{t}</code> lists them all.</p>\n",
         reply_text(report, "detector_option"), reply_text(report, "detector_option"));
}

static void section_notes(struct buffer *out, const cJSON *report)
{
    const cJSON *regret = json_member(report, "regret");
    const cJSON *bound = json_member(report, "bound");
    const cJSON *rates[] = {json_member(report, "false_rate"), json_member(report, "missed_rate")};
    html(
        out,
        "<section><h2>Notes</h2><ul class=fine>\n<li>The live tables broke the limit on false "
        "alarms in {n} of {n} maintenance intervals, and that on missed anomalies in {n} of {n}.\n",
        figure(rates[0], "intervals_breached"), figure(rates[0], "intervals"),
        figure(rates[1], "intervals_breached"), figure(rates[1], "intervals"));
    if (json_member(regret, "best_model") != NULL) {
        html(out,
             "<li>Regret against model {i}, the best in hindsight, is {g} ± {g} nats an example.\n",
             figure(regret, "best_model"), figure(regret, "per_example"),
             figure(regret, "standard_error"));
    }
    html(out,
         cJSON_IsTrue(json_member(bound, "vacuous"))
             ? "<li>With {n} entities the generalisation bound is vacuous, so the verdict does not "
               "rest on it.\n"
             : "<li>With {n} entities the generalisation bound gives an error over {g} a chance of "
               "{g}.\n",
         figure(bound, "n"), figure(bound, "epsilon"), figure(bound, "tail"));
    const cJSON *note = NULL;
    cJSON_ArrayForEach(note, json_member(report, "notes")) {
        html(out, "<li>{t}\n", cJSON_GetStringValue(note));
    }
    html(out, "</ul></section>\n");
}

void page_write(struct buffer *out, const cJSON *report)
{
    html(out,
         "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
         "content=\"width=device-width,initial-scale=1\">\n"
         "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
         "'unsafe-inline'\">\n<title>{t}: {t} – blpd</title>\n",
         reply_text(report, "detector"),
         needs_attention(report)                               ? "needs attention"
         : strcmp(reply_text(report, "verdict"), "ready") == 0 ? "ready"
                                                               : "not ready");
    buffer_printf(out, "<style>%s</style>\n", PAGE_STYLE);
    html(out, "<header>{t} for <b>{t}</b> · {n} examples, {n} anomalies{t}",
         cJSON_IsTrue(json_member(report, "stored")) ? "A stored blpd report" : "blpd report",
         reply_text(report, "detector"), figure(report, "examples"), figure(report, "anomalies"),
         json_member(report, "time") != NULL ? " · " : "");
    write_time(out, reply_text(report, "time"));
    html(out, "</header><main>\n");
    if (leads_with_service(report)) {
        section_service(out, report);
    }
    section_approved_clauses(out, report);
    section_verdict(out, report);
    section_checks(out, report);
    section_clauses(out, report);
    section_changes(out, report);
    section_plots(out, report);
    section_load(out, report);
    section_fields(out, report);
    section_approvals(out, report);
    section_notes(out, report);
    html(out, "</main></html>\n");
}
