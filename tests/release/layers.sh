#!/usr/bin/env bash
# Fails on an include that points the wrong way, and on a source that the bus's one file leaves out.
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
    ["trace/src"]='port/|bus/src/base/'
)

# wrong_includes ROOT: prints each, also those that come in through another header.
wrong_includes() {
    local folder file header
    for folder in "${!allowed[@]}"; do
        for file in "$1/$folder"/*.[ch]; do
            gcc -MM -MG -DWEFT_VALIDATE -x c "$file" | grep -oE "$1/[^ ]+" |
                xargs realpath -m --relative-to="$1" | while read -r header; do
                [[ $header =~ ^($folder/|[a-z]+/include/|${allowed[$folder]}) ]] ||
                    echo "${file#"$1"/} includes $header"
            done
        done
    done
}

mkdir tree
cp -r "$SOURCE"/{bus,jobs,port,render,scene,trace} tree
same "$(wrong_includes "$PWD/tree")" ""
diff <(cd tree/bus/src && printf '%s\n' ./*/*.c | cut -c 3- | sort) \
    <(sed -n 's/^#include "\(.*\)"/\1/p' tree/bus/src/weft.c | sort)

# The check itself must notice one.
echo '#include "../produce/lane.h"' >>tree/bus/src/order/wave.h
wrong_includes "$PWD/tree" >planted
has planted 'deliver/loop.c includes bus/src/produce/lane.h'
