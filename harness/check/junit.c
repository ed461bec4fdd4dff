#include "harness/base/text.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"

#include <libxml/xmlwriter.h>

static void attribute(xmlTextWriterPtr xml, const char *name, const char *value)
{
    xmlTextWriterWriteAttribute(xml, BAD_CAST name, BAD_CAST value);
}

/* The element that JUnit puts inside a case that did not pass, or NULL. */
static const char *element_for(const json_t *entry)
{
    if (has_verdict(entry, "crash") || has_verdict(entry, "timeout") ||
        has_verdict(entry, "partial"))
        return "error";
    return fails_run(entry) ? "failure" : has_verdict(entry, "pass") ? NULL : "skipped";
}

static void write_case(xmlTextWriterPtr xml, const char *name, const char *class_name,
                       const json_t *entry)
{
    xmlTextWriterStartElement(xml, BAD_CAST "testcase");
    attribute(xml, "name", name);
    attribute(xml, "classname", class_name);
    if (element_for(entry)) {
        const char *reason = text_at(json_object_get(entry, "expectation"), "reason");
        json_auto_t *message =
            formatted("%s: %s", text_at(entry, "verdict"),
                      has_verdict(entry, "expected") ? reason : text_at(entry, "message"));
        text_builder text;
        print_entry(text_begin(&text), "", entry);
        json_auto_t *details = text_end(&text);
        xmlTextWriterStartElement(xml, BAD_CAST element_for(entry));
        attribute(xml, "message", text_of(message));
        xmlTextWriterWriteString(xml, BAD_CAST text_of(details));
        xmlTextWriterEndElement(xml);
    }
    json_auto_t *warning = stall_warning(entry);
    if (warning)
        xmlTextWriterWriteElement(xml, BAD_CAST "system-out", BAD_CAST text_of(warning));
    xmlTextWriterEndElement(xml);
}

static void write_counts(xmlTextWriterPtr xml, const json_t *entries)
{
    static const char *const totals[][2] = {
        {"failures", "failure"}, {"errors", "error"}, {"skipped", "skipped"}};
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "tests", "%zu", json_array_size(entries));
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        size_t count = 0;
        FOR_EACH (entry, entries)
            count += element_for(entry) && equal(element_for(entry), totals[i][1]);
        xmlTextWriterWriteFormatAttribute(xml, BAD_CAST totals[i][0], "%zu", count);
    }
}

void print_junit(FILE *stream, const check_run *run)
{
    /* A problem of the whole run fails it, so it must show here too. */
    json_auto_t *entries = json_copy(run->entries), *problems = problems_of(run->document);
    FOR_EACH (each, problems) {
        const char *kind = text_at(each, "kind"), *message = text_at(each, "message");
        json_array_append_new(
            entries,
            json_pack("{s:s, s:s, s:s, s:s}", "id",
                      equal(kind, "expectations") || equal(kind, "unjudged") ? message : kind,
                      "clause", kind, "verdict", equal(kind, "partial") ? kind : "fail", "message",
                      message));
    }

    /* Through memory, so that a failed write is ours to report and not libxml2's. */
    xmlBufferPtr text = xmlBufferCreate();
    xmlTextWriterPtr xml = xmlNewTextWriterMemory(text, false);
    xmlTextWriterSetIndent(xml, 1);
    xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL);
    xmlTextWriterStartElement(xml, BAD_CAST "testsuites");
    xmlTextWriterStartElement(xml, BAD_CAST "testsuite");
    attribute(xml, "name", text_at(run->document, "port"));
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "time", "%.3f",
                                      number_at(run->document, "seconds"));
    write_counts(xml, entries);
    FOR_EACH (entry, entries)
        write_case(xml, text_at(entry, "id"), text_at(entry, "clause"), entry);
    xmlTextWriterEndDocument(xml);
    xmlFreeTextWriter(xml);
    fputs((const char *)xmlBufferContent(text), stream);
    xmlBufferFree(text);
}
