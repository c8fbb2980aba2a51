// exported-tls. The build at hand may be happy with it, so only the declaration tells.
#include "check/checker.h"
#include "check/headers/headers.h"

void check_exported_tls(const Checker *checker)
{
    const Model *model = checker->graph->model;
    EACH (declaration, checker->index->declarations) {
        const Mark *mark = declaration->is_thread_local ? header_mark(declaration) : NULL;
        MacroOwner owner = mark ? header_macro_owner(model, mark->macro) : (MacroOwner){0};
        if (!owner.target || owner.target->kind != KIND_SHARED || !declaration->symbols.count)
            continue;
        const char *symbol = declaration->symbols.items[0];
        if (findings_find(checker->findings, CODE_EXPORTED_TLS, symbol, owner.name) ||
            !header_is_marked_on_windows(checker->index, declaration))
            continue;
        Finding *finding = findings_add(checker->findings, CODE_EXPORTED_TLS, symbol, owner.name);
        finding->location = header_place(model, declaration);
        finding->message = text_format(
            checker->arena, "%s is thread-local and %s %s, which MSVC and clang-cl refuse",
            finding->name, mark == &declaration->mark ? "has" : "its class has", mark->macro);
        finding->help =
            "keep it inside the library, and export a function that returns its address";
    }
}
