-- The calls that a manifest makes. Each checks its arguments against the schema and records a
-- plain table, which gen/manifest/lua/ reads. Work for each source is left to C.
local commands = require "commands"
local configure = require "configure"
local host = require "host"
local names = require "names"
local native = require "native"
local options = require "options"
local ordered = require "ordered"
local packages = require "packages"
local probes = require "probes"
local report = require "report"
local sandbox = require "sandbox"
local schema = require "schema"
local subprojects = require "subprojects"
local targets = require "targets"
local toolchains = require "toolchain"
local types = require "types"
local usage = require "usage"
local windows_sources = require "windows_sources"

--- What the manifest has declared. Each record has its fields, `at`, `place`, `folder` and `scope`.
local declared = {
  project = nil,
  subprojects = {},
  data = {},
  targets = {},
  tests = {},
  options = {},
  generators = {},
  configured = {},
  plans = {}, -- copies of the included files that declare parts
  suppressions = {},
}

---@type Toolchain
local toolchain

--- What each call does with its checked argument.
---@type table<string, fun(argument: any, at: Declaration): any>
local calls = {}

--- Every call such as `library "x"`, and what became of it.
---@type (Declaration|{ completed: boolean?, part: table? })[]
local openings = {}

---@type table<string, Place>
local claims = {}

--- Reports a second use of a name, and returns whether this is the first.
---@param at Declaration
---@param what string
---@param name string
---@return boolean
local function claim(at, what, name)
  local first = claims[what .. name]
  if first then
    report.error(
      at,
      name,
      ("duplicate %s '%s'"):format(what, name),
      ("the first is at %s:%d"):format(first.file, first.line)
    )
  end
  claims[what .. name] = first or at.place
  return not first
end

function calls.project(fields, at)
  if fields.scope.project then
    local first = fields.scope.project.place
    report.error(
      at,
      nil,
      "a second `project`",
      ("the first is at %s:%d"):format(first.file, first.line)
    )
  end
  fields.scope.project = fields.scope.project or fields
end

local function add_target(fields, at)
  fields.kind = at.call == "library" and (fields.kind or "shared") or at.call
  table.insert(declared.targets, fields)
  for _, part in ipairs(fields.parts or {}) do
    part.adopted = true
  end
  return fields.name
end

calls.library, calls.module, calls.executable = add_target, add_target, add_target

--- `cleave plan > FILE` empties a file before cleave starts. A copy lets it be put back.
---@param file string
local function keep_copy(file)
  if not declared.plans[file] and file ~= "cleave.lua" and not file:find "^%.?%.?/" then
    declared.plans[file] = true
    table.insert(declared.plans, { output = file, text = sandbox.texts[file] })
  end
end

function calls.part(fields, at)
  if sandbox.texts[at.place.file] then
    keep_copy(at.place.file)
  end
  if not (fields.match or fields.rest or fields.faulty) then
    report.error(at, nil, "a part needs `match` or `rest = true`")
    fields.faulty = true
  end
  types.tags[fields] = "part"
  at.part = fields
  return fields
end

function calls.test(fields, at)
  fields.name = fields.scope.prefix .. fields.name
  commands.complete_test(fields, at)
  if claim(at, "test", fields.name) then
    table.insert(declared.tests, fields)
  end
end

function calls.option(fields, at)
  local value, origin = options.evaluate(fields, at, fields.scope)
  local name = fields.scope.prefix .. fields.name
  if claim(at, "option", name) then
    table.insert(declared.options, { name = name, value = tostring(value), origin = origin })
  end
  return value
end

function calls.pkg(fields, at)
  return packages.find(toolchain, fields, at)
end

--- For each output's name, the last of the folders gen, gen.2 and so on that has it.
---@type table<string, integer>
local uses = {}

--- Two targets may each have a config.h, so a name that is taken goes to the next folder.
---@param fields table gains `outdir`
---@param outputs string[]
---@return string[] paths
local function place_outputs(fields, outputs)
  local number, paths = 1, {}
  for _, output in ipairs(outputs) do
    number = math.max(number, (uses[output] or 0) + 1)
  end
  fields.outdir = number == 1 and "gen" or "gen." .. number
  for index, output in ipairs(outputs) do
    claim(fields.at, "output", number == 1 and output or fields.outdir .. "/" .. output)
    uses[output] = number
    paths[index] = host.join(host.join(host.settings.build, fields.outdir), output)
  end
  return paths
end

---@param fields table with `output` and `text`
---@return string path
local function add_configured(fields)
  table.insert(declared.configured, fields)
  fields.path = place_outputs(fields, { fields.output })[1]
  return fields.path
end

function calls.configure_file(fields, at)
  local path = sandbox.existing_file(at, fields.input)
  local template = path and not fields.faulty and host.read(path)
  fields.template, fields.text = path, ""
  if template then
    fields.text = configure.fill(at, path, template, fields)
    configure.check_hidden(at, path, fields.output)
  end
  return add_configured(fields)
end

---@param fields table
---@return string[] paths
local function add_generator(fields)
  commands.find_targets(fields)
  table.insert(declared.generators, fields)
  return place_outputs(fields, fields.outputs)
end

function calls.generate(fields, at)
  commands.check_generator(fields, at)
  return add_generator(fields)
end

--- A step that cleave adds on a target's behalf, or with `text` a file that it writes at once.
---@param fields table
---@param target table
---@return string path of its first output
local function generate_for(fields, target)
  fields.at, fields.place = target.at, target.place
  fields.folder, fields.scope = target.folder, target.scope
  return fields.text and add_configured(fields) or add_generator(fields)[1]
end

function calls.install(fields, at)
  if not (fields.files or fields.symlinks or fields.faulty) then
    report.error(at, nil, "`install` needs `files` or `symlinks`")
  end
  table.insert(declared.data, fields)
end

function calls.subproject(folder, at, fields)
  return subprojects.run(at, folder, fields.options or {})
end

function calls.path(path)
  return usage.absolute(sandbox.folder, path)
end

function calls.find_program(name)
  local path = host.find_program(name:find "/" and calls.path(name) or name)
  return path and usage.absolute(".", path) or false
end

function calls.suppress(fields)
  table.insert(declared.suppressions, fields)
end

function calls.target(fields, at)
  if claim(at, "target", fields.name) then
    table.insert(declared.targets, fields)
  end
end

function calls.include(path, at)
  return sandbox.include(sandbox.existing_file(at, path) or host.stop())
end

function calls.read_file(path, at)
  return host.read(sandbox.existing_file(at, path) or host.stop()) or host.stop()
end

function calls.glob(pattern)
  return host.glob(sandbox.folder, pattern)
end

function calls.getenv(name)
  return host.getenv(name)
end

for name, probe in pairs(probes) do
  calls[name] = function(argument, _, settings, second)
    return probe(toolchain, settings or argument, argument, second)
  end
end

local language_type = types.choice { "c", "cxx", "cuda", "hip", "asm" }

function calls.has_language(name, at)
  local language = name:lower():gsub("^c%+%+$", "cxx")
  return language_type.check(language, at, "language") ~= nil
    and toolchains.obstacle(toolchain, language == "asm" and "c" or language) == nil
end

--- Checks a call's table and passes it on. A call too broken for that gives `false`.
---@param at Declaration
---@param value any
---@return any
local function take_fields(at, value)
  local errors = report.errors
  local fields = schema.records[at.call].check(value, at, at.call)
  if not fields then
    declared.incomplete = true
    -- In `project "p" { ... }`, Lua would go on to call the result.
    return type(value) == "string" and not at.name and host.stop()
  end
  fields.name, fields.place, fields.folder = fields.name or at.name, at.place, sandbox.folder
  fields.at, fields.scope, fields.faulty = at, subprojects.current, report.errors > errors
  return calls[at.call](fields, at)
end

---@type table<string, fun(at: Declaration, ...: any): any>
local forms = { table = take_fields }

--- The number that `gsub` returns after its string is no mistake.
function forms.string(at, argument, ...)
  local rest, record = table.pack(...), schema.records[at.call]
  argument = types.line.check(argument, at, at.call) or host.stop()
  local second = at.call == "has_member"
    and (types.line.check(table.remove(rest, 1), at, "member") or host.stop())
  local fields = record and type(rest[1]) ~= "number" and table.remove(rest, 1) or {}
  if rest[1] and type(rest[1]) ~= "number" then
    report.error(at, nil, ("`%s` has too many arguments"):format(at.call))
  end
  fields = record and (record.check(fields, at, at.call) or host.stop())
  return calls[at.call](argument, at, fields, second)
end

function forms.named(at, name, fields)
  if type(name) ~= "string" then
    report.fatal(
      at,
      ("`%s` takes a name first"):format(at.call),
      ('write %s "name" { ... }'):format(at.call)
    )
  end
  -- A test's name is in no file's, so it may be "group/case".
  at.name = (at.call == "test" and types.line or types.name).check(name, at, "name")
  table.insert(openings, at)
  local function complete(value)
    at.completed = true
    return at.name and take_fields(at, value) or false
  end
  -- library(name, {...}) is the natural way to write it in a loop.
  return fields == nil and complete or complete(fields)
end

local function check_openings()
  for _, at in ipairs(openings) do
    if not at.completed then
      report.error(at, nil, ("this %s has no table of fields"):format(at.call))
    elseif at.part and not at.part.adopted and report.errors == 0 then
      report.warning(at, nil, "this part is in no library's `parts`")
    end
  end
end

local function check_whole(root)
  check_openings()
  if not declared.project and not declared.incomplete then
    report.error(
      { call = "project", place = { file = root, line = 1 } },
      nil,
      "the manifest declares no project",
      'start it with project { name = "..." }'
    )
  end
end

local function complete_all()
  subprojects.rename_programs(declared)
  for _, target in ipairs(declared.targets) do
    target.project = target.scope.project or declared.project
    target.project_number = target.scope.number
    targets.complete(target, target.project)
  end
  names.check(declared)
  subprojects.confine_headers(declared)
  native.apply(toolchain, declared, generate_for)
  for _, target in ipairs(declared.targets) do
    windows_sources.apply(toolchain, target, generate_for, declared)
  end
  for _, generator in ipairs(declared.generators) do
    commands.complete_generator(generator, toolchain, generator.scope.project or declared.project)
  end
  subprojects.trim_install(declared)
end

--- The manifest's `target`. A misspelt field would otherwise be nil, and quietly take a branch.
---@return table<string, string>
local function describe_system()
  local system = {
    os = toolchain.os,
    arch = toolchain.arch,
    format = toolchain.format,
    compiler = toolchain.compiler,
    buildtype = host.settings.buildtype or "debug",
    prefix = host.settings.prefix or "/usr/local",
    libdir = host.settings.libdir or "lib",
    bindir = host.settings.bindir or "bin",
    includedir = host.settings.includedir or "include",
  }
  local function refuse(_, name)
    if type(name) == "string" then
      local help = report.suggest(name, ordered.keys(system))
      report.fatal(report.here "target", ("`target` has no field '%s'"):format(name), help)
    end
  end
  return setmetatable(system, { __index = refuse })
end

local manifest = {}

--- Runs the manifest at `root`, and returns what it declared.
---@param root string
---@return table
function manifest.run(root)
  toolchain = toolchains.load()
  for _, call in ipairs(schema.calls) do
    sandbox.globals[call.name] = function(...)
      return forms[call.form](report.here(call.name), ...)
    end
  end
  sandbox.globals.target = describe_system()
  if not xpcall(sandbox.include_project, sandbox.explain, root) then
    host.stop()
  end
  declared.project, declared.subprojects = subprojects.current.project, subprojects.projects()
  check_whole(root)
  declared.project = declared.project or { name = "", folder = "." }
  complete_all()
  return declared
end

--- Runs a plan, as `cleave plan --format lua` writes it, and returns its parts. Where a part
--- matches by a function, `chosen` lists those of `paths` that it takes.
---@param path string
---@param paths string[]
---@return table
function manifest.plan(path, paths)
  sandbox.globals.part = function(...)
    return forms.named(report.here "part", ...)
  end
  local at = { call = "plan", place = { file = path, line = 1 } }
  local parts = types.parts.check(manifest.match(sandbox.include, path) or {}, at, "plan") or {}
  if #parts == 0 and report.errors == 0 then
    report.error(at, nil, "this returns no parts", "write one with `cleave plan -o FILE.lua`")
  end
  for _, part in ipairs(parts) do
    claim({ call = "part", name = part.name, place = part.place }, "part", part.name)
    if type(part.match) == "function" then
      part.chosen = {}
      for _, candidate in ipairs(paths) do
        part.chosen[#part.chosen + 1] = manifest.match(part.match, candidate) and candidate or nil
      end
      part.match = nil
    end
  end
  return { parts = parts }
end

--- Runs the .cleave.lua of another tool's build, and returns its targets and suppressions.
---@param path string
---@return table
function manifest.overrides(path)
  for _, call in ipairs(schema.calls) do
    sandbox.globals[call.name] = function()
      report.fatal(
        report.here(call.name),
        ("`%s` belongs in a manifest"):format(call.name),
        'this file takes suppress { ... } and target "name" { ... }'
      )
    end
  end
  for name, form in pairs { suppress = forms.table, target = forms.named } do
    sandbox.globals[name] = function(...)
      return form(report.here(name), ...)
    end
  end
  manifest.match(sandbox.include, path)
  check_openings()
  return declared
end

--- The toolchain as flat lists of words, once it is known which languages the sources use.
---@param used table<string, boolean>
---@return table<string, string[]>
function manifest.toolchain(used)
  return toolchains.flatten(toolchain, used)
end

--- Calls a part's `match` function, reporting any error in it.
---@param match fun(path: string): any
---@param path string
---@return any
function manifest.match(match, path)
  local succeeded, result = xpcall(match, sandbox.explain, path)
  return (succeeded or host.stop()) and result
end

return manifest
