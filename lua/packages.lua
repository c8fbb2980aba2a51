-- `pkg`: asking pkg-config.
local host = require "host"
local report = require "report"
local types = require "types"
local words = require "words"

local packages = {}

local VARIABLES = { "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR" }

--- Returns whether pkg-config succeeded, and what it printed.
---@param toolchain Toolchain
---@param ... string
---@return boolean, string
local function ask(toolchain, ...)
  local environment = {}
  for index, name in ipairs(VARIABLES) do
    -- The host's own packages are of no use to a cross build.
    local value = host.getenv(name)
      or name == "PKG_CONFIG_LIBDIR"
        and toolchain.package_path
        and table.concat(toolchain.package_path, ":")
    environment[index] = value and name .. "=" .. value or name
  end
  local succeeded, output = host.run({ "pkg-config", ... }, environment)
  return succeeded, (output:gsub("%s+$", ""))
end

local is_watching = false

--- A package may come later, and so may one that it requires. An installer changes the folder's
--- date; in the user's own folders, a file may also be edited in place.
---@param toolchain Toolchain
local function watch_search_path(toolchain)
  is_watching = true
  local own = (host.getenv "PKG_CONFIG_PATH" or "")
    .. ":"
    .. (host.getenv "PKG_CONFIG_LIBDIR" or "")
  for folder in own:gmatch "[^:]+" do
    for _, path in ipairs(host.glob(".", folder .. "/*.pc")) do
      host.watch(path)
    end
  end
  local _, usual = ask(toolchain, "--variable=pc_path", "pkg-config")
  for folder in table.concat(toolchain.package_path or { usual }, ":"):gmatch "/[^:]*" do
    host.watch(folder)
  end
end

--- Why the package cannot be used, and help, or nil if it can.
---@param toolchain Toolchain
---@param name string
---@param version string?
---@return string?, string?
local function obstacle(toolchain, name, version)
  if not host.find_program "pkg-config" then
    return "pkg-config is not installed"
  end
  if not is_watching then
    watch_search_path(toolchain)
  end
  local found, installed = ask(toolchain, "--modversion", "--", name)
  if not found then
    return "pkg-config does not know it", "install its development files, or set PKG_CONFIG_PATH"
  end
  host.watch(
    host.join(select(2, ask(toolchain, "--variable=pcfiledir", "--", name)), name .. ".pc")
  )
  if version and not ask(toolchain, "--exists", "--", name .. " " .. version) then
    return ("its version is %s, not %s"):format(installed, version)
  end
end

---@param toolchain Toolchain
---@param request { name: string, version: string?, required: boolean?, system: boolean? }
---@param at Declaration
---@return table|false
function packages.find(toolchain, request, at)
  local name, version = request.name, request.version
  if version then
    local relation, number = version:match "^%s*([<>=!]*)%s*(.-)%s*$"
    version = (relation == "" and ">=" or relation == "==" and "=" or relation) .. " " .. number
  end
  local reason, help = obstacle(toolchain, name, version)
  local package = { name = name, version = version }
  for _, kind in ipairs(reason and {} or { "cflags", "libs" }) do
    local succeeded, output = ask(toolchain, "--" .. kind, "--", name)
    package[kind] = host.split(output)
    reason = reason or not succeeded and output
  end
  if request.system and not reason then
    local flags = {}
    for _, flag in ipairs(package.cflags) do
      local folder = flag:match "^%-I(.+)"
      local form = folder and toolchain.compile.system_include or { "{}" }
      flags = words.join(flags, words.fill(form, { folder or flag }))
    end
    package.cflags = flags
  end
  if not reason then
    types.tags[package] = "pkg"
    return package
  elseif request.required ~= false then
    report.error(at, name, ("cannot use the package '%s': %s"):format(name, reason), help)
  end
  return false
end

return packages
