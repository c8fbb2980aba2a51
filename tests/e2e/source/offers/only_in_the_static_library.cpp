//--- header
#define LIB_STATIC_API
LIB_STATIC_API int unstable();
//--- source
int unstable() { return 1; }
//--- user
//--- lacks
