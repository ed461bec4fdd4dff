/* For each check, the grid of operations by dtype. */
#include "reports/page.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPERATIONS = 100
};

static const char *const dtypes[] = {
    "bool",     "uint8",   "int8",    "int16",         "int32",       "int64", "float16",
    "bfloat16", "float32", "float64", "float8_e4m3fn", "float8_e5m2", NULL};

typedef struct {
    json_t *rows; /* operation: the number of its row */
    tally cells[MOST_OPERATIONS][COUNT_OF(dtypes)];
    bool has_column[COUNT_OF(dtypes)];
} grid;

/* An id is operation/clause/dtype/what. */
static int dtype_of(const char *id)
{
    char name[16] = "";
    sscanf(id, "%*[^/]/%*[^/]/%15[^/]", name);
    return find_name(dtypes, name);
}

static void count_case(grid *g, const json_t *entry)
{
    const char *op = text_at(entry, "op");
    size_t suffix = has_suffix(op, "_grad") ? strlen("_grad") : has_suffix(op, "_");
    int column = dtype_of(text_at(entry, "id"));
    if (column < 0)
        return;
    char *plain = format("%.*s", (int)(strlen(op) - suffix), op);
    json_int_t row = json_integer_value(
        member_or(g->rows, plain, json_integer((json_int_t)json_object_size(g->rows))));
    free(plain);
    if (row < MOST_OPERATIONS)
        tally_add(&g->cells[row][column], entry);
    g->has_column[column] = true;
}

static bool has_supported_case(const tally row[])
{
    for (int column = 0; dtypes[column]; column++)
        if (row[column].counts[UNSUPPORTED] < row[column].total)
            return true;
    return false;
}

static void add_grid(const page *p, const json_t *check, const grid *g)
{
    xmlNodePtr details = html_add(p->body, "details", "list");
    html_set(details, "open", json_string(""));
    html_text(details, "summary", NULL, "%s", text_at(check, "label"));
    xmlNodePtr table = html_table(details, "scores dtypes"), head = html_add(table, "tr", NULL);
    html_text(head, "th", NULL, "operation");
    for (int column = 0; dtypes[column]; column++)
        if (g->has_column[column])
            html_text(head, "th", NULL, "%s", dtypes[column]);
    json_auto_t *operations = sorted_keys(g->rows);
    FOR_EACH (operation, operations) {
        int64_t at = integer_at(g->rows, text_of(operation));
        if (at >= MOST_OPERATIONS || !has_supported_case(g->cells[at]))
            continue;
        xmlNodePtr row = html_add(table, "tr", NULL);
        html_text(row, "th", NULL, "%s", text_of(operation));
        for (int column = 0; dtypes[column]; column++)
            if (g->has_column[column])
                add_brief_cell(row, g->cells[at][column]);
    }
}

void add_dtype_grids(page *p)
{
    html_text(p->body, "h2", NULL, "Operations by dtype");
    html_text(p->body, "p", "note",
              "A cell counts only its gravest kind of case. An operation includes its in-place "
              "form and its gradient, and the dtype is that of x.");
    FOR_EACH (check, p->runs->checks) {
        grid *g = allocate(1, sizeof *g);
        g->rows = json_object();
        FOR_EACH (entry, json_object_get(check, "cases"))
            count_case(g, entry);
        if (json_object_size(g->rows) > 0)
            add_grid(p, check, g);
        json_decref(g->rows);
        free(g);
    }
}
