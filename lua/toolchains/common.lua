-- Every key that a toolchain has, with the value for a GCC-like driver that makes ELF files.
-- A list is words for a command, and `{}` in one stands for a value. An empty list adds nothing.
---@type Toolchain
return {
  os = "linux",
  format = "elf",
  compiler = "gcc",
  arch = "", -- the compiler is asked

  programs = {
    c = { "cc" },
    cxx = { "c++" },
    cuda = { "nvcc" },
    hip = { "hipcc" },
    ar = { "ar", "qcsD" },
    rc = false, -- compiles Windows resources, with the flags of windres
    link = {}, -- the compiler links
  },
  runner = {}, -- what starts a program built with this toolchain
  runner_environment = {}, -- NAME=value
  package_path = false, -- replaces pkg-config's own folders
  startup = false, -- an embedded C file for every image, where there is no C runtime

  -- A prefix and a suffix for each kind of file.
  files = {
    shared = { "lib/lib", ".so" },
    static = { "lib/lib", ".a" },
    module = { "lib/", ".so" },
    executable = { "bin/", "" },
    import = {},
    versioned = { "{suffix}.{version}" },
    object = { ".o" },
  },

  compile = {
    always = {},
    depend = { "-MD", "-MF", "{depfile}" },
    run = { "-o", "{out}", "-c", "{in}" },
    response_file = { "@{}" },
    debug = { "-O0", "-g" },
    release = { "-O2", "-DNDEBUG" },
    plain = {},
    std = { "-std={}" },
    pic = { "-fPIC" },
    hidden = { "-fvisibility=hidden" },
    visible = {},
    -- Most of what is visible to the compiler is hidden by the link, so it may be inlined.
    computed = { "-fno-semantic-interposition" },
    define = { "-D{}" },
    include = { "-I{}" },
    system_include = { "-isystem", "{}" },
    quiet = { "-w" },
    rdc = {},
    beside_cuda = {}, -- for the other sources of a target that has CUDA ones

    -- A language's own lists replace those above.
    asm = { hidden = {}, computed = {} },
    cuda = {
      always = { "--forward-unknown-to-host-compiler" },
      response_file = { "--options-file", "{}" },
      host_flag = { "-Xcompiler={}" },
      debug = { "-Xcompiler=-O0", "-g" },
      release = { "-Xcompiler=-O2", "-DNDEBUG" },
      beside_cuda = {},
      rdc = { "-rdc=true" },
    },
    hip = { always = { "-x", "hip" } },
  },

  link = {
    always = { "-Wl,--as-needed" },
    output = { "-o", "{}" },
    debug = {},
    shared = { "-shared" },
    module = { "-shared" },
    executable = {},
    export_dynamic = { "-rdynamic" },
    no_undefined = { "-Wl,-z,defs" },
    allow_undefined = {},
    allow_undefined_below = { "-Wl,--allow-shlib-undefined" },
    soname = { "-Xlinker", "-soname={}" },
    rpath = { "-Xlinker", "-rpath={}" },
    rpath_here = { "-Wl,-rpath,$ORIGIN" },
    rpath_relative = { "-Xlinker", "-rpath=$ORIGIN/{}" },
    version_script = { "-Xlinker", "--version-script={}" },
    absent_symbols = { "-Wl,--undefined-version" }, -- for lld, given a version script
    export_list = { "-Xlinker", "--version-script={}" },
    import_library = {},
    no_import_library = {},

    input = { "{}" },
    library = { "-l{}" },
    library_file = { "-l:{}" }, -- if this is empty, cleave searches for the file
    group_start = { "-Wl,--start-group" },
    group_end = { "-Wl,--end-group" },
    private_archive = { "-Xlinker", "--exclude-libs={}" },
    whole_archive = { "-Wl,--whole-archive", "{}", "-Wl,--no-whole-archive" },
    kept_library = { "-Wl,--push-state,--no-as-needed", "{}", "-Wl,--pop-state" },
    if_registering = { "@{}" }, -- a file of the words that keep a library, if it has initialisers
    need_anchor = {},
    reexport = {},
    forwarder = {},
    reads_scripts = { "yes" }, -- a linker script may stand in for a library

    cuda = { "-lcudart_static", "-lrt", "-lpthread", "-ldl" },
    cuda_shared = { "-lcudart", "-lrt", "-lpthread", "-ldl" },
    cuda_rdc = { "-lcudadevrt" },
    device = { "-fPIC", "-dlink" },
    hip = { "-lamdhip64" },
  },

  -- For --linker. Each part gets the whole version script, so lld must let it name absent symbols.
  linkers = {
    bfd = { "-fuse-ld=bfd" },
    gold = { "-fuse-ld=gold" },
    lld = { "-fuse-ld=lld", "-Wl,--undefined-version" },
    mold = { "-fuse-ld=mold" },
  },

  probe = {
    -- GCC refuses -Wformat-security and its kin unless -Wformat is on.
    strict = { "-Werror", "-Wformat" },
    plain_object = { "-fno-lto" },
    no_builtins = { "-fno-builtin" },
    maths = { "m" },
    compile = { "-o", "probe.out", "-c" },
    link = { "-o", "probe.out" },
  },
}
