// What a build folder remembers. It is stored as text, in shell words, so that it outlives any
// change to the caches beside it:
//
//     cleave-settings 1
//     setting buildtype release
//     define split_cuda OFF
//     variable CFLAGS '-O1 -g'
#pragma once

#include "base/buffer.h"
#include "base/diag.h"

typedef struct {
    const char *name, *value;
    bool fresh; // given on this command line; not stored
    bool used;  // read by the manifest; not stored
} Setting;

// Sorted by name.
typedef VEC(Setting) SettingList;

typedef struct {
    SettingList general;   // source, build, toolchain, buildtype, linker, launcher
    SettingList defines;   // from -D
    SettingList variables; // CC, CFLAGS and the like
    SettingList watched;   // variables that the manifest reads; "" for one that was not set
} Settings;

// NULL if the list lacks `name`.
Setting *settings_find(SettingList list, const char *name);

// NULL if the list lacks `name` or its value is empty.
const char *settings_get(SettingList list, const char *name);

Setting *settings_put(Arena *arena, SettingList *list, const char *name, const char *value);

// A variable that is set takes the place of its remembered value; one that is not leaves it, so
// that a build started from elsewhere gives the same result. Returns the value, or NULL if empty.
const char *settings_watch(Arena *arena, Settings *settings, const char *name);

// The words of a remembered variable such as CFLAGS.
Strings settings_words(Arena *arena, SettingList list, const char *name);

// Reads the stored form. `path` is for messages.
bool settings_parse(Arena *arena, const char *text, const char *path, Settings *settings,
                    Diags *diags);
const char *settings_format(Arena *arena, const Settings *settings);
