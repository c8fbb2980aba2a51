//--- header
LIB_API int old_size(int);
#define old_size(x) (x)
namespace traits {
LIB_API bool is_flag(bool);
}
#define FLAG_SIZE(value) sizeof(traits::is_flag(value))
//--- source
//--- user
int user() { return old_size(FLAG_SIZE(true)); }
//--- lacks
