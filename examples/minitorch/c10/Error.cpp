#include "c10/Error.h"

// The first virtual function that is not inline decides which library holds the vtable.
c10::Error::~Error() = default;
