-- One table's settings as words, for the commands that are put together here: probes, `generate`,
-- resources and native tools. Paths become absolute.
local host = require "host"
local words = require "words"

local usage = {}

---@param folder string
---@param path string
---@return string
function usage.absolute(folder, path)
  return host.join(host.join(host.settings.source, folder), path)
end

---@param settings table
---@param kind "cflags"|"libs"
---@return string[]
local function from_packages(settings, kind)
  local found = {}
  for _, dep in ipairs(settings.deps or {}) do
    found = words.join(found, type(dep) == "table" and dep[kind] or {})
  end
  return found
end

--- Its include folders and defines.
---@param toolchain Toolchain
---@param settings table
---@param folder string
---@return string[]
function usage.preprocessor_flags(toolchain, settings, folder)
  local folders = {}
  for index, path in ipairs(settings.include_dirs or {}) do
    folders[index] = usage.absolute(folder, path)
  end
  return words.join(
    words.fill(toolchain.compile.include, folders),
    words.fill(toolchain.compile.define, settings.defines or {})
  )
end

---@param toolchain Toolchain
---@param settings table
---@param folder string
---@param language? string
---@return string[]
function usage.compile_flags(toolchain, settings, folder, language)
  return words.join(
    usage.preprocessor_flags(toolchain, settings, folder),
    from_packages(settings, "cflags"),
    settings.flags or {},
    language and settings[language .. "flags"] or {}
  )
end

---@param toolchain Toolchain
---@param settings table
---@param folder string
---@return string[]
function usage.libraries(toolchain, settings, folder)
  local found = {}
  for _, link in ipairs(settings.links or {}) do
    local is_file = link:find "%.a$" or link:find "%.so$" or link:find "%.so%."
    if link:find "^%-" then
      table.insert(found, link)
    elseif link:find "/" or is_file and host.kind(host.join(folder, link)) then
      table.insert(found, usage.absolute(folder, link))
    else
      local form = toolchain.link[is_file and "library_file" or "library"]
      found = words.join(found, words.fill(form, { (link:gsub("^:", "")) }))
    end
  end
  return words.join(settings.link_flags or {}, found, from_packages(settings, "libs"))
end

--- The files that a path or glob names.
---@param folder string
---@param pattern string
---@return string[]
function usage.files(folder, pattern)
  return pattern:find "[*?]" and host.glob(folder, pattern) or { pattern }
end

--- The headers among a target's files that `generate` or `configure_file` writes.
---@param target table
---@return string[]
function usage.generated_headers(target)
  local headers = {}
  for _, path in ipairs(words.join(target.sources or {}, target.headers or {})) do
    local is_built = path:find(host.settings.build .. "/gen", 1, true) == 1
    headers[#headers + 1] = is_built and (path:find "%.h%a*$" or path:find "%.inc$") and path or nil
  end
  return headers
end

--- The flags that show export headers and generated ones.
---@param toolchain Toolchain
---@return string[]
function usage.built_folders(toolchain)
  local build = host.settings.build
  return words.fill(toolchain.compile.include, { build .. "/include", build .. "/gen" })
end

return usage
