#include "../unit.h"

#include "base/glob.h"
#include "install/system_folders.h"

TEST(this_machine_searches_only_what_its_loader_lists)
{
    setenv("LD_LIBRARY_PATH", "/opt/lib", 1);
    Strings folders = system_folders(arena, true);
    assert_true(glob_match_any(folders, "/usr/lib") || glob_match_any(folders, "/usr/lib64"));
    assert_false(glob_match_any(folders, "/opt/lib"));
    assert_false(glob_match_any(folders, "/usr/lib/sparc64-linux-gnu"));
}

TEST(another_machine_searches_the_usual_folders)
{
    Strings folders = system_folders(arena, false);
    assert_true(glob_match_any(folders, "/usr/lib/sparc64-linux-gnu"));
    assert_true(glob_match_any(folders, "/lib64"));
    assert_false(glob_match_any(folders, "/usr/lib/sparc64-linux-gnu/private"));
    assert_false(glob_match_any(folders, "/usr/local/lib"));
}

int main(void)
{
    return RUN_CASES(CASE(this_machine_searches_only_what_its_loader_lists),
                     CASE(another_machine_searches_the_usual_folders));
}
