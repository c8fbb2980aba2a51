// The common ways of running code at a library's start and finish. Each source that includes this defines
// NAME first. It prints through a pointer, so no check can tell that the order shows.
#include <stdio.h>
#include <stdlib.h>

#define TEXT(name) #name
#define SAY(what, name) print(what " " TEXT(name))

namespace
{

int (*volatile print)(const char *) = puts;

struct Global {
    Global()
    {
        SAY("construct", NAME);
    }
    ~Global()
    {
        SAY("destroy", NAME);
    }
} global;

struct Local {
    ~Local()
    {
        SAY("destroy the local of", NAME);
    }
};

struct Last {
    ~Last()
    {
        SAY("destroy what the finaliser made in", NAME);
    }
};

__attribute__((constructor)) void initialize()
{
    atexit([] { SAY("atexit", NAME); });
}

__attribute__((destructor)) void finalize()
{
    static Last last;
    SAY("finalise", NAME);
}

} // namespace

extern "C" __attribute__((visibility("default"))) void NAME()
{
    static Local local;
}
