// Weft for C++17: types, lambdas and RAII over the C API, whose threads, errors and lifetimes
// apply.
//
// The classes convert to the C pointers, so every C function takes them. Nothing here throws or
// needs RTTI, and an exception that leaves a handler or a payload's constructor ends the program.
#ifndef WEFT_HPP
#define WEFT_HPP

#include "cpp/bus.hpp"
#include "cpp/hooks.hpp"
#include "cpp/publish.hpp"
#include "cpp/range.hpp"
#include "cpp/subscribe.hpp"
#include "cpp/type.hpp"

#endif
