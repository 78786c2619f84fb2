// What shapes.cpp and its host share.
#include <stdexcept>

struct Shape {
    virtual ~Shape() = default;
};

struct Square : Shape {
};

struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};
