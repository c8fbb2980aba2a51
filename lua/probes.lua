-- `has_header` and its kin: small programs put to the real compiler. The host caches each answer.
local host = require "host"
local words = require "words"

local probes = {}

local FILES = { c = "probe.c", cxx = "probe.cpp" }
local VARIABLES = { c = "CFLAGS", cxx = "CXXFLAGS" }

---@param toolchain Toolchain
---@param language "c"|"cxx"
---@param step "compile"|"link"
---@param text string
---@param flag string?
---@return boolean
local function succeeds(toolchain, language, step, text, flag)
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
  return (host.probe(command, FILES[language], text))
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
