local programs = require "programs"

---@type Toolchain
return {
  extends = "common",
  compiler = "clang",
  programs = { c = programs.llvm "clang", cxx = programs.llvm "clang++" },
  -- Defines and include folders mean nothing to a .s file, and clang would say so for each.
  compile = { asm = { always = { "-Qunused-arguments" } } },
}
