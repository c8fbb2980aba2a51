-- Every call and field of the manifest language. This one table validates manifests, and gives
-- their reference and the editor annotations.
local host = require "host"
local types = require "types"

local schema = {}

---@param name string
---@param type Type
---@param doc string
---@return Field
local function optional(name, type, doc)
  return { name = name, type = type, doc = doc }
end

---@param name string
---@param type Type
---@param doc string
---@return Field
local function required(name, type, doc)
  return { name = name, type = type, doc = doc, required = true }
end

---@type Field[]
local usage = {
  optional("include_dirs", types.lines, "Folders to search for headers."),
  optional(
    "defines",
    types.defines,
    "Macros, as `NAME` or `NAME=value`. They need no shell quoting."
  ),
  optional("flags", types.flags, "Compiler flags for every language, one word each."),
  optional("cflags", types.flags, "Flags for C."),
  optional("cxxflags", types.flags, "Flags for C++."),
  optional("cudaflags", types.flags, "Flags for CUDA."),
  optional("hipflags", types.flags, "Flags for HIP."),
  optional("link_flags", types.flags, "Flags for the link."),
  optional("links", types.links, "System libraries, by name or path."),
  optional("deps", types.deps, "Libraries, parts and `pkg` values to build against."),
}

local standards = types.record("cleave.Standards", {
  optional("c", types.line, 'Such as `"c11"`.'),
  optional("cxx", types.line, 'Such as `"c++17"`.'),
  optional("cuda", types.line, "By default, the same as `cxx`."),
})

local budget = types.record("cleave.Budget", {
  optional("size", types.size, 'The most bytes, such as `"1.5GiB"`.'),
  optional("exports", types.count, "The most exported symbols."),
})

local file_flags = types.list(
  "tables",
  types.record("cleave.FileFlags", {
    required("match", types.lines, "Globs for the files."),
    required("flags", types.flags, "Their extra flags."),
  }),
  function(value)
    return value[1] == nil and next(value)
  end
)

---@class FieldGroup
---@field on string[] the calls that take these fields
---@field fields Field[]

---@type FieldGroup[]
schema.groups = {
  {
    on = { "project" },
    fields = {
      required("name", types.name, "Its name."),
      optional(
        "version",
        types.version,
        'Such as `"1.2.0"`. The first number is the default `soversion`.'
      ),
    },
  },
  {
    on = { "library", "module", "executable" },
    fields = {
      optional(
        "sources",
        types.paths,
        "C, C++, CUDA, HIP and assembly files. Headers, `.rc` and `.def` files may be listed too."
      ),
      optional(
        "objects",
        types.paths,
        "Prebuilt objects and archives. Parts match a member as `libx.a(y.o)`."
      ),
      optional("exclude", types.lines, "Globs to take out of `sources`, `objects` and `headers`."),
      optional("file_flags", file_flags, "Flags for some files."),
      optional(
        "visibility",
        types.choice { "hidden", "default", "computed" },
        "Export what macros mark (the default), everything, or `exports` and what the project uses."
      ),
      optional("rdc", types.boolean, "CUDA separable compilation, with a device link per image."),
      optional("suffix", types.suffix, "The file's ending, in place of `.so` or the like."),
      optional(
        "install",
        types.destination,
        "Whether to install it, or where. True by default, except for executables."
      ),
    },
  },
  {
    on = { "library", "part", "module", "executable" },
    fields = {
      optional("output_name", types.name, "Replaces the target's name in its file name."),
      optional("soversion", types.soversion, "The number in a shared library's soname."),
    },
  },
  {
    on = { "executable" },
    fields = {
      optional(
        "internals",
        types.line,
        "A library whose objects and private settings it takes."
      ),
      optional("native", types.boolean, "Built for the build machine, as a tool for `generate`."),
    },
  },
  { on = { "project", "library", "part", "module", "executable" }, fields = usage },
  {
    on = { "project", "library", "module", "executable" },
    fields = {
      optional("std", standards, "Language levels."),
      optional(
        "cuda_archs",
        types.words,
        'CUDA architectures: `80`, `"sm_80"`, `"80-real"`, `"80-virtual"`, `"all"` or `"native"`.'
      ),
      optional("hip_archs", types.words, 'HIP architectures, such as `"gfx906"`.'),
    },
  },
  {
    on = { "library", "module" },
    fields = {
      optional(
        "exports",
        types.lines,
        "Symbol patterns. They limit the exports of a module, or under computed visibility."
      ),
      optional(
        "allow_undefined",
        types.lines,
        "Patterns for symbols that the loading process provides."
      ),
      optional(
        "version_script",
        types.line,
        "An ELF version script, for the whole library."
      ),
    },
  },
  {
    on = { "library" },
    fields = {
      optional(
        "kind",
        types.choice { "shared", "static", "both", "interface" },
        "Shared by default. Only a shared library splits."
      ),
      optional("version", types.version, "In place of the project's, in its file names."),
      optional("headers", types.paths, "Public headers, which are checked and installed."),
      optional(
        "public",
        types.record("cleave.Usage", usage),
        "`include_dirs`, `defines`, `deps` and the rest, passed to dependents too."
      ),
      optional("parts", types.parts, "The parts. Each source goes to the first that takes it."),
      optional("split", types.boolean, "One file per part (the default), or one for all."),
      optional(
        "boundary",
        types.choice { "marked", "automatic" },
        "Whether symbols need export macros to cross between parts (the default), or nothing."
      ),
    },
  },
  {
    on = { "library", "part" },
    fields = {
      optional("api", types.identifier, "The export macro; `NAME_API` by default."),
      optional(
        "build_define",
        types.identifier,
        "Defined while its own sources compile; `NAME_BUILD_MAIN_LIB` by default."
      ),
      optional(
        "export_header",
        types.header_name,
        "`NAME_export.h` by default. `false` adopts the project's own header."
      ),
      optional(
        "keep",
        types.boolean,
        "Dependents load it although they name nothing in it. An archive is taken whole."
      ),
      optional("budget", budget, "Limits on each linked file."),
      optional("pkg_config", types.package_name, "Its `.pc` file's name."),
      optional("description", types.description, "That file's `Description`."),
      optional(
        "cmake_name",
        types.cmake_name,
        'Its CMake target: `"core"`, `"Event::core"`, or `"::core"` for no namespace.'
      ),
      optional("link_name", types.package_name, "Another name for `-l`."),
    },
  },
  {
    on = { "part" },
    fields = {
      optional("match", types.match, "The sources that it takes."),
      optional("except", types.lines, "Globs for sources left to other parts."),
      optional("rest", types.boolean, "It takes whatever no other part does."),
      optional(
        "lazy",
        types.boolean,
        "It is loaded, with the libraries that only it links, at the first call into it."
      ),
    },
  },
  {
    on = { "test" },
    fields = {
      optional("run", types.line, "An executable of the project."),
      optional("command", types.arguments, "Or any program, without a shell."),
      optional("args", types.arguments, "Its arguments."),
      optional("env", types.environment, "Variables to set. `false` removes one."),
      optional("cwd", types.line, "Where it runs; by default, the manifest's folder."),
      optional("timeout", types.seconds, "In seconds; 300 by default."),
    },
  },
  {
    on = { "install" },
    fields = {
      optional("files", types.paths, "Data files. A glob's matches keep their subfolders."),
      optional("symlinks", types.symlinks, 'Such as `{ unxz = "xz" }`.'),
      required("to", types.folder, "Their folder under the prefix."),
    },
  },
  {
    on = { "subproject" },
    fields = { optional("options", types.values, "Values for its options.") },
  },
  {
    on = { "compiles" },
    fields = {
      required("code", types.text, "The program."),
      optional("link", types.boolean, "It must link too."),
    },
  },
  {
    on = {
      "compiles",
      "sizeof",
      "has_header",
      "has_function",
      "has_symbol",
      "has_member",
      "has_flag",
    },
    fields = {
      optional(
        "language",
        types.choice { "c", "cxx" },
        "C by default; either, for a header or flag."
      ),
      optional("headers", types.headers, "Headers to include first."),
      optional("defines", types.defines, "Macros."),
      optional("include_dirs", types.lines, "Folders to search for headers."),
      optional("flags", types.flags, "Compiler flags."),
      optional("links", types.links, "Libraries. For functions and symbols, libm by default."),
      optional("deps", types.packages, "Packages."),
    },
  },
  {
    on = { "option" },
    fields = {
      required("name", types.name, "The name for `-D`."),
      optional(
        "default",
        types.option_value,
        "Sets the type too. If omitted, false or the first choice."
      ),
      optional("help", types.text, "What it is for."),
      optional("env", types.identifier, "An environment variable that sets it, unless `-D` does."),
      optional("choices", types.lines, "The only strings allowed."),
    },
  },
  {
    on = { "pkg" },
    fields = {
      required("name", types.line, "The pkg-config name."),
      optional(
        "version",
        types.requirement,
        'Such as `">= 1.2"`. A bare number is a minimum.'
      ),
      optional("required", types.boolean, "True by default."),
      optional("system", types.boolean, "Makes its headers system headers, without warnings."),
    },
  },
  {
    on = { "configure_file" },
    fields = {
      required(
        "input",
        types.line,
        "A template, with `@NAME@`, `${NAME}`, `#cmakedefine` and `#cmakedefine01`."
      ),
      required("output", types.output, "Its name under the build folder's `gen/`."),
      optional("values", types.values, "What the names stand for. Booleans become 1 and 0."),
      optional("at_only", types.boolean, "Leaves `${NAME}` as it is."),
      optional("autoconf", types.boolean, "Fills in `#undef NAME` lines instead."),
    },
  },
  {
    on = { "generate" },
    fields = {
      required(
        "command",
        types.arguments,
        "Run in the manifest's folder, without a shell. "
          .. "`{in}`, `{out}`, `{outdir}`, `{depfile}`, `{cc}`, `{cflags}`, `{tool:NAME}` "
          .. "and an executable's `{file:NAME}` expand. "
          .. "`{cflags}` has the build's and the project's flags."
      ),
      optional(
        "outputs",
        types.outputs,
        "What it writes under `{outdir}`, the build folder's `gen/`."
      ),
      optional("stdout", types.output, "An output that receives what it prints."),
      optional("inputs", types.paths, "What it reads."),
      optional(
        "depfile",
        types.output,
        "A Makefile rule that it writes under `gen/`, naming its other inputs."
      ),
    },
  },
  {
    on = { "suppress" },
    fields = {
      required("code", types.choice(host.finding_codes), "The finding's code."),
      optional(
        "symbol",
        types.line,
        "A pattern for its symbol, mangled or demangled. Any, by default."
      ),
      optional("reason", types.text, "Why it is acceptable."),
    },
  },
}

---@class Call
---@field name string
---@field form "named"|"table"|"string" as in `library "x" {}`, `option {}` or `include "x"`
---@field parameter? string the names of its string arguments. A table may follow, if it has fields
---@field returns? string a LuaLS type
---@field doc string

---@type Call[]
schema.calls = {
  {
    name = "project",
    form = "table",
    doc = "Names the project, and holds every target's settings.",
  },
  {
    name = "library",
    form = "named",
    returns = "string",
    doc = "Declares a library, and returns its name.",
  },
  {
    name = "part",
    form = "named",
    returns = "cleave.Part",
    doc = "A part, for a library's `parts`.",
  },
  {
    name = "module",
    form = "named",
    returns = "string",
    doc = "Declares a plug-in, `lib/NAME.so`.",
  },
  {
    name = "executable",
    form = "named",
    returns = "string",
    doc = "Declares a program, `bin/NAME`.",
  },
  { name = "test", form = "named", doc = "Declares a test for `cleave test`." },
  {
    name = "option",
    form = "table",
    returns = "any",
    doc = "A value that the user can set.",
  },
  {
    name = "pkg",
    form = "table",
    returns = "table|false",
    doc = "A pkg-config package for `deps`; false if optional and absent.",
  },
  {
    name = "configure_file",
    form = "table",
    returns = "string",
    doc = "Fills in a template, and returns its output.",
  },
  {
    name = "generate",
    form = "table",
    returns = "string[]",
    doc = "Runs a command at build time, and returns its outputs.",
  },
  { name = "suppress", form = "table", doc = "Accepts a finding." },
  {
    name = "include",
    form = "string",
    parameter = "path",
    returns = "any",
    doc = "Runs another manifest in its own folder, and returns its value.",
  },
  {
    name = "subproject",
    form = "string",
    parameter = "folder",
    returns = "any",
    doc = "Adds another project's targets, and returns its manifest's value.",
  },
  { name = "install", form = "table", doc = "Installs data files and links." },
  {
    name = "path",
    form = "string",
    parameter = "relative",
    returns = "string",
    doc = "An absolute path, from the manifest's folder.",
  },
  {
    name = "find_program",
    form = "string",
    parameter = "name",
    returns = "string|false",
    doc = "A program's absolute path, or false.",
  },
  {
    name = "glob",
    form = "string",
    parameter = "pattern",
    returns = "string[]",
    doc = "The matching files, if any, sorted.",
  },
  {
    name = "read_file",
    form = "string",
    parameter = "path",
    returns = "string",
    doc = "A text file's contents.",
  },
  {
    name = "getenv",
    form = "string",
    parameter = "name",
    returns = "string?",
    doc = "An environment variable; nil if unset or empty.",
  },
  {
    name = "has_header",
    form = "string",
    parameter = "header",
    returns = "boolean",
    doc = "Whether C or C++ can include it.",
  },
  {
    name = "has_function",
    form = "string",
    parameter = "name",
    returns = "boolean",
    doc = "Whether the C library defines it, and `headers`, if given, declare it.",
  },
  {
    name = "has_symbol",
    form = "string",
    parameter = "name",
    returns = "boolean",
    doc = "Whether `headers` give such a macro, constant, variable or function, and it links.",
  },
  {
    name = "has_member",
    form = "string",
    parameter = "type member",
    returns = "boolean",
    doc = "Whether the structure or union has it.",
  },
  {
    name = "sizeof",
    form = "string",
    parameter = "type",
    returns = "integer|false",
    doc = "Its size in bytes; false if unknown.",
  },
  { name = "compiles", form = "table", returns = "boolean", doc = "Whether the code compiles." },
  {
    name = "has_flag",
    form = "string",
    parameter = "flag",
    returns = "boolean",
    doc = "Whether the C or C++ compiler takes it, and for a link flag, the linker.",
  },
  {
    name = "has_language",
    form = "string",
    parameter = "language",
    returns = "boolean",
    doc = "Whether `c`, `cxx`, `cuda`, `hip` or `asm` has a compiler.",
  },
}

--- The fields of each call, and the calls that take each field.
---@type table<string, Field[]>, table<string, string[]>
local fields_of, homes = {}, {}
for _, group in ipairs(schema.groups) do
  for _, field in ipairs(group.fields) do
    homes[field.name] = homes[field.name] or group.on
    for _, call in ipairs(group.on) do
      fields_of[call] = fields_of[call] or {}
      table.insert(fields_of[call], field)
    end
  end
end

---@param name string
---@return string?
local function misplaced(name)
  return homes[name] and ("'%s' is a field of: %s"):format(name, table.concat(homes[name], ", "))
end

--- The type of the table that each call takes.
---@type table<string, Type>
schema.records = {}
for call, fields in pairs(fields_of) do
  schema.records[call] = types.record("cleave." .. call, fields, misplaced)
end

-- Only .cleave.lua has this call.
schema.records.target = types.record("cleave.target", {
  optional("api", types.identifier, "Its export macro."),
  optional("headers", types.lines, "Globs for its public headers."),
  optional("exclude", types.lines, "Globs for headers that are not public."),
  optional("budget", budget, "Limits on its image."),
})

return schema
