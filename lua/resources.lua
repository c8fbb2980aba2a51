-- Windows resource scripts. Each becomes a `generate` step, which sees the headers and macros that
-- its target's C sources do.
local host = require "host"
local usage = require "usage"
local words = require "words"

local resources = {}

--- What the steps of all targets have in common.
---@class ResourceSurvey
---@field by_name table<string, table> the target of each target's or part's name
---@field loose string[] the generated headers that no target lists, and so all may include
---@field in_tools table<table, boolean> the targets that `generate` runs, or that those link

--- Adds the targets with these names to `found`, and then those that `below` gives for each.
---@param names (string|table)[]
---@param by_name table<string, table>
---@param below fun(target: table): (string|table)[]
---@param found table a list, which also maps its items to true
---@return table found
local function reach(names, by_name, below, found)
  for _, name in ipairs(names) do
    local target = by_name[name]
    if target and not found[target] then
      found[target], found[#found + 1] = true, target
      reach(below(target), by_name, below, found)
    end
  end
  return found
end

---@param target table
---@return (string|table)[]
local function public_deps(target)
  return (target.public or {}).deps or {}
end

---@param target table
---@return (string|table)[]
local function all_deps(target)
  local deps = words.join(target.deps or {}, public_deps(target), { target.internals })
  for _, part in ipairs(target.parts or {}) do
    deps = words.join(deps, part.deps or {})
  end
  return words.join(deps, target.project.deps or {})
end

---@param declared table all that the manifest has declared
---@return ResourceSurvey
local function survey(declared)
  local by_name, listed, made, tools = {}, {}, {}, {}
  for _, target in ipairs(declared.targets) do
    for _, each in ipairs(words.join({ target }, target.parts or {})) do
      by_name[each.name] = target
    end
    for _, path in ipairs(usage.generated_headers(target)) do
      listed[path] = true
    end
  end
  for _, generator in ipairs(declared.generators) do
    local named = words.join(generator.tools, generator.files)
    table.move(named, 1, #named, #tools + 1, tools)
    for _, output in ipairs(generator.outputs) do
      local path = host.join(host.join(host.settings.build, generator.outdir), output)
      made[#made + 1] = not listed[path] and path or nil
    end
  end
  local loose = usage.generated_headers { sources = made }
  return { by_name = by_name, loose = loose, in_tools = reach(tools, by_name, all_deps, {}) }
end

--- The tables of settings that apply to the target, nearest first, each with its folder.
---@param target table
---@param visible table[] the target, and those whose public settings it gets
---@param by_name table<string, table>
---@return { settings: table, folder: string }[]
local function layers_of(target, visible, by_name)
  local layers = {}
  for _, each in ipairs(visible) do
    if each == target or each == by_name[target.internals] then
      table.insert(layers, { settings = each, folder = each.folder })
    end
    table.insert(layers, { settings = each.public or {}, folder = each.folder })
  end
  table.insert(layers, { settings = target.project, folder = target.project.folder })
  return layers
end

--- The first folder that has a header wins, and the last definition of a macro. The other flags
--- are for C.
---@param toolchain Toolchain
---@param layers { settings: table, folder: string }[]
---@return string[] folders
---@return string[] macros as -D and -U flags
local function preprocessor_settings(toolchain, layers)
  local folders, macros = {}, {}
  for _, layer in ipairs(layers) do
    local flags, own_macros = usage.compile_flags(toolchain, layer.settings, layer.folder), {}
    for index, flag in ipairs(flags) do
      local kind, value = flag:gsub("^%-isystem", "-I"):gsub("^/imsvc", "-I"):match "^%-([IDU])(.*)"
      value = value == "" and flags[index + 1] or value
      if kind == "I" then
        table.insert(folders, host.join(host.settings.build, value)) -- where flags run
      elseif kind then
        table.insert(own_macros, "-" .. kind .. value)
      end
    end
    macros = words.join(own_macros, macros)
  end
  return folders, macros
end

--- The preprocessor does not see the icons and manifests that a script names.
---@param target table
---@param path string of the script
---@return string[]
local function named_files(target, path)
  local files, script = {}, host.join(target.folder, path)
  local is_readable = not script:find "^/" and host.kind(script) == "file"
  for name in (is_readable and host.read(script) or ""):gmatch '"([^"%c|]+%.%w+)"' do
    local file = host.join(path .. "/..", (name:gsub("\\+", "/")))
    files[#files + 1] = host.kind(host.join(target.folder, file)) == "file" and file or nil
  end
  return files
end

--- The generated headers that the target may include, nearest first.
---@param target table
---@param visible table[]
---@param known ResourceSurvey
---@return string[]
local function generated_headers(target, visible, known)
  local headers = {}
  for _, each in ipairs(visible) do
    headers = words.join(headers, usage.generated_headers(each))
  end
  -- A tool cannot wait for a header that it may be the one to write.
  return words.join(headers, known.in_tools[target] and {} or known.loose)
end

--- Namesakes lie in gen, gen.2 and so on.
---@param headers string[]
---@return string[]
local function built_folders(headers)
  local build, folders, is_added = host.settings.build, {}, {}
  for _, header in ipairs(headers) do
    local folder = build .. header:match("^/[^/]*", #build + 1)
    folders[#folders + 1], is_added[folder] = not is_added[folder] and folder or nil, true
  end
  return words.join(folders, { build .. "/include", build .. "/gen" })
end

---@type ResourceSurvey?
local known

--- windres starts its preprocessor through a shell, and leaves quotes and much else unescaped. So
--- the macros go in a response file.
---@param toolchain Toolchain
---@param declared table all that the manifest has declared
---@param target table
---@param path string of the script
---@param generate fun(fields: table, target: table): string returns the first output
---@return string path of the object
function resources.compile(toolchain, declared, target, path, generate)
  known = known or survey(declared)
  local visible = reach(all_deps(target), known.by_name, public_deps, { target, [target] = true })
  local headers = generated_headers(target, visible, known)
  local layers = layers_of(target, visible, known.by_name)
  local folders, macros = preprocessor_settings(toolchain, layers)
  local stem = ("resources/%s/%d"):format(target.name, #target.objects + #target.link_flags)
  for index, macro in ipairs(macros) do
    macros[index] = macro:gsub("[%s\"'\\]", "\\%0") .. "\n"
  end
  local response = generate({ output = stem .. ".rsp", text = table.concat(macros) }, target)
  local own_folder = usage.absolute(target.folder, path .. "/..")
  local command = words.join(
    toolchain.programs.rc,
    words.fill({ "-I{}" }, words.join(built_folders(headers), { own_folder }, folders)),
    words.fill({ "--preprocessor-arg={}" }, { "@" .. response, "-MD", "-MF{depfile}" }),
    { "-O", "coff", "{in}", "{out}" }
  )
  return generate({
    command = command,
    inputs = { path },
    outputs = { stem .. ".o" },
    depfile = stem .. ".d",
    prerequisites = words.join(headers, { response }, named_files(target, path)),
  }, target)
end

return resources
