/* Each check's findings and known deviations, with a small case of each and its reproduction. */
#include "harness/base/symptom.h"
#include "harness/check/deviations.h"
#include "reports/page.h"

enum {
    MOST_SHOWN = 200
};

static void add_group(xmlNodePtr parent, const json_t *check, const json_t *group, bool is_open)
{
    const char *reason = text_at(group, "reason");
    bool has_reason = *reason && !equal(text_at(group, "kind"), "baseline");
    const json_t *example = example_of(group);
    const char *words = symptom_in_words(text_at(group, "symptom"));
    const json_t *clause =
        json_object_get(json_object_get(check, "clauses"), text_at(group, "clause"));
    xmlNodePtr details = html_add(parent, "details", *reason ? "finding known" : "finding");
    if (is_open)
        html_set(details, "open", json_string(""));
    xmlNodePtr summary = html_add(details, "summary", NULL);
    html_take(summary, "strong", NULL, group_heading(check, group));
    if (has_reason)
        html_text(summary, "span", NULL, ": %s (%s)", reason, text_at(group, "extent"));
    else
        html_text(summary, "span", NULL, ": %s%s%s", text_at(group, "extent"),
                  *words ? ", as " : "", words);
    html_text(details, "p", "note", "%s", text_at(clause, "text"));
    html_take(details, "pre", NULL, case_details(example));
    if (*text_at(example, "reproduction")) {
        html_text(details, "p", "note",
                  "This program needs nothing of opconform. A click selects it, to paste into a "
                  "bug report.%s",
                  has_suffix(text_at(check, "port"), ".py")
                      ? " It loads your port, so attach that file too."
                      : "");
        html_text(details, "pre", "program", "%s", text_at(example, "reproduction"));
    } else {
        html_take(details, "p", "note", no_reproduction_sentence(example));
    }
}

/* `title` is followed by the port's name. Takes the reference to `groups`. */
static void add_groups(const page *p, const json_t *check, json_t *groups, bool of_core,
                       const char *title, bool are_open)
{
    size_t core = count_at_level(groups, LEVEL_CORE);
    size_t first = of_core ? 0 : core, count = of_core ? core : json_array_size(groups) - core;
    xmlNodePtr parent = p->body;
    if (count > 0 && of_core)
        html_text(parent, "h3", NULL, "%s %s", title, text_at(check, "label"));
    if (count > 0 && !of_core)
        html_text(parent = html_add(parent, "details", "list"), "summary", NULL, "%s %s (%zu)",
                  title, text_at(check, "label"), count);
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
        add_group(parent, check, json_array_get(groups, first + i), are_open);
    if (count > MOST_SHOWN)
        html_text(parent, "p", NULL, "The JSON has %zu more.", count - MOST_SHOWN);
    json_decref(groups);
}

/* Takes the heading away again if nothing has come after its note. */
static void drop_if_empty(xmlNodePtr heading)
{
    xmlNodePtr note = heading->next;
    if (note->next)
        return;
    xmlUnlinkNode(note);
    xmlFreeNode(note);
    xmlUnlinkNode(heading);
    xmlFreeNode(heading);
}

void add_core_findings(page *p)
{
    xmlNodePtr heading = html_text(p->body, "h2", NULL, "Core findings");
    html_text(p->body, "p", "note",
              "A finding is a group of failing cases with one likely cause. A core finding breaks "
              "IEEE 754, mathematics, memory safety or what the frameworks agree on, so it is a "
              "bug. A known one is listed in the run's expectations or baseline, and fails "
              "nothing.");
    FOR_EACH (check, p->runs->checks)
        add_groups(p, check, findings_of(check), true, "In", true);
    FOR_EACH (check, p->runs->checks)
        add_groups(p, check, known_deviations_of(check), true, "Known in", false);
    drop_if_empty(heading);
}

void add_other_findings(page *p)
{
    xmlNodePtr heading = html_text(p->body, "h2", NULL, "Findings above the core level");
    html_text(
        p->body, "p", "note",
        "An rfc clause is a choice of the PaddlePaddle proposals or the Array API standard. A "
        "strict clause is opconform's ruling where those are silent. A port may differ from "
        "either on purpose.");
    FOR_EACH (check, p->runs->checks) {
        add_groups(p, check, findings_of(check), false, "In", false);
        add_groups(p, check, known_deviations_of(check), false, "Known in", false);
    }
    drop_if_empty(heading);
}
