/* Each trap is one file, compiled once for each value of UNIT. Whatever it prints must be the same
   whichever parts its units go to. */
#pragma once

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE
#endif

#ifndef _WIN32
#define VISIBLE __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#elif defined(MARKS_EXPORTS)
#define VISIBLE __declspec(dllexport)
#define HIDDEN
#else
#define VISIBLE
#define HIDDEN
#endif
#define OPAQUE __attribute__((noinline))
#define WEAK __attribute__((weak))

/* What the program calls. */
#define ENTRY(name) C_LINKAGE VISIBLE void api_##name(void)

C_LINKAGE int printf(const char *format, ...);
#define SHOW(value) printf("%s:%d: %s is %ld\n", __FILE__, UNIT, #value, (long)(value))
#define SAY(text) printf("%s:%d: %s\n", __FILE__, UNIT, text)
