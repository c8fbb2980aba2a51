#!/bin/sh
# Makes the corpus's binary seeds from the few lines of source here. Needs the cross toolchains.
set -eu
corpus=$(cd "$(dirname "$0")" && pwd)/corpus
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
mkdir -p "$corpus/archive" "$corpus/coff" "$corpus/elf" "$corpus/lto" "$corpus/macho" "$corpus/pe"

cat >rich.cpp <<'END'
struct Fault { virtual ~Fault() {} };
int enlist();
static int listed = enlist();
inline int &count() { static int n; return n; }
__attribute__((weak)) int hook();
API int run() { try { return hook(); } catch (Fault &) { return count() + listed; } }
END
echo 'int table[2]; int part(void) { return 1; }' >part.c
echo 'int part(void); int user(void) { return part(); }' >user.c
echo 'V1 { global: *; };' >versions.map
printf 'LIBRARY part.dll\nEXPORTS\npart\ntable DATA\nuser @7 NONAME\n' >part.def
printf 'EXPORTS\nuser\nsecret=user @9 NONAME\nmoved=other.moved\n' >user.def
exported='-DAPI=__declspec(dllexport)'
mingw=x86_64-w64-mingw32
small='-s -nostdlib -Wl,-z,noseparate-code,-z,norelro,--build-id=none'

g++ -DAPI= -fno-pic -c rich.cpp -o "$corpus/elf/object"
aarch64-linux-gnu-g++ -DAPI= -c rich.cpp -o "$corpus/elf/aarch64"
# shellcheck disable=SC2086
{
    gcc $small -shared -fPIC part.c -Wl,--version-script=versions.map,-soname,libpart.so -o libpart.so
    echo 'extern int table[]; int _start(void) { return table[0]; }' >main.c
    gcc $small main.c libpart.so -Wl,-rpath,/lib -o "$corpus/elf/program"
}
cp libpart.so "$corpus/elf/library"
llvm-objcopy --strip-sections "$corpus/elf/program" "$corpus/elf/sectionless"
gcc -flto -frandom-seed=0 -c part.c -o "$corpus/elf/slim"
cat >fatbin.s <<'END'
.section __nv_relfatbin, "a"
.long 0xba55ed50, 0x100001
.quad 2f - 0f
0: .long 0x1010002, 64
.quad 2f - 1f, 0, 0, 0, 0, 0, 0
1: .incbin "user.o"
2:
END
gcc -c part.c user.c
gcc -c fatbin.s -o "$corpus/elf/fatbin"

g++ -DAPI= -flto -c rich.cpp -o slim.o
objcopy --dump-section "$(readelf -SW slim.o | grep -o '\.gnu\.lto_\.symtab[^ ]*')=$corpus/lto/gcc" slim.o copy.o
clang++ -DAPI= -flto -c rich.cpp -o "$corpus/lto/bitcode"
clang++ "$exported" -flto -target x86_64-windows-msvc -c rich.cpp -o "$corpus/lto/bitcode-windows"
clang -flto -target arm64-apple-macos11 -c part.c -o "$corpus/lto/bitcode-wrapped"

$mingw-g++ "$exported" -c rich.cpp -o "$corpus/coff/mingw"
$mingw-gcc -Wa,-mbig-obj -fcommon -c part.c -o "$corpus/coff/big"
clang++ "$exported" -target i686-windows-msvc -c rich.cpp -o "$corpus/coff/msvc"
llvm-dlltool -m i386:x86-64 -d part.def -l short.lib
$mingw-dlltool -d part.def -l long.a
ar p long.a "$(ar t long.a | grep 00000)" >"$corpus/coff/import"
$mingw-gcc -c user.c -o user.obj
$mingw-gcc -nostdlib -shared -Wl,-e,user user.obj user.def long.a -o user.dll
cp user.dll "$corpus/pe/mingw"
echo 'int __delayLoadHelper2;' | clang -target x86_64-windows-msvc -c -x c - -o helper.obj
lld-link /dll /noentry /def:user.def /delayload:part.dll user.obj helper.obj short.lib /out:"$corpus/pe/delayed" /implib:unused.lib

apple='-target x86_64-apple-macos11'
# shellcheck disable=SC2086
{
    clang++ -DAPI= -target arm64-apple-macos11 -c rich.cpp -o "$corpus/macho/object"
    clang $apple -fcommon -c part.c -o x86_64.o
    clang $apple -fuse-ld=lld -nostdlib -shared part.c -o libpart.dylib
    clang $apple -fuse-ld=lld -nostdlib -shared user.c -Wl,-reexport_library,libpart.dylib \
        -Wl,-U,dyld_stub_binder,-rpath,@loader_path -o libuser.dylib
}
cp libuser.dylib "$corpus/macho/dylib"
clang -target i386-apple-macos10.9 -c user.c -o i386.o
"$(llvm-config --bindir)/llvm-lipo" -create x86_64.o i386.o -output "$corpus/macho/universal"

cp part.o a_member_with_a_long_name.o
ar rcD gnu.a user.o a_member_with_a_long_name.o
llvm-ar rcD --format=bsd bsd.a x86_64.o
cp gnu.a bsd.a short.lib long.a "$corpus/archive"
chmod a-x "$corpus"/*/*
