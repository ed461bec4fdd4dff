#include "reports/report.h"

#include "harness/base/output.h"
#include "harness/base/paths.h"
#include "harness/base/text.h"
#include "harness/check/problems.h"
#include "reports/page.h"
#include "reports/staging.h"

#include <stdlib.h>

static xmlNodePtr start_page(htmlDocPtr document)
{
    xmlNodePtr root = xmlNewDocNode(document, NULL, BAD_CAST "html", NULL);
    xmlDocSetRootElement(document, root);
    xmlCreateIntSubset(document, BAD_CAST "html", NULL, NULL);
    html_set(root, "lang", json_string("en"));
    xmlNodePtr head = html_add(root, "head", NULL), viewport = html_add(head, "meta", NULL);
    html_set(viewport, "name", json_string("viewport"));
    html_set(viewport, "content", json_string("width=device-width, initial-scale=1"));
    htmlSetMetaEncoding(document, BAD_CAST "UTF-8");
    html_text(head, "title", NULL, "opconform report");
    char *path = path_of_source("reports/style.css"), *style = read_text_file(path, 1);
    html_text(head, "style", NULL, "%s", style);
    free(style);
    free(path);

    xmlNodePtr body = html_add(root, "body", NULL);
    html_text(body, "h1", NULL, "opconform report");
    return body;
}

/* Takes the reference to `texts`. */
static void add_paragraphs(xmlNodePtr parent, const char *class, json_t *texts)
{
    FOR_EACH (text, texts)
        html_text(parent, "p", class, "%s", text_of(text));
    json_decref(texts);
}

static void add_warnings(xmlNodePtr parent, json_t *warnings)
{
    FOR_EACH (warning, warnings)
        note("%s", text_of(warning));
    add_paragraphs(parent, "warning", warnings);
}

/* Returns whether a run is incomplete, or its shards fail in a way that none could see alone. */
static bool add_answers(const page *p)
{
    bool incomplete = false, lacks_shards = false;
    FOR_EACH (check, p->runs->checks) {
        xmlNodePtr box = html_add(p->body, "div", NULL), line = html_add(box, "p", NULL);
        html_set(box, "class", formatted("answer %s", answer_word(check)));
        html_text(line, "strong", NULL, "%s ", answer_word(check));
        html_take(line, "span", NULL, answer_sentence(check));
        add_warnings(box, warnings_about(check));
        add_paragraphs(box, "caveat", caveats_about(check));
        incomplete |=
            is_incomplete(check) || (json_object_get(check, "shard") && count_stalls(check) > 1);
        lacks_shards |= json_array_size(json_object_get(check, "missing_shards")) > 0;
    }
    FOR_EACH (bench, p->runs->benches) {
        if (is_incomplete(bench))
            add_warnings(p->body,
                         json_pack("[s]", "a benchmark is incomplete: it was interrupted"));
        add_paragraphs(p->body, "caveat", caveats_about(bench));
        incomplete |= is_incomplete(bench);
    }
    if (lacks_shards && json_array_size(p->runs->checks) > 1)
        note("shards join only if their port, its version and options, the golden set and the "
             "selection are the same");
    return incomplete;
}

static void add_speed(const page *p, const json_t *bench)
{
    json_t *headlines = speed_headlines(bench);
    if (json_array_size(headlines) > 0)
        html_text(p->body, "h2", NULL, "Speed");
    add_paragraphs(p->body, NULL, headlines);
}

/* The answers come first, then what is wrong, and the details last. */
static void add_sections(page *p)
{
    static const char no_plots[] =
        "the report has no plots, because gnuplot is not installed. Install it, as with `apt "
        "install gnuplot-nox` or `conda install -c conda-forge gnuplot`, and run `opconform "
        "report` again";
    xmlNodePtr last_answer = p->body->last;
    bool has_checks = json_array_size(p->runs->checks) > 0;
    if (has_checks) {
        add_bug_list(p);
        add_scoreboard(p);
        add_core_findings(p);
    }
    FOR_EACH (bench, p->runs->benches)
        add_speed(p, bench);
    if (has_checks) {
        add_other_findings(p);
        add_dtype_grids(p);
        add_clause_matrix(p);
        add_accuracy(p);
    }
    FOR_EACH (bench, p->runs->benches)
        add_performance(p, bench, (int)bench_index + 1);
    if (p->lacks_gnuplot) {
        note("%s", no_plots);
        xmlAddNextSibling(last_answer, html_text(p->body, "p", "note", "Note: %s.", no_plots));
    }
}

static void add_origin(xmlNodePtr list, const json_t *run)
{
    const json_t *machine = json_object_get(run, "machine");
    const char *name;
    json_t *value;
    html_text(html_add(list, "dt", NULL), "code", NULL, "%s", text_at(run, "command"));
    html_text(list, "dd", NULL, "%s, opconform %s, %s (%s), %lld cores", text_at(run, "date"),
              text_at(run, "opconform"), text_at(machine, "processor"),
              text_at(machine, "architecture"), (long long)integer_at(machine, "cores"));
    if (*text_at(run, "port_version"))
        html_text(list, "dd", NULL, "%s: %s%s", text_at(run, "label"), text_at(run, "port_version"),
                  flag_at(run, "emulated") ? ". Emulated: no real device ran this." : "");
    if (json_object_get(run, "edition"))
        html_text(list, "dd", NULL, "Edition %lld of the cases.",
                  (long long)integer_at(run, "edition"));
    json_object_foreach (json_object_get(run, "ports"), name, value)
        html_text(list, "dd", NULL, "%s: %s", name, text_of(value));
    json_object_foreach (json_object_get(run, "left_out"), name, value)
        html_text(list, "dd", NULL, "Left out for want of %s: %lld.", name,
                  json_integer_value(value));
}

static void add_origins(const page *p)
{
    html_text(p->body, "h2", NULL, "The runs");
    xmlNodePtr list = html_add(p->body, "dl", NULL);
    FOR_EACH (check, p->runs->checks)
        add_origin(list, check);
    FOR_EACH (bench, p->runs->benches)
        add_origin(list, bench);
}

output_file *open_in_report(const page *p, const char *stem, const char *extension)
{
    char *path = format("%s/%s.%s", p->directory, stem, extension);
    output_file *file = output_open(path);
    free(path);
    return file;
}

int write_report(char *const paths[], int count, const char *directory)
{
    runs r = runs_load(paths, count);
    staging stage = staging_open(directory);
    htmlDocPtr document = htmlNewDocNoDtD(NULL, NULL);
    page p = {.runs = &r, .directory = stage.path, .body = start_page(document)};
    bool incomplete = add_answers(&p);
    add_sections(&p);
    add_origins(&p);

    output_file *summary = open_in_report(&p, "summary", "md");
    print_markdown(summary->stream, &r);
    output_commit(summary);
    xmlChar *html;
    int size;
    htmlDocDumpMemory(document, &html, &size);
    output_file *index = open_in_report(&p, "index", "html");
    fwrite(html, 1, (size_t)size, index->stream);
    output_commit(index);
    staging_commit(&stage);
    printf("%s/index.html\n", directory);

    xmlFree(html);
    xmlFreeDoc(document);
    runs_release(&r);
    return incomplete ? EXIT_FAILED : EXIT_SUCCESS;
}
