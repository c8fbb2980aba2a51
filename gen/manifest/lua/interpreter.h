// A Lua state that can be stopped at any moment.
//
// There is one protected entry, interpreter_run. The state is never closed: its memory is simply
// released, so no finalizer or error handler of the user's can keep it alive. Any Lua call may
// jump out, so hold only arena memory across one.
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "base/cpu_timer.h"
#include "base/progress.h"
#include "manifest/lua/heap.h"
#include "manifest/lua/script.h"

typedef struct {
    Arena *arena; // for results
    Diags *diags;
    ScriptRequest request;

    lua_State *lua;
    Arena scratch; // lasts as long as the state
    Tree tree;
    Map watched_files, sought_programs;
    Buffer probe_log;
    Progress *progress; // kept here, so that it is finished after a jump too

    Heap heap;
    size_t allocated;
    CpuTimer *timer;    // paused while cleave's own code does the work, not the user's
    atomic_int overrun; // which limit was passed, if any
    sigjmp_buf exit_point;
} Interpreter;

// Calls `body` with a fresh state whose `require` finds the modules of lua/.
void interpreter_run(Interpreter *interpreter, void (*body)(Interpreter *, void *), void *context);

Interpreter *interpreter_of(lua_State *lua);

// Leaves interpreter_run at once. The reason must have been reported.
_Noreturn void interpreter_stop(Interpreter *interpreter);

// The innermost line of a user's file that is running; NOWHERE if there is none.
Place interpreter_caller(lua_State *lua);

// Pushes `require(module)[name]`.
void interpreter_push_function(Interpreter *interpreter, const char *module, const char *name);

// Makes the file an input of regeneration.
void interpreter_watch(Interpreter *interpreter, const char *path);
