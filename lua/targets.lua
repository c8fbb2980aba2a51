-- The defaults of a library, module or executable, and the mistakes that show in its table alone.
local gpu = require "gpu"
local host = require "host"
local report = require "report"

local targets = {}

--- An export macro.
---@class Api
---@field stem string the name as macros spell it
---@field macro string
---@field define string
---@field header? string nil if the project brings its own

local PUBLIC_NAMES =
  { "pkg_config", "description", "cmake_name", "link_name", "output_name", "soversion" }
local PRIVATE_SETTINGS = { "deps", "include_dirs", "defines", "flags", "links", "link_flags" }

---@param owner table a library or part
---@param generates boolean whether it gets a header unless it says otherwise
---@return Api
local function api_of(owner, generates)
  local stem = owner.name:upper():gsub("%W", "_"):gsub("^%d", "_%0")
  local header = owner.export_header
  if header == nil then
    header = generates
  end
  return {
    stem = stem,
    macro = owner.api or stem .. "_API",
    define = owner.build_define or stem .. "_BUILD_MAIN_LIB",
    header = header == true and owner.name .. "_export.h" or header or nil,
  }
end

---@param library table
local function complete_parts(library)
  local rest
  for _, part in ipairs(library.parts or {}) do
    for _, field in ipairs(library.boundary == "automatic" and PUBLIC_NAMES or {}) do
      if part[field] ~= nil then
        local text = ("an automatic part is private, so it has no '%s'"):format(field)
        report.error(part.at, field, text)
      end
    end
    -- An automatic part is compiled as its library is, unless it asks for a macro.
    if library.boundary ~= "automatic" or part.api or part.export_header or part.build_define then
      part.export = api_of(part, library.export.header ~= nil)
    end
    if part.lazy and part.keep then
      report.error(part.at, "keep", "a part cannot be both lazy and kept")
    end
    part.output_name = part.output_name or part.name
    if part.soversion == nil then
      part.soversion = library.soversion
    end
    part.keeps = part.keep or library.keep
    library.faulty = library.faulty or part.faulty
    if part.rest and rest then
      report.error(
        part.at,
        "rest",
        ("only one part can take the rest, and '%s' already does"):format(rest.name)
      )
    end
    rest = rest or part.rest and part
  end
end

---@param library table
local function check_interface(library)
  for _, name in ipairs(PRIVATE_SETTINGS) do
    if library[name] and library[name][1] then
      return report.warning(
        library.at,
        nil,
        "private settings do nothing in an interface library",
        "move them into `public = { ... }`"
      )
    end
  end
end

---@param library table
---@param usage table
local function check_shadowing(library, usage)
  local header = library.export.header
  for _, folder in ipairs(header and usage.include_dirs or {}) do
    local path = host.join(host.join(library.folder, folder), header)
    if host.kind(path) then
      report.warning(
        library.at,
        nil,
        ("the generated %s hides '%s'"):format(header, path),
        "to use your own, set export_header = false"
      )
    end
  end
end

--- Fills in what the target leaves to defaults. A library and its parts gain `export`, an Api.
---@param target table
---@param project table
function targets.complete(target, project)
  gpu.inherit(target, project)
  target.output_name = target.output_name or target.name
  target.version, target.release = target.version or project.version, project.version
  if target.kind == "both" then
    target.kind, target.wants_archive = "shared", true
  end
  if target.soversion == nil then
    target.soversion = (target.version or ""):match "^%d+" or "0"
  end

  local is_program, install = target.kind == "executable", target.install
  target.install_by_default = type(install) ~= "string"
  if install == true or install == nil and not is_program then
    target.install = is_program and "bin" or "lib"
  end

  if target.at.call == "library" then
    target.keeps = target.keep
    target.export = api_of(target, true)
    complete_parts(target)
    check_shadowing(target, target)
    check_shadowing(target, target.public or {})
  end
  if target.kind == "interface" then
    check_interface(target)
  end
end

return targets
