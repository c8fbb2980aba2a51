//--- header
#define DECLARE_GETTER(name) int get_##name();
DECLARE_GETTER(size)
struct Next {};
//--- source
int get_size() { return 1; }
//--- user
int user() { return get_size(); }
//--- lacks
// get_size()
