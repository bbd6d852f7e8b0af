// Rust takes its random numbers from this library of Windows 10, which Wine 8 lacks.

#include <windows.h>
// It needs the header above.
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
    return RtlGenRandom(bytes, (ULONG)length);
}
