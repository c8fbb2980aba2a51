// libclang, loaded when first needed, so that all but the header checks work without it.
#pragma once

#include <clang-c/Index.h>

#include "base/text.h"

// clang-format off
#define LIBCLANG_FUNCTIONS(X) \
    X(CXCursorSet_contains) X(CXCursorSet_insert) X(CXXConstructor_isConvertingConstructor) \
    X(CXXConstructor_isCopyConstructor) X(CXXConstructor_isDefaultConstructor) \
    X(CXXConstructor_isMoveConstructor) X(CXXMethod_isDefaulted) X(CXXMethod_isPureVirtual) \
    X(CXXMethod_isVirtual) X(CXXRecord_isAbstract) X(Cursor_Evaluate) X(Cursor_getArgument) \
    X(Cursor_getCXXManglings) X(Cursor_getMangling) X(Cursor_getNumArguments) \
    X(Cursor_getVarDeclInitializer) X(Cursor_hasAttrs) X(Cursor_hasVarDeclGlobalStorage) \
    X(Cursor_isDynamicCall) X(Cursor_isFunctionInlined) X(Cursor_isVariadic) X(EvalResult_dispose) \
    X(EvalResult_getAsLongLong) X(EvalResult_getKind) X(Type_getNumTemplateArguments) \
    X(Type_getTemplateArgumentAsType) X(Type_visitFields) X(createCXCursorSet) X(createIndex) \
    X(disposeCXCursorSet) X(disposeDiagnostic) X(disposeIndex) X(disposeString) \
    X(disposeStringSet) X(disposeTokens) X(disposeTranslationUnit) X(equalCursors) \
    X(equalLocations) X(equalTypes) X(getArrayElementType) X(getCString) X(getCXXAccessSpecifier) \
    X(getCanonicalType) X(getClangVersion) X(getCursorAvailability) X(getCursorDefinition) \
    X(getCursorDisplayName) X(getCursorExtent) X(getCursorLexicalParent) X(getCursorLinkage) \
    X(getCursorLocation) X(getCursorReferenced) X(getCursorResultType) X(getCursorSemanticParent) \
    X(getCursorSpelling) X(getCursorTLSKind) X(getCursorType) X(getCursorVisibility) \
    X(getDiagnostic) X(getDiagnosticLocation) X(isPODType) \
    X(getDiagnosticSeverity) X(getDiagnosticSpelling) X(getExpansionLocation) X(getFileContents) \
    X(getFileLocation) X(getFileName) X(getIncludedFile) X(getInclusions) \
    X(getNumDiagnostics) X(getNumOverloadedDecls) X(getOverloadedDecl) X(getPointeeType) \
    X(getRangeEnd) X(getRangeStart) X(getSpecializedCursorTemplate) X(getTemplateCursorKind) \
    X(getTokenSpelling) X(getTranslationUnitCursor) X(getTypeDeclaration) X(getTypeSpelling) \
    X(isConstQualifiedType) X(isCursorDefinition) X(isExpression) X(isInvalidDeclaration) \
    X(isStatement) X(parseTranslationUnit2) X(tokenize) X(visitChildren)
// clang-format on

typedef struct {
#define LIBCLANG_MEMBER(name) __typeof__(clang_##name) *name; // NOLINT(bugprone-macro-parentheses)
    LIBCLANG_FUNCTIONS(LIBCLANG_MEMBER)
#undef LIBCLANG_MEMBER
    const char *version;
    const char *builtin_headers; // the folder of its own stddef.h; NULL if they are not installed
} Clang;

// Loads the file that CLEAVE_LIBCLANG names, or else the newest one installed. On failure, returns
// NULL and says why in `*problem`.
const Clang *libclang_load(Arena *arena, const char **problem);

// Copies a string of libclang's, and disposes of it.
const char *libclang_text(Arena *arena, const Clang *clang, CXString string);
