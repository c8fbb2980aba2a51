-- libpng 1.6, with the names of its CMakeLists.txt.
local version = read_file("png.h"):match 'define PNG_LIBPNG_VER_STRING "(.-)"'
local major, minor, revision = version:match "(%d+)%.(%d+)%.(%d+)"
local series = major .. minor
local zlib, awk = pkg { name = "zlib" }, find_program "awk"

project {
  name = "PNG",
  version = version,
  links = not has_function("pow", { links = {} }) and "m",
}

local function options(output, inputs, ...)
  local command = { awk, "-f", "scripts/options.awk", "out={out}", { ... }, "{in}" }
  return generate { command = command, inputs = inputs, outputs = output }
end

--- libpng has the preprocessor fill in marked lines, and then picks them out.
local function preprocess(output, source, inputs, ...)
  local expanded = generate {
    command = { "{cc}", "{cflags}", "-E", "-I.", "-I{outdir}", { ... }, source },
    inputs = { source, inputs },
    stdout = output .. ".i",
  }
  local command = { awk, "-f", "scripts/dfn.awk", "out={out}", "{in}" }
  return generate { command = command, inputs = expanded, outputs = output }
end

local rules = { "pngconf.h", "scripts/pnglibconf.dfa", "pngusr.dfa" }
local config_source = options("pnglibconf.c", options("pnglibconf.pre", rules, "version=search"))
local config = preprocess("pnglibconf.h", config_source, { "pngconf.h", "pngpriv.h" })
local symbols = preprocess("libpng.vers", "scripts/vers.c", { config, "png.h" }, {
  "-DPNGLIB_LIBNAME=PNG" .. series .. "_0",
  "-DSYMBOL_PREFIX=",
  "-DPNG_NO_USE_READ_MACROS",
  "-DPNG_BUILDING_SYMBOL_TABLE",
})
local headers = { "png.h", "pngconf.h", config }

library "png" {
  kind = "both",
  sources = "png*.c",
  exclude = "pngtest.c",
  headers = headers,
  public = { include_dirs = "." },
  deps = zlib,
  export_header = false,
  visibility = "default",
  version_script = symbols[1],
  output_name = "png" .. series,
  version = ("%s.%s.0"):format(series, revision),
  link_name = "png",
  pkg_config = "libpng" .. series,
  cmake_name = "PNG",
}
install { files = headers, to = "include/libpng" .. series }
local places = {
  PNGLIB_VERSION = version,
  PNGLIB_MAJOR = major,
  PNGLIB_MINOR = minor,
  prefix = target.prefix,
  exec_prefix = target.prefix,
  libdir = target.prefix .. "/" .. target.libdir,
  includedir = target.prefix .. "/" .. target.includedir,
  LIBS = "-lz -lm",
}
for _, name in ipairs { "libpng-config", "libpng" .. series .. "-config" } do
  local template = { input = "libpng-config.in", output = name, values = places, at_only = true }
  install { files = configure_file(template), to = target.bindir }
end
install { files = "*.3", to = "share/man/man3" }
install { files = "*.5", to = "share/man/man5" }

for _, name in ipairs { "pngfix", "png-fix-itxt" } do
  local sources = "contrib/tools/" .. name .. ".c"
  executable(name, { sources = sources, deps = { "png", zlib }, install = true })
end
local programs = {}
for name in ("pngtest pnggetset pngimage pngstest pngunknown pngvalid"):gmatch "%S+" do
  local sources = (name == "pngtest" and "" or "contrib/libtests/") .. name .. ".c"
  executable(name, { sources = sources, deps = { "png", zlib } })
  table.insert(programs, "{tool:" .. name .. "}")
end

-- libpng's scripts look for the programs in the current folder. pngstest only serves the others.
for _, script in ipairs(glob "tests/png*") do
  local name = script:match "[^/]+$"
  if name ~= "pngstest" then
    test(name, {
      command = { "sh", "-c", 'ln -s "$@" . && sh -e "$0"', path(script), programs },
      env = { srcdir = path "." },
      cwd = "{tmp}",
      timeout = 1200,
    })
  end
end
