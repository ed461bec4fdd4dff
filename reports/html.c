#include "reports/html.h"

xmlNodePtr html_add(xmlNodePtr parent, const char *tag, const char *class)
{
    xmlNodePtr element = xmlNewChild(parent, NULL, BAD_CAST tag, NULL);
    if (class)
        xmlSetProp(element, BAD_CAST "class", BAD_CAST class);
    return element;
}

xmlNodePtr html_text(xmlNodePtr parent, const char *tag, const char *class, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *text = vformatted(format, arguments);
    va_end(arguments);
    return html_take(parent, tag, class, text);
}

xmlNodePtr html_take(xmlNodePtr parent, const char *tag, const char *class, json_t *text)
{
    xmlNodePtr element = html_add(parent, tag, class);
    xmlNodeAddContent(element, BAD_CAST text_of(text));
    json_decref(text);
    return element;
}

xmlNodePtr html_table(xmlNodePtr parent, const char *class)
{
    return html_add(html_add(parent, "div", "scroll"), "table", class);
}

void html_set(xmlNodePtr element, const char *attribute, json_t *value)
{
    xmlSetProp(element, BAD_CAST attribute, BAD_CAST text_of(value));
    json_decref(value);
}
