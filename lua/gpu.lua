-- Language levels and GPU architectures: a target's own, or else the project's.
local report = require "report"
local words = require "words"

local gpu = {}

local CUDA_CODE = { [""] = "[sm_#,compute_#]", ["-real"] = "sm_#", ["-virtual"] = "compute_#" }
local CUDA_SETS = { all = true, ["all-major"] = true, native = true }

--- nvcc's flag for an architecture, spelled as CMake or nvcc would.
---@param name string
---@return string?
local function cuda_flag(name)
  if CUDA_SETS[name] then
    return "-arch=" .. name
  end
  local number, kind = name
    :gsub("^sm_", "")
    :gsub("^compute_(.*)", "%1-virtual")
    :gsub("%.", "")
    :match "^(%d%d+%l?)(.*)$"
  return CUDA_CODE[kind]
    and (("-gencode=arch=compute_#,code=" .. CUDA_CODE[kind]):gsub("#", number))
end

---@param owner table the target or project that names them
---@return string[]
local function cuda_flags(owner)
  local flags = {}
  for _, name in ipairs(owner.cuda_archs or {}) do
    local flag = cuda_flag(name)
    if not flag then
      report.error(
        { call = "cuda_archs", place = owner.place },
        "cuda_archs",
        ("unknown CUDA architecture '%s'"):format(name),
        'write 80, "sm_80", "80-real", "80-virtual", "all" or "native"'
      )
    end
    flags[#flags + 1] = flag
  end
  return flags
end

---@param owner table
---@return string[]
local function hip_flags(owner)
  return words.fill({ "--offload-arch={}" }, owner.hip_archs or {})
end

--- Completes the target's `std`, and gives it the flags for its GPU architectures.
---@param target table
---@param project table
function gpu.inherit(target, project)
  if target.std or project.std then
    local own, general = target.std or {}, project.std or {}
    local cxx = own.cxx or general.cxx
    local cuda = own.cuda or general.cuda or cxx and cxx:gsub("^gnu", "c")
    target.std = { c = own.c or general.c, cxx = cxx, hip = cxx, cuda = cuda }
  end
  project.cuda_arch_flags = project.cuda_arch_flags or cuda_flags(project)
  project.hip_arch_flags = project.hip_arch_flags or hip_flags(project)
  target.cuda_arch_flags = target.cuda_archs and cuda_flags(target) or project.cuda_arch_flags
  target.hip_arch_flags = target.hip_archs and hip_flags(target) or project.hip_arch_flags
end

return gpu
