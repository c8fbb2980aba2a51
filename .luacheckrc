std = "lua54"
max_line_length = 100

-- What a manifest can call.
stds.manifest = {
  read_globals = {
    "project", "option", "library", "module", "executable", "part", "test", "include", "pkg",
    "configure_file", "generate", "has_header", "has_function", "has_flag", "has_language", "glob",
    "read_file", "getenv", "suppress", "target", "compiles", "sizeof", "has_symbol", "has_member",
    "find_program", "path", "subproject", "install",
  },
}

for _, manifests in ipairs { "cleave.lua", "examples", "templates", "tests" } do
  files[manifests] = { std = "lua54+manifest" }
end
