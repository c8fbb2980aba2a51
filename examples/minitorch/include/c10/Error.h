#pragma once

#include <stdexcept>

#include "c10_export.h"

namespace c10 {

// Exported whole: it is thrown in one library and caught in another, so there must be one copy of
// its type information.
class C10_API Error : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
    ~Error() override;
};

} // namespace c10
