# Has cargo link for x86_64-pc-windows-msvc with MinGW's import libraries, and run under Wine.
# Source it after common.sh.
# shellcheck shell=bash disable=SC2154

need wine wine wine64
need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32

kit=$out/windows-kit sources=$root/bindings/targets/windows mingw=/usr/x86_64-w64-mingw32/lib
mingw_cc() { x86_64-w64-mingw32-gcc -std=gnu99 -O1 -Wall -Wextra -Werror "$@"; }
mkdir -p "$kit"
for name in advapi32 dbghelp kernel32 ntdll userenv ws2_32; do
  ln -sf "$mingw/lib$name.a" "$kit/$name.lib"
done
mingw_cc -c "$sources/startup.c" -o "$kit/startup.o"
mingw_cc -c "$sources/program.c" -o "$kit/program.o"
rm -f "$kit/msvcrt.lib"
x86_64-w64-mingw32-ar rcs "$kit/msvcrt.lib" "$kit/startup.o" "$kit/program.o"
# MinGW has versions of its own of these, and so leaves them out of its import library.
printf '%s\n' EXPORTS {ceil,floor,sqrt,sin,cos,exp,log,pow,fmod,atan2}{,f} >"$kit/maths.def"
x86_64-w64-mingw32-dlltool --dllname ucrtbase.dll --input-def "$kit/maths.def" --output-lib "$kit/maths.lib"
mingw_cc -shared "$sources/bcryptprimitives.c" -o "$kit/bcryptprimitives.dll"

# GCC's stack probe does the same as Microsoft's.
link=("/libpath:$kit" "$kit/maths.lib" "$mingw/libucrtbase.a" "$(mingw_cc -print-libgcc-file-name)")
link+=(/alternatename:__chkstk=___chkstk_ms /debug:none)
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="${link[*]/#/-Clink-arg=}"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=rust-lld CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER=wine
export WINEPREFIX=$out/wine WINEDEBUG=-all WINEPATH=$kit WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe="
