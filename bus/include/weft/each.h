// Applies WEFT_LIST_ to each of up to 64 members. Include <weft/weft.h> rather than this file.
#ifndef WEFT_EACH_H
#define WEFT_EACH_H

// clang-format off
#define WEFT_EACH_FIELD_(T, ...) WEFT_JOIN_(WEFT_JOIN_(WEFT_F, WEFT_COUNT_(__VA_ARGS__)), _)(T, __VA_ARGS__)
#define WEFT_COUNT_(...) WEFT_65TH_(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, \
    53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, \
    30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, \
    7, 6, 5, 4, 3, 2, 1, ~)
#define WEFT_65TH_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, \
    _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34, _35, \
    _36, _37, _38, _39, _40, _41, _42, _43, _44, _45, _46, _47, _48, _49, _50, _51, _52, _53, \
    _54, _55, _56, _57, _58, _59, _60, _61, _62, _63, _64, count, ...) count
#define WEFT_F1_(T, m) WEFT_LIST_(T, m),
#define WEFT_F2_(T, m, ...) WEFT_LIST_(T, m), WEFT_F1_(T, __VA_ARGS__)
#define WEFT_F3_(T, m, ...) WEFT_LIST_(T, m), WEFT_F2_(T, __VA_ARGS__)
#define WEFT_F4_(T, m, ...) WEFT_LIST_(T, m), WEFT_F3_(T, __VA_ARGS__)
#define WEFT_F5_(T, m, ...) WEFT_LIST_(T, m), WEFT_F4_(T, __VA_ARGS__)
#define WEFT_F6_(T, m, ...) WEFT_LIST_(T, m), WEFT_F5_(T, __VA_ARGS__)
#define WEFT_F7_(T, m, ...) WEFT_LIST_(T, m), WEFT_F6_(T, __VA_ARGS__)
#define WEFT_F8_(T, m, ...) WEFT_LIST_(T, m), WEFT_F7_(T, __VA_ARGS__)
#define WEFT_F9_(T, m, ...) WEFT_LIST_(T, m), WEFT_F8_(T, __VA_ARGS__)
#define WEFT_F10_(T, m, ...) WEFT_LIST_(T, m), WEFT_F9_(T, __VA_ARGS__)
#define WEFT_F11_(T, m, ...) WEFT_LIST_(T, m), WEFT_F10_(T, __VA_ARGS__)
#define WEFT_F12_(T, m, ...) WEFT_LIST_(T, m), WEFT_F11_(T, __VA_ARGS__)
#define WEFT_F13_(T, m, ...) WEFT_LIST_(T, m), WEFT_F12_(T, __VA_ARGS__)
#define WEFT_F14_(T, m, ...) WEFT_LIST_(T, m), WEFT_F13_(T, __VA_ARGS__)
#define WEFT_F15_(T, m, ...) WEFT_LIST_(T, m), WEFT_F14_(T, __VA_ARGS__)
#define WEFT_F16_(T, m, ...) WEFT_LIST_(T, m), WEFT_F15_(T, __VA_ARGS__)
#define WEFT_F17_(T, m, ...) WEFT_LIST_(T, m), WEFT_F16_(T, __VA_ARGS__)
#define WEFT_F18_(T, m, ...) WEFT_LIST_(T, m), WEFT_F17_(T, __VA_ARGS__)
#define WEFT_F19_(T, m, ...) WEFT_LIST_(T, m), WEFT_F18_(T, __VA_ARGS__)
#define WEFT_F20_(T, m, ...) WEFT_LIST_(T, m), WEFT_F19_(T, __VA_ARGS__)
#define WEFT_F21_(T, m, ...) WEFT_LIST_(T, m), WEFT_F20_(T, __VA_ARGS__)
#define WEFT_F22_(T, m, ...) WEFT_LIST_(T, m), WEFT_F21_(T, __VA_ARGS__)
#define WEFT_F23_(T, m, ...) WEFT_LIST_(T, m), WEFT_F22_(T, __VA_ARGS__)
#define WEFT_F24_(T, m, ...) WEFT_LIST_(T, m), WEFT_F23_(T, __VA_ARGS__)
#define WEFT_F25_(T, m, ...) WEFT_LIST_(T, m), WEFT_F24_(T, __VA_ARGS__)
#define WEFT_F26_(T, m, ...) WEFT_LIST_(T, m), WEFT_F25_(T, __VA_ARGS__)
#define WEFT_F27_(T, m, ...) WEFT_LIST_(T, m), WEFT_F26_(T, __VA_ARGS__)
#define WEFT_F28_(T, m, ...) WEFT_LIST_(T, m), WEFT_F27_(T, __VA_ARGS__)
#define WEFT_F29_(T, m, ...) WEFT_LIST_(T, m), WEFT_F28_(T, __VA_ARGS__)
#define WEFT_F30_(T, m, ...) WEFT_LIST_(T, m), WEFT_F29_(T, __VA_ARGS__)
#define WEFT_F31_(T, m, ...) WEFT_LIST_(T, m), WEFT_F30_(T, __VA_ARGS__)
#define WEFT_F32_(T, m, ...) WEFT_LIST_(T, m), WEFT_F31_(T, __VA_ARGS__)
#define WEFT_F33_(T, m, ...) WEFT_LIST_(T, m), WEFT_F32_(T, __VA_ARGS__)
#define WEFT_F34_(T, m, ...) WEFT_LIST_(T, m), WEFT_F33_(T, __VA_ARGS__)
#define WEFT_F35_(T, m, ...) WEFT_LIST_(T, m), WEFT_F34_(T, __VA_ARGS__)
#define WEFT_F36_(T, m, ...) WEFT_LIST_(T, m), WEFT_F35_(T, __VA_ARGS__)
#define WEFT_F37_(T, m, ...) WEFT_LIST_(T, m), WEFT_F36_(T, __VA_ARGS__)
#define WEFT_F38_(T, m, ...) WEFT_LIST_(T, m), WEFT_F37_(T, __VA_ARGS__)
#define WEFT_F39_(T, m, ...) WEFT_LIST_(T, m), WEFT_F38_(T, __VA_ARGS__)
#define WEFT_F40_(T, m, ...) WEFT_LIST_(T, m), WEFT_F39_(T, __VA_ARGS__)
#define WEFT_F41_(T, m, ...) WEFT_LIST_(T, m), WEFT_F40_(T, __VA_ARGS__)
#define WEFT_F42_(T, m, ...) WEFT_LIST_(T, m), WEFT_F41_(T, __VA_ARGS__)
#define WEFT_F43_(T, m, ...) WEFT_LIST_(T, m), WEFT_F42_(T, __VA_ARGS__)
#define WEFT_F44_(T, m, ...) WEFT_LIST_(T, m), WEFT_F43_(T, __VA_ARGS__)
#define WEFT_F45_(T, m, ...) WEFT_LIST_(T, m), WEFT_F44_(T, __VA_ARGS__)
#define WEFT_F46_(T, m, ...) WEFT_LIST_(T, m), WEFT_F45_(T, __VA_ARGS__)
#define WEFT_F47_(T, m, ...) WEFT_LIST_(T, m), WEFT_F46_(T, __VA_ARGS__)
#define WEFT_F48_(T, m, ...) WEFT_LIST_(T, m), WEFT_F47_(T, __VA_ARGS__)
#define WEFT_F49_(T, m, ...) WEFT_LIST_(T, m), WEFT_F48_(T, __VA_ARGS__)
#define WEFT_F50_(T, m, ...) WEFT_LIST_(T, m), WEFT_F49_(T, __VA_ARGS__)
#define WEFT_F51_(T, m, ...) WEFT_LIST_(T, m), WEFT_F50_(T, __VA_ARGS__)
#define WEFT_F52_(T, m, ...) WEFT_LIST_(T, m), WEFT_F51_(T, __VA_ARGS__)
#define WEFT_F53_(T, m, ...) WEFT_LIST_(T, m), WEFT_F52_(T, __VA_ARGS__)
#define WEFT_F54_(T, m, ...) WEFT_LIST_(T, m), WEFT_F53_(T, __VA_ARGS__)
#define WEFT_F55_(T, m, ...) WEFT_LIST_(T, m), WEFT_F54_(T, __VA_ARGS__)
#define WEFT_F56_(T, m, ...) WEFT_LIST_(T, m), WEFT_F55_(T, __VA_ARGS__)
#define WEFT_F57_(T, m, ...) WEFT_LIST_(T, m), WEFT_F56_(T, __VA_ARGS__)
#define WEFT_F58_(T, m, ...) WEFT_LIST_(T, m), WEFT_F57_(T, __VA_ARGS__)
#define WEFT_F59_(T, m, ...) WEFT_LIST_(T, m), WEFT_F58_(T, __VA_ARGS__)
#define WEFT_F60_(T, m, ...) WEFT_LIST_(T, m), WEFT_F59_(T, __VA_ARGS__)
#define WEFT_F61_(T, m, ...) WEFT_LIST_(T, m), WEFT_F60_(T, __VA_ARGS__)
#define WEFT_F62_(T, m, ...) WEFT_LIST_(T, m), WEFT_F61_(T, __VA_ARGS__)
#define WEFT_F63_(T, m, ...) WEFT_LIST_(T, m), WEFT_F62_(T, __VA_ARGS__)
#define WEFT_F64_(T, m, ...) WEFT_LIST_(T, m), WEFT_F63_(T, __VA_ARGS__)
// clang-format on

#endif
