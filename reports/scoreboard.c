/* The grid of operations by port, and the cells that all grids share. */
#include "harness/check/answer.h"
#include "reports/page.h"

enum {
    MOST_REASONS = 8
};

/* A core deviation is graver than any other, even if it is known. */
static standing gravest(tally t)
{
    return t.core[FAILED]     ? FAILED
           : t.core[KNOWN]    ? KNOWN
           : t.counts[FAILED] ? FAILED
           : t.counts[KNOWN]  ? KNOWN
           : t.counts[PASSED] ? PASSED
                              : UNSUPPORTED;
}

static bool has_core_deviation(tally t)
{
    return t.core[FAILED] + t.core[KNOWN] > 0;
}

static xmlNodePtr add_cell(xmlNodePtr row, tally t)
{
    xmlNodePtr cell = html_add(row, "td", NULL);
    html_set(cell, "class",
             formatted("%s%s", t.total ? standings[gravest(t)].name : "none",
                       has_core_deviation(t) ? " core" : ""));
    return cell;
}

static void add_count(xmlNodePtr cell, standing s, int64_t count, const char *after)
{
    xmlNodePtr span = html_text(cell, "span", standings[s].name, "%s %lld%s", standings[s].mark,
                                (long long)count, after);
    html_set(span, "title", json_string(standings[s].meaning));
    xmlNodeAddContent(cell, BAD_CAST " ");
}

xmlNodePtr add_tally_cell(xmlNodePtr row, tally t)
{
    xmlNodePtr cell = add_cell(row, t);
    for (standing s = 0; s < STANDING_COUNT; s++) {
        json_auto_t *core =
            s == FAILED || s == KNOWN ? formatted(" (%lld core)", (long long)t.core[s]) : NULL;
        if (t.counts[s] > 0)
            add_count(cell, s, t.counts[s], t.core[s] > 0 ? text_of(core) : "");
    }
    return cell;
}

void add_brief_cell(xmlNodePtr row, tally t)
{
    xmlNodePtr cell = add_cell(row, t);
    bool is_core = has_core_deviation(t);
    if (t.total > 0)
        add_count(cell, gravest(t), (is_core ? t.core : t.counts)[gravest(t)],
                  is_core ? " core" : "");
}

xmlNodePtr add_port_table(const page *p, xmlNodePtr parent, const char *class, const char *first,
                          const char *second)
{
    xmlNodePtr table = html_table(parent, class), head = html_add(table, "tr", NULL);
    html_text(head, "th", NULL, "%s", first);
    if (second)
        html_text(head, "th", NULL, "%s", second);
    FOR_EACH (check, p->runs->checks) {
        xmlNodePtr cell = html_text(head, "th", "port", "%s", text_at(check, "label"));
        json_auto_t *narrowings = narrowings_of(check);
        FOR_EACH (each, narrowings)
            html_text(cell, "em", "tag", "%s", text_of(each));
        if (is_incomplete(check))
            html_text(cell, "em", "tag warning", "incomplete");
    }
    return table;
}

static void add_row(const page *p, xmlNodePtr table, const char *class, const char *title,
                    const char *operation, const char *level)
{
    xmlNodePtr row = html_add(table, "tr", class);
    html_text(row, "th", NULL, "%s", title);
    FOR_EACH (check, p->runs->checks)
        add_tally_cell(row, tally_cases(check, operation ? "op" : NULL, operation, level));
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

static void add_unsupported_reasons(const page *p, const json_t *check)
{
    json_auto_t *reasons = unsupported_reasons(check);
    xmlNodePtr list = NULL;
    FOR_EACH (each, reasons) {
        if (!list) {
            xmlNodePtr details = html_add(p->body, "details", "list");
            html_text(details, "summary", NULL, "Why cases are unsupported in %s",
                      text_at(check, "label"));
            list = html_add(details, "ul", NULL);
        }
        if (each_index == MOST_REASONS) {
            html_text(list, "li", NULL, "The JSON has more reasons.");
            break;
        }
        size_t count = (size_t)integer_at(each, "cases");
        html_text(list, "li", NULL, "%zu case%s: %s", count, plural(count),
                  text_at(each, "reason"));
    }
}

void add_scoreboard(page *p)
{
    html_text(p->body, "h2", NULL, "Operations by port");
    xmlNodePtr legend = html_add(p->body, "p", "legend");
    for (int s = 0; s < STANDING_COUNT; s++)
        html_text(legend, "span", standings[s].name, "%s %s", standings[s].mark,
                  standings[s].meaning);
    html_text(p->body, "p", "note",
              "The figures count cases. A strong colour, and the word core, mark those that show "
              "a bug. Elsewhere a port may differ on purpose.");

    xmlNodePtr table = add_port_table(p, p->body, "scores", "operation", NULL);
    add_row(p, table, "total", "all", NULL, NULL);
    for (const char *const *level = level_names; *level; level++)
        add_row(p, table, "level", *level, NULL, *level);
    json_auto_t *operations = distinct_values(p->runs->checks, "cases", "op");
    json_auto_t *names = sorted_keys(operations), *lacking = json_array();
    FOR_EACH (name, names) {
        if (is_supported_nowhere(p->runs, text_of(name)))
            json_array_append(lacking, name);
        else
            add_row(p, table, name_index == json_array_size(lacking) ? "first" : NULL,
                    text_of(name), text_of(name), NULL);
    }
    json_auto_t *list = joined(lacking, ", ");
    if (json_array_size(lacking) > 0)
        html_text(p->body, "p", NULL, "Unsupported: all of %s.", text_of(list));
    FOR_EACH (check, p->runs->checks)
        add_unsupported_reasons(p, check);
}
