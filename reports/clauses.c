/* The matrix of clause by port. A deviation opens to its smallest case. */
#include "reports/page.h"

static const json_t *definition(const runs *r, const char *clause)
{
    FOR_EACH (check, r->checks)
        if (json_object_get(json_object_get(check, "clauses"), clause))
            return json_object_get(json_object_get(check, "clauses"), clause);
    return NULL;
}

static void add_deviation(xmlNodePtr cell, const json_t *check, const json_t *found,
                          const json_t *clause)
{
    /* The tally becomes the handle that opens the details. */
    xmlNodePtr counts = cell->children, details = html_add(cell, "details", NULL);
    xmlNodePtr summary = html_add(details, "summary", NULL),
               panel = html_add(details, "div", "panel");
    html_set(details, "name", json_string("deviation")); /* One is open at a time. */
    for (xmlNodePtr next; counts != details; counts = next) {
        next = counts->next;
        xmlUnlinkNode(counts);
        xmlAddChild(summary, counts);
    }
    html_text(panel, "strong", NULL, "%s on %s: %s", text_at(found, "verdict"),
              text_at(check, "label"), text_at(found, "id"));
    html_text(panel, "p", NULL, "%s", text_at(clause, "text"));
    const json_t *expectation = json_object_get(found, "expectation");
    if (expectation)
        html_text(panel, "p", NULL, "Known (%s): %s", text_at(expectation, "kind"),
                  text_at(expectation, "reason"));
    html_take(panel, "pre", NULL, case_details(found));
}

static void add_clause(const page *p, xmlNodePtr table, const char *name)
{
    const json_t *clause = definition(p->runs, name);
    xmlNodePtr row = html_add(table, "tr", NULL);
    html_set(html_text(row, "th", NULL, "%s", name), "title", safe_string(text_at(clause, "text")));
    html_text(row, "td", "level", "%s", text_at(clause, "level"));
    FOR_EACH (check, p->runs->checks) {
        xmlNodePtr cell = add_tally_cell(row, tally_cases(check, "group", name, NULL));
        const json_t *found = smallest_deviation(check, name);
        if (found)
            add_deviation(cell, check, found, clause);
    }
}

void add_clause_matrix(page *p)
{
    html_text(p->body, "h2", NULL, "Clauses");
    html_text(p->body, "p", "note",
              "Open a cell with a deviation to see its smallest case, and how to reproduce it. A "
              "case that deviates only because of a higher clause that it relies on is counted "
              "under that one.");
    xmlNodePtr table = add_port_table(p, p->body, "scores", "clause", "level");

    json_auto_t *clauses = distinct_values(p->runs->checks, "cases", "group");
    json_auto_t *names = sorted_keys(clauses);
    FOR_EACH (name, names)
        add_clause(p, table, text_of(name));
}
