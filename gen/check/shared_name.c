#include "check/shared_name.h"

#include "obj/cxx_name.h"

bool shared_name_is_meant(const PlatformRules *rules, const char *name)
{
    // Java looks its entry points up in each library by itself.
    if (text_equal(name, "main") || text_starts(name, "JNI_On") || text_starts(name, "Agent_On"))
        return true;
    // So does Windows, whose compilers also copy class data with no mark that it is a copy.
    bool is_per_dll = *name == '#' || text_starts(name, "Dll") || cxx_name_is_special(name);
    return (is_per_dll && !rules->unifies_data) || cxx_name_is_replaceable(name);
}
