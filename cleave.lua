-- cleave builds itself as one shared library per folder of gen/, so that its own check holds each
-- layer to the dependencies named here. The Makefile builds the single binary that ships.

local version = read_file("gen/base/version.h"):match 'CLEAVE_VERSION "(.-)"'

local clang_headers = {}
for _, header in ipairs(glob "/usr/lib/llvm-*/include/clang-c/Index.h") do
  clang_headers = { "-isystem", header:match "(.*)/clang%-c/" }
end

project {
  name = "cleave",
  version = version,
  std = { c = "c11" },
  include_dirs = "gen",
  defines = "_GNU_SOURCE",
  flags = clang_headers,
}

-- Runs a script that prints C, on `files`.
local function print_source(output, script, files)
  return generate {
    inputs = { script, files },
    outputs = output,
    command = { "sh", "-c", '"$@" >"$0"', "{out}", script, files },
  }
end

local generated = {
  base = print_source("embedded_files.c", "gen/embed.sh", { glob "lua/**", glob "templates/**" }),
  cli = print_source("all_commands.c", "gen/list_commands.sh", glob "gen/cli/commands/*.c"),
}

local outside = {
  obj = {
    deps = {
      pkg { name = "libelf" },
      pkg { name = "libdw" },
      pkg { name = "libzstd" },
      pkg { name = "liblz4" },
    },
    links = "supc++",
  },
  manifest = { deps = pkg { name = "lua5.4" } },
  import = { deps = pkg { name = "jansson" } },
}

-- Each layer may use those before it.
local layers = {
  "base", "obj", "model", "loader source", "graph", "manifest import", "check",
  "emit fix plan report abi audit install", "split", "cli",
}

local parts, below = {}, {}
for _, layer in ipairs(layers) do
  local usable = { table.unpack(below) }
  for folder in layer:gmatch "%S+" do
    local extra = outside[folder] or {}
    table.insert(below, "cleave_" .. folder)
    table.insert(parts, part("cleave_" .. folder) {
      match = { "gen/" .. folder .. "/**", generated[folder] or false },
      deps = { usable, extra.deps or false },
      links = extra.links,
    })
  end
end

library "cleave_passes" {
  sources = { "gen/*/**/*.c", generated.base, generated.cli },
  visibility = "computed",
  links = { "m", "dl", "pthread" },
  split = option { name = "split", default = true, help = "One library per folder" },
  parts = parts,
}

executable "cleave" { sources = "gen/main.c", deps = "cleave_passes" }

test "starts" { run = "cleave", args = "--version" }
