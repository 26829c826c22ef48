#!/usr/bin/env bash
# Each common mistake fails to compile, the first error says what to do, and the output is short.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

cat >start.cpp <<'CODE'
#include <memory>
#include <string>
#include <weft/jobs.hpp>
struct Hit { int amount; }; WEFT_DECLARE(Hit);
struct Crit : Hit { int bonus; };
struct Say { std::string line; }; WEFT_EVENT(Say);
struct Gift { std::unique_ptr<int> box; }; WEFT_DECLARE(Gift);
struct Plain { int x; };
struct Ears { void hear(const Plain &); };
extern weft::Bus bus; extern weft::Writer out; extern Hit hit; extern Say say; extern Gift gift;
CODE

compile() {
    "$compiler" -std=c++17 -fsyntax-only -fno-exceptions -fno-rtti "-I$SOURCE/"{bus,jobs}/include "$@"
}

# says FILE WORDS
says() {
    exits 1 compile "$1"
    grep -m 1 'error' err | grep -qF "$2" || fail "the first error lacks '$2': $(cat "$1" err | tail -n 30)"
    (($(wc -l <err) < most_lines)) || fail "the error takes $(wc -l <err) lines: $(
        tail -n 1 "$1"
        cat err
    )"
}

# refuses WORDS CODE, and refuses_call WORDS STATEMENT
refuses() {
    cat start.cpp - <<<"$2" >bad.cpp
    says bad.cpp "$1"
}
refuses_call() {
    refuses "$1" "void test() { $2; }"
}

compiler=$1 most_lines=20
exits 0 compile start.cpp
refuses_call 'Put WEFT_DECLARE(Name) after the struct' 'weft::publish(out, Plain{})'
refuses_call 'Put WEFT_DECLARE(Name) after the struct' 'weft::register_types<Hit, Plain>(bus)'
refuses_call 'Put WEFT_DECLARE(Name) after the struct' 'auto s = weft::subscribe<Plain>(bus, [](const Plain &) {})'
refuses_call 'Pass the event itself' 'weft::post(bus, &hit)'
refuses_call 'Publish through a writer' 'weft::publish(bus, hit)'
refuses_call 'Post to a bus' 'weft::post(out, hit)'
refuses_call 'A handler takes' 'auto s = weft::subscribe<Hit>(bus, [](const Hit *) {})'
refuses_call 'A handler takes' 'auto s = weft::subscribe_spans<Hit>(bus, [](const Hit &) {})'
refuses_call 'Return nothing from a handler' 'auto s = weft::subscribe<Hit>(bus, [](const Hit &) { return true; })'
refuses_call 'Name a member function' 'Ears ears; auto s = weft::subscribe<Hit, &Ears::hear>(bus, &ears)'
refuses_call 'Declare this struct as an event of its own' 'auto s = weft::subscribe<Crit>(bus, [](const Crit &) {})'
refuses_call 'Declare this struct as an event of its own' 'weft::Reader<Crit> crits(bus)'
refuses_call 'Pass this event with std::move' 'weft::publish(out, gift)'
refuses_call 'Use an event of plain data' 'weft::delay(out, weft_in_frames(1, 0), say)'
refuses_call 'Use an event of plain data' 'weft::ask(bus, say)'
refuses_call 'Use an event of plain data' 'weft::Reader<Say> lines(bus)'
refuses_call 'Use an event of plain data' 'weft::Outlet(bus).subscribe<Say>()'
refuses_call 'Use an event of plain data' 'weft_post_value(bus, Gift, &gift)'
refuses_call 'Use an event of plain data' 'weft_publish_value(out, Gift, &gift)'
refuses_call 'Keep this callback in a variable' 'int n = 0; weft::set_gate(bus, [&](const weft_type &) { return n; })'
refuses_call "A loop's body takes" 'weft::parallel_for(nullptr, out, 9, [] {})'
refuses_call 'A job takes nothing' 'weft::start_job(nullptr, out, [](int) {})'
refuses 'Leave out batched()' 'WEFT_DEFINE(Gift, .batched());'
refuses 'Send a handle' 'struct Big { char bytes[40000]; }; WEFT_DECLARE(Big); auto *type = weft::type_of<Big>();'
# This one is found inside two macros, and clang shows every step of each.
[[ $compiler != *clang* ]] || most_lines=120
refuses 'Describe this member' 'struct Move { std::string to; }; WEFT_DECLARE(Move); WEFT_DEFINE(Move, .fields(WEFT_FIELDS(Move, to)));'

printf '%s\n' '#include <weft/weft.h>' 'WEFT_DECLARE_SIGNAL(Hit); WEFT_DECLARE_SIGNAL(Miss);' \
    'weft_verdict on_hit(const Miss *, weft_writer *, void *); WEFT_HANDLER(Hit, on_hit);' >bad.c
exits 1 "$compiler" -fsyntax-only "-I$SOURCE/bus/include" -w -x c bad.c
has err 'on_hit must be: weft_verdict on_hit.const Hit'
