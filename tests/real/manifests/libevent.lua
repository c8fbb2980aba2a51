-- libevent 2.1, with the questions and the names of its CMakeLists.txt.
local version = read_file("configure.ac"):match "AC_INIT%(libevent,%s*([%w.-]+)"
local major, minor, patch = version:match "(%d+)%.(%d+)%.(%d+)"
local number = ("%s.%s.%s"):format(major, minor, patch)
local windows = target.os == "windows"
local gnu = has_symbol("__GNU_LIBRARY__", { headers = "features.h" })
local system_libraries = windows and { "ws2_32", "shell32", "advapi32", "iphlpapi" }
local openssl = pkg { name = "openssl", required = false }
local zlib = pkg { name = "zlib", required = false }

project {
  name = "Libevent",
  version = number,
  defines = { "HAVE_CONFIG_H", gnu and "_GNU_SOURCE=1" },
  include_dirs = { ".", "compat", windows and "WIN32-Code" },
  links = system_libraries,
  flags = has_flag "-fno-strict-aliasing" and "-fno-strict-aliasing",
}

local config = {
  EVENT_NUMERIC_VERSION = ("0x%02x%02x%02x00"):format(major, minor, patch),
  EVENT_PACKAGE_VERSION = number,
  EVENT_VERSION = version,
  EVENT_VERSION_MAJOR = major,
  EVENT_VERSION_MINOR = minor,
  EVENT_VERSION_PATCH = patch,
  EVENT__PTHREAD_CREATE_JOINABLE = "",
  EVENT__DNS_USE_FTIME_FOR_ID = windows,
  _GNU_SOURCE = gnu,
}

local function have(name, answer)
  config["EVENT__HAVE_" .. name:upper():gsub("%W", "_")] = answer and true
  return answer
end

-- Each probe includes the headers that have been found so far.
local found = {}
local probe = {
  headers = found,
  defines = { gnu and "_GNU_SOURCE", windows and "_WIN32_WINNT=0x0600" },
  links = system_libraries,
}

local headers = [[fcntl.h inttypes.h memory.h signal.h stdarg.h stddef.h stdint.h stdlib.h string.h
  errno.h unistd.h time.h sys/types.h sys/stat.h sys/time.h sys/param.h ]]
  .. (windows and "io.h winsock2.h ws2tcpip.h afunix.h" or [[netdb.h dlfcn.h arpa/inet.h poll.h
  port.h sys/socket.h sys/random.h sys/un.h sys/epoll.h sys/eventfd.h sys/event.h sys/ioctl.h
  sys/mman.h sys/queue.h sys/select.h sys/sendfile.h sys/uio.h sys/wait.h sys/resource.h
  sys/timerfd.h netinet/in.h netinet/in6.h netinet/tcp.h ifaddrs.h]])
for header in headers:gmatch "%S+" do
  found[#found + 1] = have(header, has_header(header, probe)) and header or nil
end
table.insert(found, "stdio.h")

-- On Windows, libevent prefers its own inet_ntop and inet_pton.
local symbols = [[getaddrinfo getnameinfo getprotobynumber getservbyname gettimeofday signal strtoll
  splice strlcpy strsep strtok_r vasprintf timerclear timercmp timerisset timeradd nanosleep putenv
  umask clock_gettime ]] .. (windows and "_gmtime64_s _gmtime64" or [[inet_ntop inet_pton getifaddrs
  select epoll_create epoll_create1 epoll_ctl eventfd poll port_create kqueue fcntl mmap pipe pipe2
  sendfile sigaction sysctl accept4 arc4random arc4random_buf arc4random_addrandom getrandom getegid
  geteuid issetugid usleep timerfd_create setenv unsetenv setrlimit gethostbyname_r]])
for symbol in symbols:gmatch "%S+" do
  have(symbol, has_symbol(symbol, probe))
end
have("epoll", config.EVENT__HAVE_EPOLL_CREATE)
have("tailqforeach", has_symbol("TAILQ_FOREACH", { headers = "sys/queue.h" }))
have("setfd", has_symbol("F_SETFD", { headers = "fcntl.h" }))
have("openssl", openssl)
have("libz", zlib)
have("pthreads", not windows and has_function "pthread_create")
config.EVENT__DNS_USE_CPU_CLOCK_FOR_ID = config.EVENT__HAVE_CLOCK_GETTIME
for _, name in ipairs { "CTL_KERN", "KERN_ARND" } do
  have("decl_" .. name, has_symbol(name, { headers = "sys/sysctl.h" }))
end
for _, name in ipairs { "__func__", "__FUNCTION__" } do
  config["EVENT__HAVE_" .. name] = has_symbol(name)
end
for _, count in ipairs { 3, 5, 6 } do
  local code = ("int main(void) { gethostbyname_r(0%s); }"):format((", 0"):rep(count - 1))
  local takes = config.EVENT__HAVE_GETHOSTBYNAME_R and compiles { code = code, headers = "netdb.h" }
  have(("gethostbyname_r_%d_arg"):format(count), takes)
end
config.EVENT__inline = compiles { code = "inline void f(void) {}" } and "inline" or "__inline"

for type in
  ([[uint8_t,uint16_t,uint32_t,uint64_t,uintptr_t,fd_mask,sa_family_t,struct addrinfo,struct linger,
  struct in6_addr,struct sockaddr_in6,struct sockaddr_storage,struct sockaddr_un]]):gmatch "%w[^,]*"
do
  have(type, sizeof(type, probe))
end
for type, member in
  ([[in6_addr.s6_addr16 in6_addr.s6_addr32 sockaddr_in6.sin6_len sockaddr_in.sin_len
  sockaddr_storage.ss_family sockaddr_storage.__ss_family]]):gmatch "(%S+)%.(%S+)"
do
  have(("struct_%s_%s"):format(type, member), has_member("struct " .. type, member, probe))
end
for type in ("short,int,long,long long,off_t,size_t,ssize_t,socklen_t,pthread_t"):gmatch "[^,]+" do
  config["EVENT__SIZEOF_" .. type:upper():gsub(" ", "_")] = sizeof(type, probe) or ""
end
config.EVENT__SIZEOF_VOID_P = sizeof "void *"
for type, other in pairs { size_t = "unsigned", ssize_t = "int", socklen_t = "unsigned int" } do
  config["EVENT__" .. type] = sizeof(type, probe) and type or other
end

local function configure(input, output)
  return configure_file { input = input, output = output, values = config }
end
configure("evconfig-private.h.cmake", "evconfig-private.h")
local public_config = configure("event-config.h.cmake", "event2/event-config.h")

local function component(name, fields)
  fields.output_name = name .. "-" .. major .. "." .. minor
  fields.link_name, fields.pkg_config = name, "lib" .. name
  fields.cmake_name = "libevent::" .. name:gsub("^event_", "")
  fields.api, fields.build_define = "EVENT2_EXPORT_SYMBOL", "event_shared_EXPORTS"
  return fields
end

local function event_library(name, fields)
  fields.kind, fields.version, fields.export_header = "both", "7.0.1", false
  -- With GCC, libevent's macro is no dllexport, so its DLLs export everything.
  fields.visibility = windows and "default" or "hidden"
  library(name, component(name, fields))
end

local backends = {
  EPOLL = config.EVENT__HAVE_EPOLL and "epoll.c" or nil,
  POLL = config.EVENT__HAVE_POLL and "poll.c" or nil,
  SELECT = config.EVENT__HAVE_SELECT and "select.c" or nil,
  WIN32 = windows and "win32select.c" or nil,
}
local core = {
  { "buffer.c", "bufferevent.c", "bufferevent_filter.c", "bufferevent_pair.c" },
  { "bufferevent_ratelim.c", "bufferevent_sock.c", "event.c", "evmap.c", "evthread.c" },
  { "evutil*.c", "listener.c", "log.c", "signal.c", "strlcpy.c" },
  windows and { "buffer_iocp.c", "bufferevent_async.c", "event_iocp.c", "evthread_win32.c" },
}
for _, source in pairs(backends) do
  table.insert(core, source)
end

-- Upstream compiles the sources of core and extra again for libevent. Here that is their umbrella.
event_library("event", {
  sources = { core, "event_tagging.c", "http.c", "evdns.c", "evrpc.c" },
  headers = { "include/**/*.h", public_config },
  public = { include_dirs = "include" },
  parts = {
    part("event_core", component("event_core", { rest = true })),
    part("event_extra", component("event_extra", {
      match = { "event_tagging.c", "http.c", "evdns.c", "evrpc.c" },
      deps = "event_core",
    })),
  },
})
local threads = config.EVENT__HAVE_PTHREADS and "event_pthreads"
if threads then
  event_library(threads, { sources = "evthread_pthread.c", public = { deps = "event" } })
end
if openssl then
  local public = { deps = { "event", openssl } }
  event_library("event_openssl", { sources = "bufferevent_openssl.c", public = public })
end
if windows then
  suppress {
    code = "missing-import",
    symbol = "event_debug_logging_mask_",
    reason = "it has dllimport only under MSVC; MinGW's linker imports it unasked",
  }
end
install { files = "event_rpcgen.py", to = "bin" }

local programs = { "changelist", "eof", "closed", "fdleak", "init", "time", "weof" }
for _, name in ipairs { "dumpevents", "ratelim", table.unpack(programs) } do
  local sources = "test/test-" .. name .. ".c"
  executable("test-" .. name, { sources = sources, deps = "event", links = not windows and "m" })
end
if windows then
  return -- its tests are only built
end

executable "regress" {
  sources = { "test/regress*.c", "test/tinytest.c" },
  exclude = { "**/*iocp.c", not zlib and "**/*zlib.c", not openssl and "**/*ssl.c" },
  defines = "TINYTEST_LOCAL",
  deps = { "event", threads, openssl and { "event_openssl" }, zlib },
}

-- These expect what OpenSSL did before 3.0 at an abrupt close. They fail in the CMake build too.
local left_out = [[http/https_chunk_out http/https_incomplete http/https_incomplete_timeout
  ssl/bufferevent_socketpair_dirty_shutdown ssl/bufferevent_renegotiate_socketpair_dirty_shutdown
  ssl/bufferevent_socketpair_startopen_dirty_shutdown ]]
-- These hold the clock to within 50 ms or less, so they fail on a busy machine.
if not option { name = "timed", help = "Also run the tests that need an idle machine" } then
  left_out = left_out
    .. [[main/simpletimeout main/persistent_timeout_jump main/persistent_active_timeout
  main/event_remove_timeout main/common_timeout main/del_wait main/loopexit.. util/usleep
  util/monotonic_prc.. bufferevent/bufferevent_timeout.. thread/no_events thread/conditions_simple]]
end
local skipped = {}
for name in left_out:gmatch "%S+" do
  table.insert(skipped, ":" .. name)
end

--- The tests of one backend, with some of its switches on.
local function test_backend(title, backend, ...)
  local env = { ... }
  for other in pairs(backends) do
    table.insert(env, other ~= backend and "EVENT_NO" .. other .. "=1")
  end
  for _, name in ipairs(programs) do
    test("test-" .. name .. "__" .. title, { run = "test-" .. name, env = env })
  end
  test("test-dumpevents__" .. title, {
    command = { "sh", "-c", '"$0" | python3 test/check-dumpevents.py', "{tool:test-dumpevents}" },
    env = env,
  })
  for suffix, mode in pairs { [""] = false, _debug = "EVENT_DEBUG_MODE=1" } do
    local args = { "--quiet", skipped }
    test("regress__" .. title .. suffix, { run = "regress", args = args, env = { env, mode } })
  end
end

for backend in pairs(backends) do
  if backend == "EPOLL" then
    local timerfd, changelist = "EVENT_PRECISE_TIMER=1", "EVENT_EPOLL_USE_CHANGELIST=yes"
    test_backend("timerfd_EPOLL", backend, timerfd)
    test_backend("changelist_EPOLL", backend, changelist)
    test_backend("timerfd_changelist_EPOLL", backend, timerfd, changelist)
  else
    test_backend(backend, backend)
  end
end
for name, limits in pairs {
  group_lim = "-g 30000 --check-grouplimit 1000 --check-stddev 100",
  con_lim = "-c 1000 --check-connlimit 50 --check-stddev 50",
  group_con_lim = "-c 1000 -g 30000 --check-grouplimit 1000 --check-connlimit 50 --check-stddev 50",
  group_con_lim_drain = "-c 1000 -g 35000 -G 500 --check-grouplimit 1000 --check-connlimit 50 "
    .. "--check-stddev 50",
} do
  local args = { "-n", 30, "-t", 100 }
  for word in limits:gmatch "%S+" do
    table.insert(args, word)
  end
  test("test-ratelim__" .. name, { run = "test-ratelim", args = args })
end
