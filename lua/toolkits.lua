-- Tells a toolchain where a GPU toolkit keeps its files. Each is asked only if a source needs it.
local host = require "host"
local words = require "words"

---@type table<string, fun(toolchain: Toolchain)>
local toolkits = {}

-- From CUDA 13, nvcc hides kernels even where everything else is visible.
local HIDE_KERNELS = "--device-entity-has-hidden-visibility"

--- The folders in a line such as `#$ LIBRARIES= "-L/opt/cuda/lib64"` of nvcc's dry run.
---@param plan string
---@param variable string
---@param flag string to put before each
---@return string[]
local function folders_in(plan, variable, flag)
  local flags = {}
  for folder in (plan:match("#%$ " .. variable .. "=([^\n]*)") or ""):gmatch '"%-?[IL]?(/[^"]*)"' do
    -- The stubs are for linking only, and must not end up on a search path.
    if not folder:find "/stubs$" then
      table.insert(flags, flag .. host.join(".", folder))
    end
  end
  return flags
end

--- The compiler in a command such as `ccache g++ -m64`.
---@param command string[]
---@return string
local function last_program(command)
  local count = 1
  while command[count + 1] and not command[count + 1]:find "^%-" do
    count = count + 1
  end
  return command[count]
end

function toolkits.cuda(toolchain)
  local nvcc, compile = toolchain.programs.cuda, toolchain.compile
  local _, plan = host.probe(words.join(nvcc, { "--dryrun", "-x", "cu", "-E", "/dev/null" }))
  local _, help = host.probe(words.join(nvcc, { "--help" }))
  compile.beside_cuda = words.join(
    folders_in(plan, "INCLUDES", "-isystem"),
    folders_in(plan, "SYSTEM_INCLUDES", "-isystem")
  )
  compile.cuda.always =
    words.join(compile.cuda.always, { "-ccbin", last_program(toolchain.programs.cxx) })
  if help:find(HIDE_KERNELS, 1, true) then
    compile.cuda.visible = { HIDE_KERNELS .. "=false" }
  end
  local link, search = toolchain.link, folders_in(plan, "LIBRARIES", "-L")
  link.cuda = words.join(search, link.cuda)
  link.cuda_shared =
    words.join(search, folders_in(plan, "LIBRARIES", "-Wl,-rpath,"), link.cuda_shared)
end

-- A distribution's runtime is on the linker's own path; that of /opt/rocm is beside hipcc.
function toolkits.hip(toolchain)
  local folder = host.join(host.find_program(toolchain.programs.hip[1]), "../../lib")
  if host.kind(host.join(folder, "libamdhip64.so")) then
    toolchain.link.hip = words.join({ "-L" .. folder, "-Wl,-rpath," .. folder }, toolchain.link.hip)
  end
end

return toolkits
