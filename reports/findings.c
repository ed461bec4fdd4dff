/* Each check's findings, with the smallest case of each. */
#include "harness/base/text.h"
#include "reports/page.h"

enum {
    MOST_SHOWN = 200
};

void add_case_details(xmlNodePtr parent, const json_t *entry)
{
    text_builder text;
    FILE *stream = text_begin(&text);
    print_finding(stream, "", entry);
    fputs("in Python opconform show", stream);
    print_shell_word(stream, text_at(entry, "id"));
    json_t *lines = text_end(&text);
    html_text(parent, "pre", NULL, "%s", text_of(lines));
    json_decref(lines);
}

static void add_finding(const page *p, const json_t *check, const json_t *entries,
                        const json_t *finding)
{
    const json_t *smallest = NULL;
    FOR_EACH (id, json_object_get(finding, "cases")) {
        const json_t *entry = json_object_get(entries, text_of(id));
        if (entry &&
            (!smallest || integer_at(entry, "elements") < integer_at(smallest, "elements")))
            smallest = entry;
    }
    const char *name = text_at(finding, "clause");
    const json_t *clause = json_object_get(json_object_get(check, "clauses"), name);
    json_t *extent = describe_extent(finding);
    xmlNodePtr details = html_add(p->body, "details", "finding");
    html_text(details, "summary", NULL, "%s (%s): %s", name, text_at(clause, "level"),
              text_of(extent));
    html_text(details, "p", NULL, "%s", text_at(clause, "text"));
    html_text(details, "strong", NULL, "%s", text_at(smallest, "id"));
    add_case_details(details, smallest);
    json_decref(extent);
}

void add_findings(page *p)
{
    FOR_EACH (check, p->runs->checks) {
        const json_t *findings = json_object_get(check, "findings");
        size_t count = json_array_size(findings);
        if (count == 0)
            continue;
        html_text(p->body, "h2", NULL, "Findings in %s", text_at(check, "label"));
        json_t *entries = entries_by_id(check);
        for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
            add_finding(p, check, entries, json_array_get(findings, i));
        if (count > MOST_SHOWN)
            html_text(p->body, "p", NULL, "The JSON has %zu more.", count - MOST_SHOWN);
        json_decref(entries);
    }
}
