/* The figures, which gnuplot draws. */
#include "reports/page.h"

#include "harness/base/paths.h"
#include "harness/base/text.h"

#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* gnuplot leaves out a key that is too wide. */
enum {
    LONGEST_LABEL = 70,
    LONGEST_KEY = 30,
};

/* The first seven are Okabe and Ito's, which stay distinct for colour-blind readers. */
static const char *const palette[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#b8a900", "#882255",
                                      "#332288", "#777777", "#117733", "#aa4499"};

/* gnuplot runs no backtick and expands no macro between single quotes. */
static void print_label(FILE *stream, const char *text, char quote, size_t longest)
{
    fputc(quote, stream);
    for (size_t i = 0; text[i] && (i < longest || (text[i] & 0xc0) == 0x80); i++) {
        if (text[i] == '\'' && quote == '\'')
            fputs("''", stream);
        else
            fputc((unsigned char)text[i] < ' ' || strchr("\"\\", text[i]) ? '?' : text[i], stream);
    }
    fputc(quote, stream);
}

static void write_data(output_file *file, const plot *figure)
{
    fputs("# x", file->stream);
    FOR_EACH (title, figure->series) {
        fputc('\t', file->stream);
        print_label(file->stream, text_of(title), '"', LONGEST_LABEL);
    }
    FOR_EACH (row, figure->rows) {
        FOR_EACH (cell, row) {
            fputc(cell_index ? '\t' : '\n', file->stream);
            if (json_is_string(cell))
                print_label(file->stream, text_of(cell), '"', LONGEST_LABEL);
            else if (json_is_number(cell))
                fprintf(file->stream, "%.9g", json_number_value(cell));
            else
                fputs("NaN", file->stream);
        }
    }
    fputc('\n', file->stream);
    output_commit(file);
}

static void print_series(FILE *stream, const page *p, const plot *figure)
{
    size_t count = json_array_size(figure->series);
    fprintf(stream, "array titles[%zu]\narray colours[%zu]\narray marks[%zu]\n", count, count,
            count);
    FOR_EACH (title, figure->series) {
        size_t look =
            figure->own_colours ? title_index : (size_t)integer_at(p->runs->ports, text_of(title));
        const char *colour =
            equal(text_of(title), "limit") ? "#000000" : palette[look % COUNT_OF(palette)];
        if (figure->own_colours)
            colour = (const char *[]){"#111111", "#777777", "#bbbbbb"}[look % 3];
        fprintf(stream, "titles[%zu] = ", title_index + 1);
        print_label(stream, text_of(title), '\'', LONGEST_KEY);
        fprintf(stream, "\ncolours[%zu] = '%s'\nmarks[%zu] = %zu\n", title_index + 1, colour,
                title_index + 1, 5 + 2 * (look % 6));
    }
}

/* The least and greatest coordinates of the points that are drawn. 1 where there are none. */
static void print_extent(FILE *stream, const plot *figure)
{
    double least[] = {NAN, NAN}, most[] = {NAN, NAN};
    FOR_EACH (row, figure->rows) {
        FOR_EACH (cell, row) {
            const json_t *point[] = {json_array_get(row, 0), cell};
            for (int axis = 0; axis < 2 && cell_index > 0 && json_is_number(cell); axis++) {
                least[axis] = fmin(least[axis], json_number_value(point[axis]));
                most[axis] = fmax(most[axis], json_number_value(point[axis]));
            }
        }
    }
    most[1] = figure->top > 0 ? figure->top : most[1];
    for (int axis = 0; axis < 2; axis++)
        fprintf(stream, "%c_least = %.8e\n%c_most = %.8e\n", "xy"[axis],
                least[axis] > 0 ? least[axis] : 1, "xy"[axis], most[axis] > 0 ? most[axis] : 1);
}

static void write_script(output_file *file, const page *p, const char *stem, const plot *figure)
{
    const char *const settings[][2] = {{"stem", stem},
                                       {"heading", text_of(figure->title)},
                                       {"x_label", figure->x_label},
                                       {"y_label", figure->y_label}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        fprintf(file->stream, "%s = ", settings[i][0]);
        print_label(file->stream, settings[i][1] ? settings[i][1] : "", '\'', LONGEST_LABEL);
        fputc('\n', file->stream);
    }
    fprintf(file->stream, "logarithmic = %d\nrows = %zu\n", figure->logarithmic,
            json_array_size(figure->rows));
    print_extent(file->stream, figure);
    print_series(file->stream, p, figure);

    const char *const parts[] = {figure->script, "render"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *name = format("reports/%s.gp", parts[i]), *path = path_of_source(name);
        char *text = read_text_file(path, 1);
        fprintf(file->stream, "\n%s", text);
        free(text);
        free(path);
        free(name);
    }
    output_commit(file);
}

/* False if there is no gnuplot. */
static bool run_gnuplot(const char *directory, const char *stem)
{
    char *script = format("%s.gp", stem);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, directory);
    pid_t child;
    int status = 0;
    int error = posix_spawnp(&child, "gnuplot", &actions, NULL,
                             (char *[]){"gnuplot", "-d", script, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != ENOENT && (error != 0 || waitpid(child, &status, 0) < 0 || status != 0))
        die("gnuplot failed on the plot %s", stem);
    free(script);
    return error == 0;
}

void add_plot(page *p, xmlNodePtr parent, plot figure)
{
    const char *stem = text_of(figure.stem);
    if (json_array_size(figure.rows) > 0 && json_array_size(figure.series) > 0) {
        write_data(open_in_report(p, stem, "tsv"), &figure);
        write_script(open_in_report(p, stem, "gp"), p, stem, &figure);
        p->lacks_gnuplot = !run_gnuplot(p->directory, stem);

        xmlNodePtr frame = html_add(parent, "figure", figure.script);
        if (!p->lacks_gnuplot) {
            xmlNodePtr image = html_add(frame, "img", NULL);
            html_set(image, "src", formatted("%s.svg", stem));
            html_set(image, "alt", json_incref(figure.title));
        }
        xmlNodePtr caption = html_text(frame, "figcaption", NULL, "%s",
                                       p->lacks_gnuplot ? text_of(figure.title) : "");
        const char *const links[][2] = {{"tsv", "data"}, {"gp", "script"}, {"png", "PNG"}};
        for (size_t i = 0; i < COUNT_OF(links) - p->lacks_gnuplot; i++)
            html_set(html_text(caption, "a", NULL, "%s", links[i][1]), "href",
                     formatted("%s.%s", stem, links[i][0]));
    }
    json_decref(figure.stem);
    json_decref(figure.title);
    json_decref(figure.series);
    json_decref(figure.rows);
}
