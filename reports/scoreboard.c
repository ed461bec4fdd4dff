#include "reports/page.h"

xmlNodePtr add_tally_cell(xmlNodePtr row, tally t)
{
    standing worst = t.counts[FAILED]   ? FAILED
                     : t.counts[KNOWN]  ? KNOWN
                     : t.counts[PASSED] ? PASSED
                                        : UNSUPPORTED;
    xmlNodePtr cell = html_add(row, "td", t.total ? standings[worst].name : "none");
    for (int s = 0; s < STANDING_COUNT; s++) {
        if (t.counts[s] == 0)
            continue;
        xmlNodePtr count = html_text(cell, "span", standings[s].name, "%s %lld", standings[s].mark,
                                     (long long)t.counts[s]);
        html_set(count, "title", json_string(standings[s].meaning));
        xmlNodeAddContent(cell, BAD_CAST " ");
    }
    return cell;
}

void add_port_heading(xmlNodePtr row, const json_t *check)
{
    xmlNodePtr cell = html_text(row, "th", "port", "%s", text_at(check, "label"));
    if (flag_at(check, "emulated"))
        html_text(cell, "em", "tag", "emulated");
    if (flag_at(json_object_get(check, "selection"), "quick"))
        html_text(cell, "em", "tag", "quick subset");
    if (is_incomplete(check))
        html_text(cell, "em", "tag warning", "incomplete");
}

static void add_row(const page *p, xmlNodePtr table, const char *operation, const char *level,
                    bool first)
{
    xmlNodePtr row = html_add(table, "tr", !operation ? "total" : first ? "first" : NULL);
    html_text(row, "th", NULL, "%s", !operation ? "all" : first ? operation : "");
    html_text(row, "td", "level", "%s", level ? level : "");
    FOR_EACH (check, p->runs->checks)
        add_tally_cell(row, tally_cases(check, operation ? "op" : NULL, operation, level));
}

static bool has_cases(const runs *r, const char *operation, const char *level)
{
    FOR_EACH (check, r->checks)
        if (tally_cases(check, "op", operation, level).total > 0)
            return true;
    return false;
}

static bool is_supported_nowhere(const runs *r, const char *operation)
{
    FOR_EACH (check, r->checks) {
        tally t = tally_cases(check, "op", operation, NULL);
        if (t.counts[UNSUPPORTED] < t.total)
            return false;
    }
    return true;
}

void add_scoreboard(page *p)
{
    html_text(p->body, "h2", NULL, "Conformance");
    xmlNodePtr legend = html_add(p->body, "p", "legend");
    for (int s = 0; s < STANDING_COUNT; s++)
        html_text(legend, "span", standings[s].name, "%s %s", standings[s].mark,
                  standings[s].meaning);

    xmlNodePtr table = html_table(p->body, "scores"), head = html_add(table, "tr", NULL);
    html_text(head, "th", NULL, "operation");
    html_text(head, "th", NULL, "level");
    FOR_EACH (check, p->runs->checks)
        add_port_heading(head, check);
    add_row(p, table, NULL, NULL, true);
    json_t *operations = distinct_values(p->runs->checks, "cases", "op"), *unused;
    json_t *lacking = json_array();
    const char *operation;
    json_object_foreach (operations, operation, unused) {
        if (is_supported_nowhere(p->runs, operation)) {
            json_array_append_new(lacking, json_string(operation));
            continue;
        }
        int rows = 0;
        for (const char *const *level = level_names; *level; level++)
            if (has_cases(p->runs, operation, *level))
                add_row(p, table, operation, *level, rows++ == 0);
    }
    json_t *names = joined(lacking, ", ");
    if (json_array_size(lacking) > 0)
        html_text(p->body, "p", NULL, "Unsupported: all of %s.", text_of(names));
    json_decref(names);
    json_decref(lacking);
    json_decref(operations);
    html_text(p->body, "p", "note",
              "The figures count cases. To break a core clause is a bug in any framework. rfc "
              "clauses are "
              "the choices of the PaddlePaddle proposals, and strict clauses are opconform's "
              "rulings where "
              "those are silent; a port may differ from either on purpose.");
}
