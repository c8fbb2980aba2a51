-- `subproject`: another project's manifest, run with its own globals, settings and options. Its
-- targets join the one set of names.
local commands = require "commands"
local host = require "host"
local ordered = require "ordered"
local report = require "report"
local sandbox = require "sandbox"
local usage = require "usage"
local words = require "words"

local subprojects = {}

--- A project, from before its `project` call.
---@class Scope
---@field folder string
---@field prefix string before the names of its options and tests
---@field options table<string, any> those that its parent sets, until it declares them
---@field renamed table<string, string> its programs whose names another project has too
---@field number? integer nil for the main project
---@field project? table
---@field value? any what its manifest returned

--- The project whose manifest is running.
---@type Scope
subprojects.current = { folder = ".", prefix = "", options = {}, renamed = {} }

---@type table<string, Scope>, Scope[]
local by_folder, in_order = {}, {}

--- Runs it, unless another project already has.
---@param at Declaration
---@param folder string
---@param options table<string, any>
---@return any
function subprojects.run(at, folder, options)
  local path = sandbox.existing_file(at, folder .. "/cleave.lua") or host.stop()
  folder = host.relative(".", host.join(path, ".."))
  if by_folder[folder] then
    if next(options) then
      report.warning(at, "options", "this subproject has already run, so these options do nothing")
    end
    return by_folder[folder].value
  end
  local outer, prefix = subprojects.current, folder:match "[^/]*$" .. ":"
  local scope =
    { folder = folder, prefix = prefix, options = {}, renamed = {}, number = #in_order + 1 }
  for name, value in pairs(options) do
    scope.options[name] = value
  end
  by_folder[folder], in_order[scope.number], subprojects.current = scope, scope, scope
  scope.value = sandbox.include_project(path)
  subprojects.current = outer
  if not scope.project then
    local help = "to run a part of this one, use `include`"
    report.fatal(at, ("'%s' declares no project"):format(path), help)
  end
  for name in ordered.pairs(scope.options) do
    report.error(at, name, ("the project '%s' has no option '%s'"):format(scope.project.name, name))
  end
  return scope.value
end

--- The `project` table of each, by number.
---@return table[]
function subprojects.projects()
  local projects = {}
  for number, scope in ipairs(in_order) do
    projects[number] = scope.project
  end
  return projects
end

--- Two projects may well have an "example". Nothing links a program, so a subproject's can give
--- way: in vendor/zip it becomes "zip-example".
---@param declared table all that the manifest has declared
function subprojects.rename_programs(declared)
  if not in_order[1] then
    return
  end
  local owners, is_shared = {}, {}
  for _, target in ipairs(declared.targets) do
    is_shared[target.name] = is_shared[target.name]
      or (owners[target.name] or target.scope) ~= target.scope
    owners[target.name] = target.scope
  end
  for _, target in ipairs(declared.targets) do
    local scope, name = target.scope, target.name
    if is_shared[name] and scope.number and target.kind == "executable" then
      target.name = scope.prefix:gsub(":$", "-") .. name
      target.at.name, scope.renamed[name] = target.name, target.name
    end
  end
  for _, user in ipairs(words.join(declared.generators, declared.tests)) do
    local renamed = user.scope.renamed
    commands.redirect(user, function(kind, name)
      return renamed[name] and ("{%s:%s}"):format(kind, renamed[name])
    end)
  end
end

--- A header that no target lists is seen by all, and both projects may well have a config.h. So a
--- subproject's is listed in each of its own targets.
---@param declared table all that the manifest has declared
function subprojects.confine_headers(declared)
  local listed = {}
  for _, target in ipairs(in_order[1] and declared.targets or {}) do
    for _, path in ipairs(usage.generated_headers(target)) do
      listed[path] = true
    end
  end
  for _, file in ipairs(declared.configured) do
    local is_loose = file.scope.number and file.path:find "%.h%a*$" and not listed[file.path]
    for _, target in ipairs(is_loose and declared.targets or {}) do
      if target.scope == file.scope then
        target.sources = words.join(target.sources or {}, { file.path })
      end
    end
  end
end

--- Marks what an installed target needs of those below it. A static library that is linked
--- privately has gone into its user, so only what it loads is needed.
---@param target table
---@param is_offered boolean whether outsiders build against it
---@param by_name table<string, table>
local function mark_needs(target, is_offered, by_name)
  if target.visited == "offered" or target.visited and not is_offered then
    return
  end
  target.visited = is_offered and "offered" or "linked"
  target.is_needed = is_offered or target.kind == "shared"
  local has_users = target.is_needed and target.kind ~= "executable"
  local private = words.join(target.deps or {}, target.project.deps or {})
  for _, part in ipairs(target.parts or {}) do
    private = words.join(private, part.deps or {})
  end
  for index, name in ipairs(words.join(private, (target.public or {}).deps or {})) do
    local passes_on = index > #private or target.kind == "static" or target.wants_archive
    if by_name[name] then
      mark_needs(by_name[name], has_users and passes_on, by_name)
    end
  end
end

--- Leaves out of the install what the main project does not need.
---@param declared table all that the manifest has declared
function subprojects.trim_install(declared)
  if not in_order[1] then
    return
  end
  local by_name, data = {}, {}
  for _, target in ipairs(declared.targets) do
    for _, each in ipairs(words.join({ target }, target.parts or {})) do
      by_name[each.name] = target
    end
  end
  for _, target in ipairs(declared.targets) do
    if target.install and not target.project_number then
      mark_needs(target, true, by_name)
    end
  end
  for _, target in ipairs(declared.targets) do
    if target.project_number and not target.is_needed then
      target.install = false
    end
    target.scope.is_installed = target.scope.is_installed or target.install
  end
  for _, files in ipairs(declared.data) do
    data[#data + 1] = (not files.scope.number or files.scope.is_installed) and files or nil
  end
  declared.data = data
end

return subprojects
