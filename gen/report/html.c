// The page is the JSON report and a script that draws it. No name ever becomes markup: the script
// adds only text nodes, and the JSON holds no `<` that could end its element.
#include "base/embedded.h"
#include "report/report.h"

void report_print_html(Buffer *out, const Report *report)
{
    Buffer data = {.arena = out->arena};
    report_print_json(&data, report, true);
    Strings values = STRINGS("STYLE", embedded_find("templates/report/style.css")->text,  //
                             "SCRIPT", embedded_find("templates/report/script.js")->text, //
                             "DATA", text_replace(out->arena, buffer_text(&data), "<", "\\u003c"));
    buffer_add(out, embedded_fill(out->arena, "templates/report/page.html", values));
}
