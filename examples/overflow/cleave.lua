project { name = "overflow", version = "1.0.0" }

local split = option { name = "split", default = false, help = "Use the parts in plan.lua" }

library "tables" {
  sources = { "north.c", "south.c", "visits.c" },
  headers = "tables.h",
  public = { include_dirs = "." },
  visibility = "computed",
  parts = split and include "plan.lua",
}

executable "app" { sources = "main.c", deps = "tables" }
