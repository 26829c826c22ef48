// Weft for C++17: types, lambdas and RAII over the C API, whose threads, errors and lifetimes
// apply.
//
// The classes convert to the C pointers, so every C function takes them. Nothing here throws or
// needs RTTI, and an exception that leaves a handler or a payload's constructor ends the program.
#ifndef WEFT_HPP
#define WEFT_HPP

#include "base.h"

#ifndef WEFT_CPP17_
#error "Weft's C++ headers need C++17 or later"
#endif

// A debug heap may have made a macro of the first, and Qt of the second.
#pragma push_macro("new")
#pragma push_macro("emit")
#undef new
#undef emit

// Each comes after those that it needs, so that an error does not open with a long chain of
// includes.
// clang-format off
#include "writer.h"
#include "weft.h"
#include "cpp/type.hpp"
#include "cpp/publish.hpp"
#include "cpp/range.hpp"
#include "cpp/subscribe.hpp"
#include "cpp/owner.hpp"
#include "cpp/bus.hpp"
#include "cpp/hooks.hpp"
// clang-format on

#pragma pop_macro("emit")
#pragma pop_macro("new")

#endif
