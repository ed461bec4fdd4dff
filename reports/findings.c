/* Each check's findings and known deviations, with a small case of each and its reproduction. */
#include "harness/check/deviations.h"
#include "reports/page.h"

enum {
    MOST_SHOWN = 200
};

static void add_program(xmlNodePtr parent, const json_t *check, const json_t *example)
{
    const char *port = text_at(check, "port");
    if (!*text_at(example, "reproduction")) {
        html_take(parent, "p", "note", no_reproduction_sentence(example));
        return;
    }
    xmlNodePtr details = html_add(parent, "details", "list");
    html_text(details, "summary", NULL, "A program to paste into a bug report");
    html_text(details, "p", "note", "A click selects it.%s",
              has_suffix(port, ".py") || has_suffix(port, ".so")
                  ? " It loads your port, so attach that too."
                  : "");
    html_text(details, "pre", "program", "%s", text_at(example, "reproduction"));
}

/* A bug is open, since the list at the top leads to it. */
static void add_group(xmlNodePtr parent, const json_t *check, const json_t *group)
{
    const json_t *example = example_of(group);
    const json_t *clause =
        json_object_get(json_object_get(check, "clauses"), text_at(group, "clause"));
    xmlNodePtr details =
        html_add(parent, "details", *text_at(group, "reason") ? "finding known" : "finding");
    if (json_object_get(group, "anchor")) {
        html_set(details, "open", json_string(""));
        html_set(details, "id", json_string(text_at(group, "anchor")));
    }
    html_take(details, "summary", NULL, group_sentence(group));
    xmlNodePtr note = html_add(details, "p", "note");
    html_take(note, "strong", NULL, group_heading(check, group));
    html_text(note, "span", NULL, ": %s. %s", text_at(group, "extent"), text_at(clause, "text"));
    html_take(details, "pre", NULL, case_details(example));
    add_program(details, check, example);
}

/* The check's findings and then its known deviations: those at the core level, or the others. */
static json_t *groups_of(const json_t *check, size_t number, bool of_core)
{
    json_auto_t *all = findings_of(check), *known = known_deviations_of(check);
    json_t *chosen = json_array();
    json_array_extend(all, known);
    FOR_EACH (group, all) {
        if ((integer_at(group, "level") == LEVEL_CORE) != of_core)
            continue;
        if (of_core)
            json_object_set_new(group, "anchor",
                                formatted("bug-%zu-%zu", number, json_array_size(chosen)));
        json_array_append(chosen, group);
    }
    return chosen;
}

static void add_rest(xmlNodePtr parent, const char *tag, const json_t *groups)
{
    if (json_array_size(groups) > MOST_SHOWN)
        html_text(parent, tag, NULL, "The JSON has %zu more.",
                  json_array_size(groups) - MOST_SHOWN);
}

void add_bug_list(page *p)
{
    xmlNodePtr heading = NULL;
    FOR_EACH (check, p->runs->checks) {
        json_auto_t *groups = groups_of(check, check_index, true);
        if (json_array_size(groups) == 0)
            continue;
        heading = heading ? heading : html_text(p->body, "h2", NULL, "Bugs");
        html_text(p->body, "h3", NULL, "In %s", text_at(check, "label"));
        xmlNodePtr list = html_add(p->body, "ol", "bugs");
        for (size_t i = 0; i < json_array_size(groups) && i < MOST_SHOWN; i++) {
            const json_t *group = json_array_get(groups, i);
            xmlNodePtr item = html_add(list, "li", NULL);
            html_set(html_take(item, "a", NULL, group_sentence(group)), "href",
                     formatted("#%s", text_at(group, "anchor")));
            if (*text_at(group, "kind") || *text_at(group, "known"))
                html_text(item, "em", "tag", "%s",
                          *text_at(group, "kind") ? "accepted in this run" : "in deviations.md");
        }
        add_rest(list, "li", groups);
    }
}

static void add_section(const page *p, bool of_core, const char *title, const char *about)
{
    xmlNodePtr heading = NULL;
    FOR_EACH (check, p->runs->checks) {
        json_auto_t *groups = groups_of(check, check_index, of_core);
        size_t count = json_array_size(groups);
        if (count > 0 && !heading) {
            heading = html_text(p->body, "h2", NULL, "%s", title);
            html_text(p->body, "p", "note", "%s", about);
        }
        xmlNodePtr parent = count > 0 && !of_core ? html_add(p->body, "details", "list") : p->body;
        if (count > 0)
            html_text(parent, of_core ? "h3" : "summary", NULL, "In %s (%zu)",
                      text_at(check, "label"), count);
        for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
            add_group(parent, check, json_array_get(groups, i));
        add_rest(parent, "p", groups);
    }
}

void add_core_findings(page *p)
{
    add_section(p, true, "The bugs in detail",
                "Each is a group of failing cases with one likely cause. It breaks IEEE 754, "
                "mathematics, memory safety or what the frameworks agree on.");
}

void add_other_findings(page *p)
{
    add_section(p, false, "Conventions",
                "These are above the core level, so a port may differ on purpose. An rfc clause is "
                "a choice of the PaddlePaddle proposals or the Array API standard, and a strict "
                "clause is opconform's ruling where those are silent.");
}
