#!/usr/bin/env bash
# Fails when docs/reference.md lacks a public name, or mentions one that does not exist.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
export LC_ALL=C

# code PATTERN: the public headers of that name, without comments.
code() {
    find "$SOURCE"/{bus,jobs,scene,render,trace,rollback}/include -name "$1" -exec sed 's| *//.*||' {} +
}

# Every word with Weft's prefix, except private names, include guards, what CMake defines while it
# builds a library, and the stems that macros paste private names from.
c_names() {
    code '*.h*' | sed -E 's/"[^"]*"//g; /^#\w+ \w+_H(PP)?$/d' | grep -oE '\b(weft|WEFT)_\w+' |
        grep -vE '_$|_EXPORTS$|^WEFT_F$|^weft_writer_reserve_abi$'
}

# What namespace weft declares, and the public member functions of its classes. This relies on
# clang-format: the former start in the first column, and the latter in the fifth.
cpp_names() {
    code '*.hpp' | sed 's/\[\[[a-z_]*\]\] //' | awk '
        function called(line) {
            sub(/\(.*/, "", line)
            sub(/.*[ *&]/, "", line)
            return line
        }
        /^WEFT_BEGIN_CPP_/ { inside = 1 }
        /^WEFT_END_CPP_/ { inside = 0 }
        !inside { next }
        /^namespace detail/ { detail = 1 }
        /^}$/ && !body { detail = 0 }
        /^[A-Za-z ].*\{$/ && !/^namespace/ { body = 1 }
        /^}/ { body = 0; class = "" }
        /^class BasicOptions/ { class = "Options" }
        !detail && /^(class|struct|using) / {
            sub(/;/, "", $2)
            print "weft::" $2
            if (/\{$/) class = $2
            public = $1 == "struct"
            next
        }
        !detail && /^[A-Za-z][^(]* [*&]?[a-z_]+\(/ && !/^template/ { print "weft::" called($0) }
        /^  [a-z]+:$/ { public = $1 == "public:" }
        class && public && /^    [A-Za-z][^(=]* [*&]?[a-z_]*[a-z]\(/ && !/operator/ {
            print "weft::" class "::" called($0)
        }'
}

cmake_names() {
    cat "$SOURCE"/{.,*}/CMakeLists.txt "$SOURCE"/cmake/*.cmake | sed -nE '
        s/^ *weft_library\((\w+).*/weft::\1/p
        s/^ *(weft_part|option|find_program)\((WEFT_\w+).*/\2/p
        s/^ *set\((WEFT_\w+) .* CACHE .*/\1/p'
}

names_in() {
    grep -oE '\b(weft_|WEFT_|weft::)[A-Za-z0-9_:]*\w' | sort -u
}

# faults PAGE: a name counts as listed if it stands in the first column of a table.
faults() {
    grep '^|' "$1" | cut -d '|' -f 2 | names_in | comm -23 public - | sed 's/$/ is missing/'
    names_in <"$1" | comm -13 public - | sed 's/$/ does not exist/'
}

{ c_names && cpp_names && cmake_names; } | sort -u >public
page=$SOURCE/docs/reference.md
faults "$page" >found
[ ! -s found ] || fail "in docs/reference.md:"$'\n'"$(cat found)"

# The check itself must notice both faults, in each kind of name.
for name in weft_bus_create weft_publish WEFT_FULL weft::Bus weft::emit weft::Reader::take \
    weft::Options::batched weft::jobs WEFT_TRACE WEFT_SANITIZE; do
    sed -E "s/\`$name([\`<(])/\`${name}2\1/g" "$page" >planted.md
    same "$(faults planted.md)" "$name is missing"$'\n'"${name}2 does not exist"
done
echo "the reference lists all $(wc -l <public) public names"
