//--- header
long reading();
inline unsigned width() { return sizeof(reading()); }
//--- source
long reading() { return 1; }
//--- user
unsigned user() { return width(); }
//--- lacks
