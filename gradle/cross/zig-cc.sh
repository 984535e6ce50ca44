#!/bin/sh
# The linker that rustc calls: zig, without the options that it lacks or that name another target.
for word; do
  shift
  case ${is_value-}$word in
    -arch | -Wl,-exported_symbols_list) is_value=yes ;;
    yes*) is_value= ;;
    # Nothing of libiconv is used, and zig has only the stub of macOS's main library.
    -liconv | -mmacosx-version-min=* | -Wl,--fix-cortex-a53-843419) ;;
    -dynamiclib) set -- "$@" "$word" -Wl,-install_name,@rpath/libmpj.dylib ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec "$ZIG" cc "$@"
