#include "harness/reproduce/reproduce.h"

#include "harness/base/finding.h"
#include "harness/base/text.h"
#include "harness/reproduce/literals.h"
#include "harness/reproduce/program.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_LITERALS = 2400, /* At 20 characters each, they still fit a GitHub issue. */
    MOST_BYTES = 1 << 30,
    LONGEST_COMMENT = 300,
};

typedef struct {
    const test_case *t;
    const oc_signature *signature;
    json_t *calls;
    size_t first, last; /* The calls that the program makes. The last one fails. */
} excerpt;

static bool load_port(spellings *words, const reproduced_port *subject, problem *why_not)
{
    const char *name = subject->name;
    bool is_file = has_suffix(name, ".py");
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz-");
    char *framework = is_file                               ? format("python")
                      : name[length] && name[length] != ':' ? format("none")
                                                            : format("%.*s", (int)length, name);
    bool is_known = spellings_load(words, framework);
    free(framework);
    if (!is_known)
        return REJECT(why_not, "the port is not in Python, or not one that opconform knows");

    const port_settings *settings = subject->settings;
    const char *variant = is_file ? "" : name + length + (name[length] == ':');
    for (const char *c = variant; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_.", *c))
            return REJECT(why_not, "its variant is not a plain name");
    const char *device = text_at(settings->options, "device");
    char *tag = format(":%s", variant);
    spellings_tag(words, tag, true);
    free(tag);
    spellings_tag(words, "device", names_a_device(settings));
    spellings_tag(words, "threads", settings->threads > 0);
    spellings_set(words, "path", text_literal(safe_string(name)));
    spellings_set(words, "variant", json_string(variant));
    spellings_set(words, "device", text_literal(safe_string(*device ? device : "cpu")));
    spellings_set(words, "options",
                  text_literal(settings->options ? json_incref(settings->options) : json_object()));
    spellings_set(words, "threads", formatted("%d", settings->threads));
    return true;
}

/* The judge's causes are coarse, so its message tells some of them apart. */
static bool choose_check(program *p, const test_call *c, problem *why_not)
{
    const json_t *entry = p->entry;
    const char *message = text_at(entry, "message");
    if (flag_at(entry, "intermittent"))
        return REJECT(why_not, "it fails on some runs only");
    if (has_cause(entry, "state"))
        return REJECT(why_not, "it shows only in a later case");
    if (has_cause(entry, "port"))
        return REJECT(why_not, "the port itself failed to make the call");
    if (!entry)
        p->check = c->expect == EXPECT_RESULT     ? CHECK_ELEMENTS
                   : c->expect == EXPECT_HARMLESS ? CHECK_MEMORY
                                                  : CHECK_REFUSAL;
    else if (has_cause(entry, "value"))
        p->check = CHECK_ELEMENTS;
    else if (has_cause(entry, "accepted"))
        p->check = CHECK_REFUSAL;
    else if (has_cause(entry, "refused") && c->expect == EXPECT_RESULT)
        p->check = CHECK_NOTHING;
    else if (strstr(message, ", but must be ") || strstr(message, "it gave no "))
        p->check = CHECK_DESCRIPTIONS;
    else if (has_cause(entry, "memory") || has_cause(entry, "stray"))
        p->check = strstr(message, "shares memory")  ? CHECK_ALIASES
                   : strstr(message, "earlier call") ? CHECK_EARLIER_RESULTS
                   : changed_argument(entry, c)      ? CHECK_ARGUMENT
                                                     : CHECK_MEMORY;
    else if (!json_object_get(entry, "cause")) /* It crashed or hung. */
        p->check = c->expect == EXPECT_RESULT ? CHECK_NOTHING : CHECK_MEMORY;
    else
        return REJECT(why_not, "only opconform's own worker can see this kind of failure");
    return true;
}

static bool can_check_outputs(const program *p, const test_call *c, problem *why_not)
{
    for (const output *o = c->outputs; o < c->outputs + c->output_count; o++) {
        bool has_elements = p->check == CHECK_ELEMENTS && checks_elements_of(p->entry, o);
        if (has_elements && !can_check_whole(o) && !json_object_get(p->entry, "element"))
            return REJECT(why_not, "%s is long, or has several right values", o->name);
        if ((has_elements && o->source == FROM_MEMORY) ||
            (p->check == CHECK_DESCRIPTIONS && o->source == FROM_ARGUMENT &&
             json_object_get(o->json, "by_dtype")))
            return REJECT(why_not, "only opconform's own worker can see this kind of failure");
    }
    return true;
}

/* The templates name the operands, so a case of somebody's own must have the usual ones. */
static bool has_usual_arguments(const excerpt *e, const test_call *c, bool is_gradient)
{
    int count = 0;
    for (const oc_parameter *operand = e->signature->operands; operand->name; operand++)
        if (count == c->argument_count || !equal(c->arguments[count++].name, operand->name))
            return false;
    return c->argument_count == count + is_gradient &&
           (!is_gradient || equal(c->arguments[count].name, "dout"));
}

static bool can_write_inputs(const program *p, const excerpt *e, problem *why_not)
{
    int64_t literals = 0;
    for (size_t i = e->first; i <= e->last; i++) {
        test_call c;
        case_get_call(e->t, e->calls, i, &c);
        if (!has_usual_arguments(e, &c, p->is_gradient))
            return REJECT(why_not, "its arguments are not those of the operation");
        if (call_footprint(&c, true) > MOST_BYTES)
            return REJECT(why_not, "its tensors take more than 1 GiB");
        for (const buffer *b = c.buffers; b < c.buffers + c.buffer_count; b++) {
            literals += literal_length(b->type, b->contents, b->length);
            for (int k = 0; k < b->patch_count; k++)
                literals += b->patches[k].contents.count;
        }
    }
    return literals <= MOST_LITERALS ||
           REJECT(why_not, "its inputs have %lld numbers, too many to paste", (long long)literals);
}

static void set_list(const spellings *words, const char *variable, json_t *names)
{
    spellings_set(words, variable, joined(names, ", "));
    json_decref(names);
}

/* Gives the templates the lists of a call's operands. */
static void name_operands(const program *p, const excerpt *e, const test_call *c)
{
    json_t *arguments = json_array(), *operands = json_array(), *tensors = json_array(),
           *leaves = json_array(), *fixed = json_array();
    for (int i = 0; i < c->argument_count; i++) {
        const argument *a = &c->arguments[i];
        const oc_parameter *operand = &e->signature->operands[i];
        bool is_tensor = a->kind == ARGUMENT_TENSOR;
        json_array_append_new(arguments, json_string(a->name));
        if (is_tensor)
            json_array_append_new(tensors, json_string(a->name));
        if (!operand->name)
            continue;
        json_array_append_new(operands, json_string(a->name));
        if (is_tensor && operand->gradient)
            json_array_append_new(leaves, json_string(a->name));
        if (operand->role == OC_ROLE_AXIS || operand->role == OC_ROLE_DTYPE ||
            operand->role == OC_ROLE_FUNCTION)
            json_array_append_new(fixed, json_string(a->name));
    }
    set_list(p->words, "arguments", arguments);
    set_list(p->words, "operands", operands);
    set_list(p->words, "tensors", tensors);
    set_list(p->words, "leaves", leaves);
    spellings_set(p->words, "fixed", text_literal(fixed));
}

static void print_heading(const program *p, const reproduced_port *subject, const test_case *t)
{
    /* Python takes "coding:" in the first two lines for an order, so they hold no user's text. */
    fprintf(p->stream, "# The case %s\n# This program fails %s.\n", t->id,
            p->entry ? "for as long as this fault is there" : "if the call goes wrong");
    const char *message = text_at(p->entry, "message"), *place = strstr(message, " (line ");
    int length = (int)smaller(place ? place - message : LONGEST_COMMENT, LONGEST_COMMENT);
    json_t *fault = formatted("%s: %.*s", *subject->version ? subject->version : subject->name,
                              length, message);
    print_wrapped(p->stream, "# ", p->entry ? text_of(fault) : "");
    json_decref(fault);
    if (has_verdict(p->entry, "crash"))
        fputs("# A crash may depend on what lies in memory. If it stays away, try a memory "
              "checker.\n",
              p->stream);
}

static void tag_inputs(const program *p, const excerpt *e)
{
    for (size_t i = e->first; i <= e->last; i++) {
        test_call c;
        case_get_call(e->t, e->calls, i, &c);
        if (call_needs_ml_dtypes(&c))
            spellings_tag(p->words, "ml_dtypes", true);
        for (const argument *a = c.arguments; a < c.arguments + c.argument_count; a++)
            for (int axis = 0; a->kind == ARGUMENT_TENSOR && axis < a->tensor.rank; axis++)
                if (a->tensor.strides[axis] < 0)
                    spellings_tag(p->words, "reversed", true);
    }
}

static void print_program(const program *p, const excerpt *e)
{
    tag_inputs(p, e);
    spellings_tag(p->words, "memory", p->lays_out_memory);
    spellings_tag(p->words, "elements", p->check == CHECK_ELEMENTS);
    spellings_tag(p->words, "kept", p->check == CHECK_EARLIER_RESULTS);
    for (size_t i = e->first; i <= e->last; i++) {
        test_call c;
        case_get_call(e->t, e->calls, i, &c);
        name_operands(p, e, &c);
        if (i == e->first) {
            spell_all(p->stream, p->words, "load");
            spell_all(p->stream, p->words, "imports");
            fputc('\n', p->stream);
            long start = ftell(p->stream);
            spell_all(p->stream, p->words, "setup");
            fputs(ftell(p->stream) > start ? "\n" : "", p->stream);
        }
        print_inputs(p, &c);
        for (int k = 0; p->is_gradient && k + 1 < c.argument_count; k++)
            if (c.arguments[k].kind == ARGUMENT_TENSOR && e->signature->operands[k].gradient &&
                spellings_have(p->words, "leaf"))
                print_spelled(p, "", "leaf", c.arguments[k].name, "\n");
        if (i < e->last) {
            print_earlier_call(p, &c);
            fputc('\n', p->stream);
        } else {
            print_checked_call(p, &c);
        }
    }
}

static bool name_operation(const program *p, const excerpt *e, problem *why_not)
{
    const char *name = e->t->operation, *plain = e->signature->names[OC_FORM_PLAIN];
    const char *forward = p->is_gradient ? plain : name;
    spellings_tag(p->words, plain, true);
    spellings_tag(p->words, "gradient", p->is_gradient);
    spellings_tag(p->words, "in-place", !equal(forward, plain));
    spellings_set(p->words, "name", json_string(name));
    spellings_set(p->words, "plain", json_string(plain));
    if (!spellings_have(p->words, forward) && !spellings_have(p->words, "any"))
        return REJECT(why_not, "opconform does not know how this framework spells %s", name);
    if (p->is_gradient && !spellings_have(p->words, "backward"))
        return REJECT(why_not, "opconform does not know how this framework spells a gradient");
    if (p->check == CHECK_ALIASES && !spellings_have(p->words, "shares_memory"))
        return REJECT(why_not, "only opconform's own worker can see this kind of failure");
    spellings_alias(p->words, "operation", spellings_have(p->words, forward) ? forward : "any");
    return true;
}

json_t *reproduce(const reproduced_port *subject, const test_case *t, const json_t *entry,
                  bool aligns, problem *why_not)
{
    if (!t->vocabulary) {
        describe_problem(why_not, "its operation is not one of opconform's");
        return NULL;
    }
    const json_t *number = json_object_get(entry, "call_number");
    excerpt e = {t, t->vocabulary->signature, case_calls(t), 0,
                 (number ? (size_t)json_integer_value(number) : t->call_count) - 1};
    e.first = t->has_twin ? e.last : 0; /* A twin is there only to show that the port tries. */
    test_call failing;
    case_get_call(t, e.calls, e.last, &failing);
    const char *gradient = e.signature->names[OC_FORM_GRADIENT];

    spellings words;
    program p = {
        .words = &words, .entry = entry, .is_gradient = gradient && equal(gradient, t->operation)};
    json_t *result = NULL;
    if (load_port(&words, subject, why_not) && choose_check(&p, &failing, why_not) &&
        can_check_outputs(&p, &failing, why_not) && name_operation(&p, &e, why_not) &&
        can_write_inputs(&p, &e, why_not)) {
        text_builder text;
        p.stream = text_begin(&text);
        p.lays_out_memory = aligns || p.check == CHECK_MEMORY;
        print_heading(&p, subject, t);
        print_program(&p, &e);
        result = text_end(&text);
    }
    spellings_release(&words);
    json_decref(e.calls);
    return result;
}
