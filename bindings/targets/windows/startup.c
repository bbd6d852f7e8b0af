// What Rust's MSVC target expects of Microsoft's C runtime, which can't be had here. It serves only
// the check under Wine: a build for Windows itself uses the real one.

#include <windows.h>

// The linker wants these of code that uses floats, and of the type that a panic throws.
int _fltused;
__asm__(".data\n"
        ".globl \"??_7type_info@@6B@\"\n"
        "\"??_7type_info@@6B@\": .quad 0\n"
        ".text\n");

// Thread-local storage. The linker sorts each section's parts by what follows the dollar sign.
#define SECTION(name) __attribute__((section(name), used))
ULONG _tls_index;
SECTION(".tls") static char first_byte;
SECTION(".tls$ZZZ") static char last_byte;
SECTION(".CRT$XLA") static const PIMAGE_TLS_CALLBACK before_callbacks;
SECTION(".CRT$XLZ") static const PIMAGE_TLS_CALLBACK after_callbacks;
const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&first_byte,
    .EndAddressOfRawData = (ULONG_PTR)&last_byte,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)(&before_callbacks + 1),
};

BOOL WINAPI _DllMainCRTStartup(HINSTANCE library, DWORD reason, void *reserved) {
    (void)library, (void)reason, (void)reserved;
    return TRUE;
}
