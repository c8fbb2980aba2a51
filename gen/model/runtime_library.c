#include "model/runtime_library.h"

#include "base/glob.h"
#include "base/path.h"

RuntimeKind runtime_library_kind(const char *path)
{
    const char *name = path_base(path);
    if (glob_match_any(STRINGS("libc.*", "ld-linux*", "ld64.so*", "ld.so*", "ld-musl*",
                               "libgcc_s.*", "libSystem.*", "lib*san.so*"),
                       name))
        return RUNTIME_IMPLICIT;
    if (glob_match_any(STRINGS("libm.*", "libm-*", "libdl.*", "librt.*", "libpthread*",
                               "libstdc++*", "libc++*"),
                       name))
        return RUNTIME_STANDARD;
    if (glob_match_any(STRINGS("libc_nonshared.*", "libmvec.*", "libutil.*", "libwinpthread*",
                               "libgcc*", "libgcov.*", "libgomp.*", "libomp.*", "libatomic.*",
                               "libsupc++.*", "libunwind.*", "lib*san.a", "libclang_rt.*",
                               "libcudart*", "libcudadevrt.*", "libculibos.*", "libmingw*",
                               "libmsvcrt*", "libucrt*", "libssp*"),
                       name))
        return RUNTIME_TOOLCHAIN;
    return RUNTIME_NONE;
}

bool runtime_library_is_per_image(const char *path)
{
    return glob_match_any(STRINGS("crt?.o", "crtbegin*.o", "crtend*.o", "crtfastmath.o",
                                  "crtprec*.o", "dllcrt?.o", "clang_rt.crt*.o", "libgcc.a",
                                  "lib*_nonshared.a", "libclang_rt.builtins*",
                                  "libclang_rt.asan_static*", "libclang_rt.osx.a", "libmingw*",
                                  "libmsvcrt*", "libucrt*", "libmoldname.a"),
                          path_base(path));
}
