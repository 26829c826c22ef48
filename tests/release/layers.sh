#!/usr/bin/env bash
# Fails on an include that points the wrong way, on files of the bus that depend on each other in a
# circle, and on a source that the bus's one file leaves out.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

# The private headers that a folder may include, besides its own. deliver/ gets a wave and may blame
# a writer, but knows nothing of lanes, pieces or forks.
declare -A allowed=(
    ["bus/src/base"]='none'
    ["bus/src/types"]='bus/src/base/'
    ["bus/src/produce"]='bus/src/(base|types)/'
    ["bus/src/order"]='bus/src/(base|types|produce)/'
    ["bus/src/deliver"]='bus/src/(base/|types/|produce/blame\.h|order/wave\.h)'
    ["bus/src/frame"]='bus/src/'
    ["port"]='bus/src/base/'
    ["jobs/src"]='port/|bus/src/base/'
    ["render/src"]='port/|bus/src/base/'
    ["scene/src"]='port/|bus/src/base/'
    ["rollback/src"]='bus/src/base/'
    ["trace/src"]='port/|bus/src/base/'
)

# wrong_includes ROOT FOLDER...: prints each, also those that come in through another header.
wrong_includes() {
    local folder file header
    for folder in "${@:2}"; do
        for file in "$1/$folder"/*.[ch]; do
            gcc -MM -MG -DWEFT_VALIDATE -x c "$file" | grep -oE "$1/[^ ]+" |
                xargs realpath -m --relative-to="$1" | while read -r header; do
                [[ $header =~ ^($folder/|[a-z]+/(include|seams)/|${allowed[$folder]}) ]] ||
                    echo "${file#"$1"/} includes $header"
            done
        done
    done
}

# dependencies ROOT: prints pairs, of which the first includes or calls the second. A source and its
# header count as one.
dependencies() {
    local file object
    cd "$1/bus/src" || return
    for file in */*.[ch]; do
        sed -n 's/^#include "\(.*\)"/\1/p' "$file" | (cd "${file%/*}" && xargs -r realpath -m --relative-to=..) |
            sed "s|^|$file |"
        object=${file%.c}.o
        [[ $file == *.h || -f $object ]] || gcc -c -DWEFT_VALIDATE "$file" -o "$object"
    done | sed -E 's/\.[ch]\b//g' | grep -vF ..
    nm -A -g ./*/*.o | sed -E 's|^\./||; s/\.o:[0-9a-f]*//' | awk '
        $2 == "U" { uses[$1 " " $3] } $2 != "U" { home[$3] = $1 }
        END { for (use in uses) { split(use, part); if (part[2] in home) print part[1], home[part[2]] } }'
}

mkdir tree
cp -r "$SOURCE"/{bus,jobs,port,render,scene,trace,rollback} tree
same "$(wrong_includes "$PWD/tree" "${!allowed[@]}")" ""
(dependencies "$PWD/tree") | tsort >order
diff <(cd tree/bus/src && printf '%s\n' ./*/*.c | cut -c 3- | sort) \
    <(sed -n 's/^#include "\(.*\)"/\1/p' tree/bus/src/weft.c | sort)

# The check itself must notice one.
echo '#include "../produce/lane.h"' >>tree/bus/src/order/wave.h
wrong_includes "$PWD/tree" bus/src/deliver >planted
has planted 'deliver/loop.c includes bus/src/produce/lane.h'
echo '#include "subscription.h"' >>tree/bus/src/deliver/list.c
(dependencies "$PWD/tree") >pairs
exits 1 tsort pairs
has err deliver/subscription
