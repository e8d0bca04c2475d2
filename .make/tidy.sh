#!/bin/bash
# tidy.sh FLAG... -MD -MF LIST -c SOURCE -o STAMP: clang-tidy with a compiler's command line, so that ccache can keep
# its verdicts. LIST names every file that it read, and STAMP is written only if it found nothing.
flags=()
while [ $# -gt 0 ]; do
    case $1 in
        -MD) ;;
        -MF) list=$2 && shift ;;
        -c) source=$2 && shift ;;
        -o) stamp=$2 && shift ;;
        *) flags+=("$1") ;;
    esac
    shift
done

# clang-tidy drops the plain forms of the flags that ask for the list.
findings=$(clang-tidy --quiet "$source" -- "${flags[@]}" "-Wp,-MD,$list" -Wp,-MP 2>&1) || { echo "$findings" >&2; exit 1; }
rule=$(< "$list")
rule=$stamp:${rule#*:}
echo "${rule//"$PWD/"/}" > "$list"
echo passed > "$stamp"
