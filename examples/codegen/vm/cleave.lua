-- Ninja builds the tool first, and runs it again when it or its input changes.
local opcodes = generate {
  inputs = "opcodes.txt",
  outputs = { "vm/opcodes.h", "vm/opcodes.c" },
  command = { "{tool:make_opcodes}", "{in}", "{outdir}/vm/opcodes.h", "{outdir}/vm/opcodes.c" },
}

local config = configure_file {
  input = "config.h.in",
  output = "vm/config.h",
  values = {
    VM_STACK_DEPTH = option { name = "stack_depth", default = "64", help = "Values on the stack" },
  },
}

library "vm" {
  sources = { "src/*.c", opcodes },
  headers = { "include/vm/*.h", opcodes[1], config },
  public = { include_dirs = "include" },
  export_header = false, -- include/vm/export.h is written by hand
  split = option { name = "split", default = true, help = "One library per part" },
  parts = {
    part "vm_text" { match = "src/text.c", deps = "vm_core", export_header = false },
    part "vm_core" { rest = true, export_header = false },
  },
}
