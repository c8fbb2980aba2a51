-- In a cross build, an executable with `native = true` is no target: it becomes `generate` steps
-- that run this machine's compiler. The libraries that it depends on are compiled into it.
local commands = require "commands"
local host = require "host"
local report = require "report"
local toolchains = require "toolchain"
local usage = require "usage"
local words = require "words"

local native = {}

local LANGUAGES = { c = "c", cc = "cxx", cpp = "cxx", cxx = "cxx", ["c++"] = "cxx", C = "cxx" }

--- The tool and the libraries below it, each once.
---@param target table
---@param by_name table<string, table>
---@param found table[]
---@return table[]
local function closure(target, by_name, found)
  if not found[target] then
    found[target], found[#found + 1] = true, target
    for _, dep in ipairs(words.join(target.deps or {}, (target.public or {}).deps or {})) do
      if type(dep) == "table" then
        local text = "a native tool cannot use '%s', a package for another machine"
        report.error(target.at, "deps", text:format(dep.name))
      elseif by_name[dep] then
        closure(by_name[dep], by_name, found)
      end
    end
  end
  return found
end

--- The project's `flags` are meant for the other machine, so it gives only folders and defines.
---@param toolchain Toolchain
---@param target table
---@param language string
---@param by_name table<string, table>
---@return string[]
local function compile_command(toolchain, target, language, by_name)
  local command = words.join(
    toolchain.programs[language],
    words.fill(toolchain.compile.std, { (target.std or {})[language] }),
    usage.built_folders(toolchain),
    usage.compile_flags(toolchain, target, target.folder, language)
  )
  for _, each in ipairs(closure(target, by_name, {})) do
    local public = usage.compile_flags(toolchain, each.public or {}, each.folder, language)
    command = words.join(command, public)
  end
  return words.join(
    command,
    usage.preprocessor_flags(toolchain, target.project, target.project.folder),
    toolchain.compile.depend,
    toolchain.compile.run
  )
end

---@param target table
---@return string[]
local function sources_of(target)
  local taken, paths = {}, {}
  for _, pattern in ipairs(target.exclude or {}) do
    for _, path in ipairs(usage.files(target.folder, pattern)) do
      taken[host.join(".", path)] = true
    end
  end
  for _, pattern in ipairs(target.sources or {}) do
    for _, path in ipairs(usage.files(target.folder, pattern)) do
      paths[#paths + 1] = not taken[host.join(".", path)] and path or nil
      taken[host.join(".", path)] = true
    end
  end
  return paths
end

---@param toolchain Toolchain
---@param tool table
---@param by_name table<string, table>
---@param generate fun(fields: table, target: table): string
---@return string path
local function build(toolchain, tool, by_name, generate)
  local members, objects, libraries, headers = closure(tool, by_name, {}), {}, {}, {}
  local driver = "c"
  for _, target in ipairs(members) do
    headers = words.join(headers, usage.generated_headers(target))
  end
  for _, target in ipairs(members) do
    for _, path in ipairs(sources_of(target)) do
      local language = LANGUAGES[path:match "[^.]*$"]
      local stem = ("native/%s.objects/%d"):format(tool.name, #objects)
      driver = language == "cxx" and language or driver
      objects[#objects + 1] = language
        and generate({
          command = compile_command(toolchain, target, language, by_name),
          inputs = { path },
          outputs = { stem .. ".o" },
          depfile = stem .. ".d",
          prerequisites = headers,
        }, target)
    end
    libraries = words.join(
      libraries,
      usage.libraries(toolchain, target, target.folder),
      usage.libraries(toolchain, target.public or {}, target.folder)
    )
  end
  local command = words.join(toolchain.programs[driver], { "-o", "{out}", "{in}" }, libraries)
  local outputs = { "native/" .. tool.name }
  return generate({ command = command, inputs = objects, outputs = outputs }, tool)
end

--- Makes a generator or test run the programs at `paths`.
---@param user table
---@param paths table<string, string>
local function redirect(user, paths)
  commands.redirect(user, function(_, name)
    if paths[name] then
      user.prerequisites = words.join(user.prerequisites or {}, { paths[name] })
    end
    return paths[name]
  end)
end

---@param toolchain Toolchain the project's
---@param declared table all that the manifest has declared
---@param generate fun(fields: table, target: table): string returns the first output
function native.apply(toolchain, declared, generate)
  local by_name, tools, others, paths = {}, {}, {}, {}
  for _, target in ipairs(declared.targets) do
    by_name[target.name] = target
    table.insert(target.native and tools or others, target)
  end
  local own = tools[1] and toolchains.native(toolchain)
  if not own then
    return
  end
  for _, tool in ipairs(tools) do
    if tool.install then
      report.warning(tool.at, "install", "a cross build does not install a native tool")
    end
    paths[tool.name] = build(own, tool, by_name, generate)
  end
  for _, user in ipairs(words.join(declared.generators, declared.tests)) do
    redirect(user, paths)
  end
  declared.targets = others
end

return native
