-- Reports the names, macros and headers that two declarations share, and each mention of a
-- dependency, a tool or a test's program that leads nowhere.
local host = require "host"
local report = require "report"
local words = require "words"

local names = {}

-- Searching every name for each of very many mistakes would be quadratic.
local MOST_SUGGESTIONS = 200
local NONE = {} -- shared, since a new one for each absent list of each target adds up
local RESERVED = { ["build.ninja"] = true, ["compile_commands.json"] = true }

--- The call that declares each target and part, by name and in order.
---@type table<string, Declaration>, Declaration[]
local by_name, in_order = {}, {}

---@type table<string, table<string, Declaration>>
local owners =
  { ["macro prefix"] = {}, ["export macro"] = {}, ["export header"] = {}, ["CMake name"] = {} }

---@param at Declaration
---@return string
local function place_of(at)
  return ("%s:%d"):format(at.place.file, at.place.line)
end

---@param at Declaration
---@param what string
---@param key string
---@return boolean
local function claim(at, what, key)
  local first = owners[what][key]
  if first then
    report.error(
      at,
      key,
      ("'%s' and '%s' collide: both have the %s %s"):format(first.name, at.name, what, key),
      nil,
      ("'%s' is declared at %s"):format(first.name, place_of(first))
    )
  end
  owners[what][key] = first or at
  return not first
end

---@param at Declaration
---@param api Api?
local function declare(at, api)
  if by_name[at.name] then
    return report.error(
      { place = at.place },
      nil,
      ("duplicate name '%s'"):format(at.name),
      "libraries, parts, modules and executables share one set of names",
      "first declared at " .. place_of(by_name[at.name])
    )
  elseif RESERVED[at.name] then
    report.error(
      { place = at.place },
      nil,
      ("the name '%s' is taken by a file in the build folder"):format(at.name)
    )
  end
  by_name[at.name], in_order[#in_order + 1] = at, at
  -- Libraries that bring their own header may well share its macro.
  if api and claim(at, "macro prefix", api.stem) and api.header then
    return claim(at, "export macro", api.macro) and claim(at, "export header", api.header)
  end
end

---@param at Declaration
---@return boolean
local function is_library(at)
  return at.call == "library" or at.call == "part"
end

---@param at Declaration
---@return boolean
local function is_program(at)
  return at.call == "executable"
end

---@param typed string
---@param fits fun(at: Declaration): boolean
---@return string?
local function suggest(typed, fits)
  local valid = {}
  for _, at in ipairs(report.errors < MOST_SUGGESTIONS and in_order or NONE) do
    valid[#valid + 1] = fits(at) and at.name or nil
  end
  return report.did_you_mean(host.nearest(typed, valid))
end

---@param at Declaration
---@param usage table
local function check_deps(at, usage)
  for _, name in ipairs(usage.links or NONE) do
    if by_name[name] and name ~= at.name then
      report.warning(
        at,
        name,
        ("`links` looks for '%s' on the system, not in this project"):format(name),
        "the project's own libraries go in `deps`"
      )
    end
  end
  for _, name in ipairs(usage.deps or NONE) do
    local found = by_name[name]
    if found and not is_library(found) then
      report.error(
        at,
        name,
        ("cannot depend on the %s '%s': only libraries are linked"):format(found.call, name)
      )
    elseif not found and type(name) == "string" then
      report.error(
        at,
        name,
        ("unknown dependency '%s'"):format(name),
        suggest(name, is_library)
          or "`deps` takes libraries, parts and `pkg` values; a system library goes in `links`"
      )
    end
  end
end

---@param at Declaration
---@param field string
---@param name string
local function check_program(at, field, name)
  local found = by_name[name]
  if not found then
    report.error(at, field, ("unknown executable '%s'"):format(name), suggest(name, is_program))
  elseif not is_program(found) then
    report.error(
      at,
      field,
      ("cannot run '%s': it is a %s, not an executable"):format(name, found.call)
    )
  end
end

---@param at Declaration
---@param name string
local function check_internals(at, name)
  local function fits(found)
    return found.call == "library" or found.call == "module"
  end
  local found = by_name[name]
  if not found then
    report.error(at, "internals", ("unknown library '%s'"):format(name), suggest(name, fits))
  elseif not fits(found) then
    local text = ("`internals` takes a library, not the %s '%s'"):format(found.call, name)
    report.error(at, "internals", text)
  end
end

---@param at Declaration
---@param name string
---@param declared table
local function check_file(at, name, declared)
  local valid = {}
  for _, target in ipairs(declared.targets) do
    if target.kind ~= "interface" and target.name == name then
      return
    end
    valid[#valid + 1] = target.kind ~= "interface" and target.name or nil
  end
  local text = ("'%s' is no target that has a file"):format(name)
  report.error(at, name, text, report.did_you_mean(host.nearest(name, valid)))
end

--- The targets' own names are unique already, but a given one or an archive's may be any of them.
---@param declared table
local function check_cmake_names(declared)
  for _, target in ipairs(declared.targets) do
    for _, each in ipairs(words.join({ target }, target.parts or NONE)) do
      local name = each.cmake_name or each.at.call == "library" and each.name
      if name and target.install and by_name[each.name] == each.at then
        local namespace = name:find "::" and "" or declared.project.name .. "::"
        if claim(each.at, "CMake name", namespace .. name) and each.wants_archive then
          claim(each.at, "CMake name", namespace .. name .. "_static")
        end
      end
    end
  end
end

---@param declared table all that the manifest has declared
function names.check(declared)
  local may_share_cmake_name = false
  for _, target in ipairs(declared.targets) do
    declare(target.at, target.export)
    may_share_cmake_name = may_share_cmake_name or target.cmake_name or target.wants_archive
    for _, part in ipairs(target.parts or NONE) do
      declare(part.at, part.export)
      may_share_cmake_name = may_share_cmake_name or part.cmake_name
    end
  end
  if may_share_cmake_name then
    check_cmake_names(declared)
  end
  for _, project in ipairs { declared.project, table.unpack(declared.subprojects) } do
    check_deps({ call = "project", place = project.place }, project)
  end
  for _, target in ipairs(declared.targets) do
    if target.internals then
      check_internals(target.at, target.internals)
    end
    check_deps(target.at, target)
    if target.public then
      check_deps(target.at, target.public)
    end
    for _, part in ipairs(target.parts or NONE) do
      check_deps(part.at, part)
    end
  end
  for _, generator in ipairs(declared.generators) do
    for _, name in ipairs(words.join(generator.tools, generator.files)) do
      check_program(generator.at, "command", name)
    end
  end
  for _, test in ipairs(declared.tests) do
    for _, name in ipairs(test.tools) do
      check_program(test.at, test.run and "run" or "command", name)
    end
    for _, name in ipairs(test.files) do
      check_file(test.at, name, declared)
    end
  end
end

return names
