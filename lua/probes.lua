-- `has_header` and its kin: small programs put to the real compiler. The host caches each answer.
local host = require "host"
local programs = require "programs"
local words = require "words"

local probes = {}

local FILES = { c = "probe.c", cxx = "probe.cpp" }
local VARIABLES = { c = "CFLAGS", cxx = "CXXFLAGS" }

---@param toolchain Toolchain
---@param language "c"|"cxx"
---@param step "compile"|"link"
---@param text string
---@param flag string?
---@return boolean, string
local function ask(toolchain, language, step, text, flag)
  local command = words.join(
    toolchain.programs[language] or {},
    toolchain.compile.always,
    host.split(host.settings.CPPFLAGS or ""),
    host.split(host.settings[VARIABLES[language]] or ""),
    flag and toolchain.probe.strict or {},
    { flag },
    toolchain.probe[step],
    { FILES[language] },
    host.split(step == "link" and host.settings.LDFLAGS or "")
  )
  return host.probe(command, FILES[language], text)
end

--- The folders that the compiler searches for headers, or would if they were there.
---@param toolchain Toolchain
---@param language "c"|"cxx"
---@return string[]
local function include_path(toolchain, language)
  local _, output = ask(toolchain, language, "compile", "int probe;\n", "-v")
  local folders = {}
  for line in output:gmatch "[^\n]+" do
    local folder = line:match '^ignoring.*"(/.*)"$' or line:match "^ (/.*)"
    folders[#folders + 1] = folder and not folder:find " %-" and host.join("/", folder) or nil
  end
  return folders
end

--- The same for libraries.
---@param toolchain Toolchain
---@return string[]
local function library_path(toolchain)
  local folders = programs.library_path(toolchain)
  for _, flag in ipairs(host.split(host.settings.LDFLAGS or "")) do
    folders[#folders + 1] = flag:match "^%-L(/.*)" or flag:match "^/.*"
  end
  return folders
end

--- The answer is cached by the program's text. So that ends with the state of the folders which
--- the compiler searches, and of each place where a header that it names could be.
---@param toolchain Toolchain
---@param language "c"|"cxx"
---@param step "compile"|"link"
---@param text string
---@param flag string?
---@return boolean
local function succeeds(toolchain, language, step, text, flag)
  local paths = step == "link" and library_path(toolchain) or {}
  for _, folder in ipairs(text:find "#include" and include_path(toolchain, language) or {}) do
    table.insert(paths, folder)
    for header in text:gmatch '#include [<"]([^>"]*)' do
      table.insert(paths, host.join(folder, header))
    end
  end
  return (ask(toolchain, language, step, ("%s/* %s */\n"):format(text, host.identify(paths)), flag))
end

---@param toolchain Toolchain
---@param header string
---@return boolean
function probes.has_header(toolchain, header)
  local text = ("#include <%s>\nint probe;\n"):format(header)
  return succeeds(toolchain, "c", "compile", text) or succeeds(toolchain, "cxx", "compile", text)
end

---@param toolchain Toolchain
---@param name string
---@return boolean
function probes.has_function(toolchain, name)
  -- The volatile pointer keeps the compiler from answering for a function that it has built in.
  local text = ([[
char NAME(void);
int main(void) { char (*volatile probe)(void) = NAME; return probe == 0; }
]]):gsub("NAME", { NAME = name })
  return succeeds(toolchain, "c", "link", text)
end

---@param toolchain Toolchain
---@param flag string
---@return boolean
function probes.has_flag(toolchain, flag)
  -- GCC accepts -Wno-anything in silence.
  flag = flag:gsub("^%-Wno%-", "-W")
  local text = "int main(void) { return 0; }\n"
  return succeeds(toolchain, "c", "compile", text, flag)
    or succeeds(toolchain, "cxx", "compile", text, flag)
end

return probes
