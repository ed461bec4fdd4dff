#include "harness/base/text.h"
#include "harness/check/problems.h"
#include "harness/check/run.h"

#include <libxml/xmlwriter.h>

static void attribute(xmlTextWriterPtr xml, const char *name, const char *value)
{
    xmlTextWriterWriteAttribute(xml, BAD_CAST name, BAD_CAST value);
}

/* The element that JUnit puts inside a case that did not pass, or NULL. */
static const char *element_for(const json_t *finding)
{
    if (has_verdict(finding, "crash") || has_verdict(finding, "timeout") ||
        has_verdict(finding, "partial"))
        return "error";
    return fails_run(finding) ? "failure" : has_verdict(finding, "pass") ? NULL : "skipped";
}

static void write_case(xmlTextWriterPtr xml, const char *name, const char *class_name,
                       const json_t *finding)
{
    xmlTextWriterStartElement(xml, BAD_CAST "testcase");
    attribute(xml, "name", name);
    attribute(xml, "classname", class_name);
    if (element_for(finding)) {
        const char *reason = text_at(json_object_get(finding, "expectation"), "reason");
        json_t *message =
            formatted("%s: %s", text_at(finding, "verdict"),
                      has_verdict(finding, "expected") ? reason : text_at(finding, "message"));
        text_builder text;
        print_finding(text_begin(&text), "", finding);
        json_t *details = text_end(&text);
        xmlTextWriterStartElement(xml, BAD_CAST element_for(finding));
        attribute(xml, "message", text_of(message));
        xmlTextWriterWriteString(xml, BAD_CAST text_of(details));
        xmlTextWriterEndElement(xml);
        json_decref(details);
        json_decref(message);
    }
    json_t *warning = stall_warning(finding);
    if (warning)
        xmlTextWriterWriteElement(xml, BAD_CAST "system-out", BAD_CAST text_of(warning));
    json_decref(warning);
    xmlTextWriterEndElement(xml);
}

static void write_counts(xmlTextWriterPtr xml, const json_t *findings)
{
    static const char *const totals[][2] = {
        {"failures", "failure"}, {"errors", "error"}, {"skipped", "skipped"}};
    xmlTextWriterWriteFormatAttribute(xml, BAD_CAST "tests", "%zu", json_array_size(findings));
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        size_t count = 0;
        FOR_EACH (finding, findings)
            count += element_for(finding) && equal(element_for(finding), totals[i][1]);
        xmlTextWriterWriteFormatAttribute(xml, BAD_CAST totals[i][0], "%zu", count);
    }
}

void print_junit(FILE *stream, const check_run *run)
{
    /* A problem of the whole run fails it, so it must show here too. */
    json_t *findings = json_copy(run->entries), *problems = problems_of(run->document);
    FOR_EACH (each, problems) {
        const char *kind = text_at(each, "kind"), *message = text_at(each, "message");
        json_array_append_new(
            findings,
            json_pack("{s:s, s:s, s:s, s:s}", "id",
                      equal(kind, "expectations") || equal(kind, "unjudged") ? message : kind,
                      "clause", kind, "verdict", equal(kind, "partial") ? kind : "fail", "message",
                      message));
    }
    json_decref(problems);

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
    write_counts(xml, findings);
    FOR_EACH (finding, findings)
        write_case(xml, text_at(finding, "id"), text_at(finding, "clause"), finding);
    xmlTextWriterEndDocument(xml);
    xmlFreeTextWriter(xml);
    fputs((const char *)xmlBufferContent(text), stream);
    xmlBufferFree(text);
    json_decref(findings);
}
