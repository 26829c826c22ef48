#!/usr/bin/env bash
# Builds the last commit's archive with the Conan program $1, and a user's program with that package.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/release/user.sh
source "$SOURCE/tests/release/user.sh"

git -C "$SOURCE" archive --prefix=recipe/ HEAD | tar -x
conan=$1
export CONAN_HOME=$PWD/conan
exits 0 "$conan" profile detect
exits 0 "$conan" create recipe --no-remote -s build_type=Debug
exits 0 "$conan" install --requires 'weft/[*]' --no-remote -s build_type=Debug -g CMakeDeps -of from_conan
mkdir by_conan
printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(user C)' 'find_package(weft REQUIRED)' \
    'add_executable(user ../main.c)' 'target_link_libraries(user PRIVATE weft::jobs)' >by_conan/CMakeLists.txt
exits 0 cmake -S by_conan -B by_conan -DCMAKE_BUILD_TYPE=Debug "-DCMAKE_PREFIX_PATH=$PWD/from_conan"
exits 0 cmake --build by_conan
check_program by_conan/user
echo "works: Conan"
