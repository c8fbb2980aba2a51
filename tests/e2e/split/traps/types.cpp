#include <typeinfo>

#include "trap.h"

struct Base {
    virtual ~Base()
    {
    }
    virtual int id() const
    {
        return 1;
    }
};
struct Keyed : Base {
    int id() const override;
};
template <int N> struct Made : Base {
    int id() const override
    {
        return N;
    }
};
struct Unwound {
    ~Unwound()
    {
        printf("unwound\n");
    }
};

Base *make(int which);
void raise_through(int which), raise(int which);
const std::type_info *type_of_made();

#if UNIT == 1
ENTRY(types)
{
    for (int which = 0; which < 2; which++) {
        Base *made = make(which);
        SHOW(made->id() * 10 + !!dynamic_cast<Made<7> *>(made));
        delete made;
        try {
            raise_through(which);
        } catch (const Keyed &error) {
            SHOW(error.id());
        } catch (const Made<7> &error) {
            SHOW(error.id());
        }
    }
    SHOW(type_of_made() == &typeid(Made<7>));
}
#elif UNIT == 2
int Keyed::id() const
{
    return 2;
}
void raise_through(int which)
{
    Unwound guard;
    raise(which);
}
#elif UNIT == 3
void raise(int which)
{
    which ? throw Keyed() : throw Made<7>();
}
#elif UNIT == 4
Base *make(int which)
{
    return which ? static_cast<Base *>(new Keyed) : new Made<7>;
}
const std::type_info *type_of_made()
{
    return &typeid(Made<7>);
}
#endif
