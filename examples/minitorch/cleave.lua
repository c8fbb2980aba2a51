project { name = "minitorch", version = "1.0.0", std = { cxx = "c++17", cuda = "c++17" } }

local use_cuda = option {
  name = "use_cuda", default = has_language "cuda", env = "USE_CUDA",
  help = "Compile the CUDA kernels, not their host stand-ins",
}
local split_cuda = option {
  name = "split_cuda", default = true, env = "BUILD_SPLIT_CUDA",
  help = "One library per CUDA part",
}
local split_distributed = option {
  name = "split_distributed", default = false,
  help = "Link c10d as a library of its own",
}

library "c10" {
  sources = "c10/*.cpp",
  headers = "include/c10/*.h",
  public = { include_dirs = "include" },
}

library "torch_cpu" {
  sources = "cpu/**/*.cpp",
  headers = { "include/ATen/*.h", "include/c10d/*.h" },
  public = { include_dirs = "include", deps = "c10" },
  keep = true, -- it defines the operators, even for callers who only go through the registry
  split = split_distributed,
  parts = {
    part "c10d" { match = "cpu/distributed/**", deps = "aten" },
    part "aten" { rest = true },
  },
}

library "torch_cuda" {
  sources = {
    "cuda/*.cpp", "cuda/linalg/*.cpp",
    use_cuda and "cuda/kernels/*.cu" or "cuda/stand_ins/*.cpp",
  },
  include_dirs = "cuda",
  public = { deps = "torch_cpu" },
  keep = true, -- nothing names it, so the linker would otherwise drop it
  split = split_cuda,
  parts = {
    part "torch_cuda_cu" {
      match = { "**/*.cu", "cuda/stand_ins/**", "**/Register*CUDA.cpp" },
      deps = { "torch_cuda_cpp", "torch_cuda_linalg" },
    },
    part "torch_cuda_linalg" {
      match = "cuda/linalg/**",
      deps = "torch_cuda_cpp",
      lazy = target.format == "elf", -- in PyTorch, this is the part that links cuSOLVER
    },
    part "torch_cuda_cpp" { rest = true },
  },
}

library "torch_python" {
  sources = "python/Arguments.cpp",
  headers = "include/torch/*.h",
  public = { include_dirs = "include", deps = "torch_cpu" },
}

local python = pkg { name = "python3", required = false }
if python then
  module "_C" {
    sources = "python/Module.cpp",
    deps = { "torch_python", "torch_cuda", python },
    exports = "PyInit__C",
    allow_undefined = { "Py*", "_Py*" }, -- the interpreter that imports it has these
  }
end

executable "demo" { sources = "demo.cpp", deps = { "torch_cuda", "torch_python" } }

test "demo_runs" { run = "demo" }
